"""Watches torch's module calls, gradients and losses. `torch_states` makes events of them."""

import sys
from functools import partial
from types import FrameType
from typing import Any
from weakref import WeakSet

from autograder.kernel.recorder.calls import Call, current, inside, recording
from autograder.kernel.recorder.core import CELL_END_HOOKS, RECORDER
from autograder.kernel.recorder.libraries.torch_batches import Pass, copied, narrowed, tensors_in
from autograder.kernel.recorder.libraries.torch_loaders import loader_of
from autograder.kernel.recorder.libraries.torch_settings import is_new_optimiser, remember_optimiser
from autograder.kernel.recorder.libraries.torch_states import Followed, followed, settled_state
from autograder.kernel.recorder.matrix import MAX_COLUMNS
from autograder.kernel.recorder.patching import argument, when_imported, wrap

LOSSES = (
    *("cross_entropy", "nll_loss", "binary_cross_entropy", "binary_cross_entropy_with_logits"),
    *("mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss"),
)
MOST_MODELS = 64
_OPAQUE = Call(opaque=True)


class _Watch:
    def __init__(self) -> None:
        self.torch: Any = None
        self.latest: Followed | None = None
        self.direct_call: FrameType | None = None
        """The `forward` that the student called by name, whose layers come here one by one."""
        self.later_layers: WeakSet[Any] = WeakSet()
        """Modules that were fed another's output, as when a list of layers is applied by hand."""
        self.differentiating: bool | None = None
        """Inside `autograd.grad`, whether the result can train a model."""


_watch = _Watch()


def install() -> None:
    when_imported("torch", _patch)
    CELL_END_HOOKS.append(_settle)


def _patch(torch: Any) -> None:
    _watch.torch = torch
    wrap(torch.nn.Module, "__call__", _call)
    for name in ("state_dict", "load_state_dict", "apply", "__getstate__"):
        wrap(torch.nn.Module, name, _copying_weights)
    for name in LOSSES:
        loss = getattr(torch.nn.functional, name)
        wrap(torch.nn.functional, name, _loss)
        getattr(torch.nn.functional, name).__prepare_scriptable__ = lambda loss=loss: loss
    wrap(torch.autograd, "grad", _grad)
    sys.modules["torch.optim.optimizer"].register_optimizer_step_pre_hook(_stepping)
    torch.nn.modules.module.register_module_module_registration_hook(_rebuilding)


