"""Reports Keras 3 on torch. As in torch, a state is known by its weights, however they were saved."""

import sys
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import Call, inside, recording
from autograder.kernel.recorder.core import RECORDER, digest
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.evaluation_sets import arrays_in, report_evaluation_sets
from autograder.kernel.recorder.libraries import torch_states
from autograder.kernel.recorder.libraries.torch_values import columns_of
from autograder.kernel.recorder.matrix import is_array, to_matrix
from autograder.kernel.recorder.patching import arguments, when_imported, wrap
from autograder.kernel.recorder.reports import (
    call_on,
    describe_fit,
    report_evaluation,
    report_fit,
    report_prediction,
    run_and_report,
)
from autograder.kernel.recorder.states import STATES, Registry
from autograder.kernel.recorder.student_code import is_own

_INCIDENTAL = {
    "name",
    "dtype",
    "module",
    "registered_name",
    "shared_object_id",
    "build_config",
    "batch_shape",
}

_OPTIMISERS: Registry[dict[str, Any]] = Registry()
"""As each was at its first fit, so that a schedule of learning rates is one configuration."""
_checkpoints: dict[int, list[bytes]] = {}
"""For each model in training, by its id, the weights that were saved on the way."""


def install() -> None:
    when_imported("keras", _patch)


def _patch(keras: Any) -> None:
    if not hasattr(keras, "ops"):
        return
    DESCRIBERS.insert(0, partial(_describe, keras))  # before torch's, as a layer is a torch module too
    if keras.backend.backend() != "torch":
        return
    torch_states.WEIGHTS[keras.layers.Layer] = lambda layer: [weights.value for weights in layer.weights]
    trainer = next(base for base in keras.Model.__mro__ if "fit" in vars(base))
    wrap(trainer, "fit", _fit)
    for method in ("predict", "predict_on_batch", "evaluate", "test_on_batch"):
        wrap(trainer, method, partial(run_and_report, _predicted))
    for method in ("save", "save_weights"):
        wrap(keras.Model, method, _saving)
    wrap(keras.layers.Layer, "get_weights", _saving)
    for layer in (keras.layers.Normalization, keras.layers.Discretization):
        wrap(layer, "adapt", partial(run_and_report, _report_adaptation))


def _fit(original: Any, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    run = partial(original, model, *args, **kwargs)
    if not recording():
        return run()
    earlier = None
    with RECORDER.guarded():
        earlier = torch_states.settled_state(model)
        if (optimiser := getattr(model, "optimizer", None)) and not _OPTIMISERS.known(optimiser):
            _OPTIMISERS.set(optimiser, _settings(optimiser.get_config()))
    saved = _checkpoints[id(model)] = []
    try:
        with inside(Call(opaque=True)):
            history = run()
    finally:
        del _checkpoints[id(model)]
    with RECORDER.guarded():
        _report_fit(model, arguments(original, (model, *args), kwargs), earlier, saved)
    return history


def _report_fit(model: Any, given: dict[str, Any], earlier: str | None, saved: list[bytes]) -> None:
    data, target = _tables(given.pop("x"), given.pop("y"))
    call, encode = call_on(data, target), Encoder(fitted=False)
    call.via = [*(call.via or []), *_adapted(model)]
    settings = {
        "layers": _layers(model),
        "optimizer": _OPTIMISERS.known(model.optimizer),
        "loss": _settings(model.loss),
    }
    config = RECORDER.config(encode.object(model, settings))
    own = any(is_own(type(callback)) for callback in given["callbacks"] or ())
    for weights in dict.fromkeys([*saved, torch_states.weights_of(model)]):
        state = report_fit([model], call, config, continues=earlier, learned=digest(weights), own=own)
        fit = {"id": state, "role": "model", **describe_fit(call, config, earlier, digest(weights))}
        torch_states.note_state(model, weights, fit)
    validation = given["validation_data"]
    pair = validation[:2] if isinstance(validation, list | tuple) else (validation, None)
    tables = {"validation_data": _tables(*pair), "callbacks": given["callbacks"]}
    report_evaluation_sets(model, _state(model) or "", data, tables, {"keeps_best": bool(saved)})


def _predicted(result: Any, given: dict[str, Any]) -> None:
    model, (data, target) = given["self"], _tables(given["x"], given.get("y"))
    state = torch_states.settled_state(model)
    if "y" in given:
        report_evaluation(model, state, "evaluate" if state else "forward", data, target)
    else:  # an untrained network is tried as in torch, to see the shape of its output
        report_prediction(call_on(data), model, state, "predict" if state else "forward", result)


def _saving(original: Any, layer: Any, /, *args: Any, **kwargs: Any) -> Any:
    if (saved := _checkpoints.get(id(layer))) is not None:
        with RECORDER.guarded():
            saved.append(torch_states.weights_of(layer))
    return original(layer, *args, **kwargs)


def _report_adaptation(_: Any, given: dict[str, Any]) -> None:
    layer, data = given["self"], _tables(given["data"], None)[0]
    report_fit([layer], call_on(data), RECORDER.config(Encoder().object(layer)), "transformer")


def _state(model: Any) -> str | None:
    return torch_states.state_of(torch_states.weights_of(model))


def _tables(inputs: Any, target: Any) -> tuple[Any, Any]:
    """A generator is left unread."""
    if isinstance(inputs, sys.modules["torch"].utils.data.DataLoader):
        return columns_of(inputs)
    return _side_by_side(inputs), _side_by_side(target)


def _side_by_side(tables: Any) -> Any:
    if is_array(tables):
        return tables
    matrices = [to_matrix(table, sketch=False) for table in arrays_in(tables)]
    return np.hstack([matrix for matrix in matrices if matrix is not None]) if matrices else None


def _leaves(model: Any) -> Iterator[Any]:
    for layer in model.layers:
        yield from _leaves(layer) if hasattr(layer, "layers") else [layer]


def _adapted(model: Any) -> list[str]:
    return [state for layer in _leaves(model) if (state := STATES.known(layer))]


def _layers(model: Any) -> list[Any]:
    """A student's own layer need not have a `get_config`, so only its shapes are read."""
    return [
        [
            type(layer).__name__,
            [list(w.shape) for w in layer.weights] if is_own(type(layer)) else _settings(layer),
        ]
        for layer in _leaves(model)
        if type(layer).__name__ != "InputLayer"
    ]


def _settings(value: Any) -> Any:
    if hasattr(value, "get_config") and not is_own(type(value)):
        value = value.get_config()
    if isinstance(value, Mapping):
        return {name: _settings(item) for name, item in value.items() if name not in _INCIDENTAL}
    return value if isinstance(value, int | float | str | list | tuple | None) else type(value).__name__


def _describe(keras: Any, value: Any, encode: Encoder) -> Any:
    if isinstance(value, keras.callbacks.History):
        return encode.object(value, attributes={"history": value.history, "epoch": value.epoch})
    if not isinstance(value, keras.Model) or keras.backend.backend() != "torch":
        return None
    attributes = {"parameter_count": value.count_params() if value.built else 0} if encode.fitted else {}
    return encode.object(
        value, {"layers": _layers(value)}, attributes, _state(value) if encode.fitted else None
    )
