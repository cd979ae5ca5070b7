"""A torch model's configuration: its layers, and its optimiser as it was set up."""

from typing import Any
from weakref import WeakSet, finalize

from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import Encoder

_HOW_IT_RUNS = {"training", "inplace", "foreach", "fused", "capturable", "differentiable", "param_names"}

_optimisers: WeakSet[Any] = WeakSet()
_trained_by: dict[int, Any] = {}
"""The description of each live parameter's optimiser, by its id: tensors make poor keys."""


def is_new_optimiser(optimiser: Any) -> bool:
    return optimiser not in _optimisers


def remember_optimiser(optimiser: Any) -> None:
    """Called at its first step, so that a schedule of learning rates is one configuration."""
    _optimisers.add(optimiser)
    described = Encoder(fitted=False).object(optimiser, optimiser_settings(optimiser))
    for group in optimiser.param_groups:
        for parameter in group["params"]:
            if id(parameter) not in _trained_by:
                finalize(parameter, _trained_by.pop, id(parameter), None)
            _trained_by[id(parameter)] = described


def optimiser_settings(optimiser: Any) -> dict[str, Any]:
    first, *others = (
        {name: value for name, value in group.items() if name in optimiser.defaults.keys() - _HOW_IT_RUNS}
        | ({"lr": group["initial_lr"]} if "initial_lr" in group else {})
        for group in optimiser.param_groups
    )
    return first | ({"other_groups": others} if others else {})


def configuration(module: Any, parameters: list[Any]) -> str:
    encode = Encoder(fitted=False)
    described = encode.object(module)
    described["params"] = {
        "layers": [encode.object(layer, layer_settings(layer)) for layer in layers(module)],
        "optimizer": next((_trained_by[id(p)] for p in parameters if id(p) in _trained_by), None),
    }
    return RECORDER.config(described)


def layers(module: Any) -> list[Any]:
    """The modules that hold weights or no other module. One used twice is listed twice."""
    every = (layer for _, layer in module.named_modules(remove_duplicate=False))
    return [layer for layer in every if layer._parameters or not layer._modules]


def layer_settings(layer: Any) -> dict[str, Any]:
    """A student's own class may keep counters among its attributes, so only its shapes are read."""
    shapes = {name: list(weights.shape) for name, weights in layer._parameters.items() if weights is not None}
    if not type(layer).__module__.startswith("torch."):
        return {"shapes": shapes}
    plain = {k: v for k, v in vars(layer).items() if isinstance(v, int | float | str | tuple)}
    return {k: v for k, v in plain.items() if k[0] != "_" and k not in _HOW_IT_RUNS} | {"shapes": shapes}