def _call(original: Any, module: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording() or (id(module) not in followed and next(module.parameters(), None) is None):
        return original(module, *args, **kwargs)
    torch, rows = _watch.torch, None
    if own := current().own:
        own.ran_network = True
    if not (args and isinstance(given := args[0], torch.Tensor)):
        given = next((arg for arg in (*args, *kwargs.values()) if isinstance(arg, torch.Tensor)), None)
    if given is not None and not torch._C._are_functorch_transforms_active() and not torch.jit.is_tracing():
        with RECORDER.guarded():
            rows = _rows(given, module)
    with inside(_OPAQUE):
        result = original(module, *args, **kwargs)
    if rows is not None:
        with RECORDER.guarded():
            _passed(module, given, rows, result, sys._getframe(2))
    return result


def _rows(given: Any, module: Any) -> Any:
    """A linear layer also takes one bare row, or a grid of rows."""
    if not given.numel() or given.is_sparse or given.is_meta:
        return None
    length = shape[0] if (shape := given.shape) else 1
    if len(shape) not in (0, 2):
        first = next((layer for layer in module.modules() if layer._parameters), None)
        if getattr(first, "in_features", None) == given.shape[-1]:
            length = given.numel() // given.shape[-1]
    rows = copied(given, length)
    return narrowed(rows) if rows.shape[1] > MAX_COLUMNS else rows


def _passed(module: Any, given: Any, rows: Any, result: Any, caller: FrameType) -> None:
    latest = _watch.latest
    if latest and latest.passes and (caller is _watch.direct_call or _is_later_layer(module, given)):
        _keep_output(latest.passes[-1], result)
        return
    _watch.direct_call = None
    # `model.forward(x)` goes round `__call__`. Patching `forward` instead would break TorchScript.
    if caller.f_code.co_name == "forward" and isinstance(caller.f_locals.get("self"), _watch.torch.nn.Module):
        module, _watch.direct_call = caller.f_locals["self"], caller
    model, forward = _follow(module), Pass(rows, loader_of(len(rows)))
    model.add(forward)
    for output in tensors_in(result):
        if (node := output.grad_fn) is not None:
            forward.has_graph = True
            node.register_prehook(partial(_gradient_came, model, forward))
    _keep_output(forward, result)


def _keep_output(forward: Pass, result: Any) -> None:
    output = next(iter(tensors_in(result)), None)
    if output is not None and output.numel() % len(forward.rows) == 0 and output.numel():
        forward.output, forward.output_id = output.data, id(output)


def _is_later_layer(module: Any, given: Any) -> bool:
    if id(module) in followed:
        return False
    nodes, seen = [given.grad_fn], set()
    while nodes and module not in _watch.later_layers:
        if (node := nodes.pop()) is not None and node not in seen:
            seen.add(node)
            nodes += [source for source, _ in node.next_functions]
            if isinstance(getattr(node, "variable", None), _watch.torch.nn.Parameter):
                _watch.later_layers.add(module)
    return module in _watch.later_layers


def _follow(module: Any) -> Followed:
    latest = _watch.latest
    if latest and latest.module is module:
        return latest
    if latest:  # what is certain leaves now, so that a crash cannot take it back
        latest.report_predictions([forward for forward in latest.passes if not forward.has_graph])
    if id(module) not in followed:
        if len(followed) >= MOST_MODELS:
            followed.pop(next(iter(followed))).settle()
        # A wrapper, or a part, of a model in training has the same weights.
        own = set(map(id, module.parameters()))
        for model in followed.values():
            if not own.isdisjoint(map(id, model.parameters)):
                model.notice_change()
                model.report_fit()
        followed[id(module)] = Followed(module)
    _watch.latest = followed[id(module)]
    return _watch.latest


def _gradient_came(model: Followed, forward: Pass, gradients: tuple[Any, ...]) -> None:
    if not RECORDER.active or _watch.differentiating is False:
        return
    with RECORDER.guarded():
        if _watch.differentiating is None:
            forward.backward = _watch.torch._C._current_graph_task_id()
            _forget_cleared(model, forward.backward)
        gradient, count = gradients[0], len(forward.rows)
        if forward.target is None and gradient is not None and gradient.shape[:1] == (count,):
            # A loss may take only some rows of the output.
            reached: Any = copied(gradient, count).any(axis=1) | forward.reached
            forward.reached = reached if reached.any() and not reached.all() else True
        else:
            forward.reached = True


def _forget_cleared(model: Followed, backward: int | None) -> None:
    """A gradient that was zeroed before any step trained nothing."""
    earlier = [forward for forward in model.passes if forward.backward not in (None, backward)]
    if earlier and not any(p.grad is not None and p.grad.any() for p in model.parameters):
        for forward in earlier:
            forward.reached, forward.backward = False, None


def _grad(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    inputs = argument(args, kwargs, 1, "inputs")
    to_inputs = tensors_in(inputs) and not any(
        isinstance(t, _watch.torch.nn.Parameter) for t in tensors_in(inputs)
    )
    outer = _watch.differentiating
    _watch.differentiating = bool(argument(args, kwargs, 4, "create_graph") or not to_inputs)
    try:
        return original(*args, **kwargs)
    finally:
        _watch.differentiating = outer


def _loss(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = original(*args, **kwargs)
    if recording() and _watch.latest and not _watch.torch._C._are_functorch_transforms_active():
        with RECORDER.guarded():
            _note_target(
                _watch.latest, argument(args, kwargs, 0, "input"), argument(args, kwargs, 1, "target")
            )
    return result


def _note_target(model: Followed, output: Any, target: Any) -> None:
    if target.requires_grad or any(forward.output_id == id(target) for forward in model.passes[-1:]):
        output, target = target, output  # the squared error is the same either way round
    length = shape[0] if (shape := target.shape) else 1
    waiting = [p for p in model.passes[-4:] if p.target is None and len(p.rows) == length]
    if waiting and not target.requires_grad:
        forward = next((p for p in reversed(waiting) if p.output_id == id(output)), waiting[-1])
        values = copied(target, length)
        forward.target = narrowed(values) if values.shape[1] > MAX_COLUMNS else values


def _stepping(optimiser: Any, args: Any, kwargs: Any) -> None:
    if recording() and is_new_optimiser(optimiser):
        with RECORDER.guarded():
            own = {id(parameter) for group in optimiser.param_groups for parameter in group["params"]}
            for model in followed.values():
                if not own.isdisjoint(map(id, model.parameters)):
                    model.report_fit()
                    model.config = None
            remember_optimiser(optimiser)


def _copying_weights(original: Any, module: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A fit ends when its weights are saved or replaced, so that they are known if they come back."""
    if recording() and id(module) in followed:
        with RECORDER.guarded():
            settled_state(module)
    return original(module, *args, **kwargs)


def _rebuilding(module: Any, name: str, layer: Any) -> None:
    if recording() and id(module) in followed:
        with RECORDER.guarded():
            followed.pop(id(module)).settle()
            _watch.latest = None


def _settle() -> None:
    for model in followed.values():
        model.settle()
    for key in [key for key, model in followed.items() if not model.passes]:
        del followed[key]
    _watch.direct_call = None
    if _watch.latest and not _watch.latest.passes:
        _watch.latest = None
