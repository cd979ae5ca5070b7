"""Follows one model's weights, and reports its passes as fits and predictions.

A change of the weights, however made, ends the passes before it. Those that a gradient came back through
were fitted, and the others were predictions. Steps with no prediction between them are one fit.
"""

from collections.abc import Callable
from typing import Any
from weakref import WeakSet

import numpy as np

from autograder.kernel.recorder.calls import current
from autograder.kernel.recorder.core import RECORDER, digest
from autograder.kernel.recorder.libraries.torch_batches import (
    Array,
    FittedRows,
    Pass,
    merged_predictions,
    plain_bytes,
)
from autograder.kernel.recorder.libraries.torch_settings import configuration

SAMPLED_WEIGHTS = 4096
"""At most about this many of a tensor's weights are read to recognise them."""
MOST_FITTED_ROWS = 500_000
MOST_PASSES = 4096
KEPT_PASSES = 64
"""How many passes may still get their gradient after they were reported as predictions."""
SMALL_CHANGE = 0.5
"""Weights changed by a smaller share, with no gradient, were clipped or pruned rather than drawn afresh."""

WEIGHTS: dict[type, Callable[[Any], list[Any]]] = {}
"""For a library built on torch, a module's weights in an order that survives saving."""

followed: dict[int, "Followed"] = {}
"""By the id of the module."""
_fits: dict[str, dict[str, Any]] = {}
"""By a digest of the weights that each left, so that copies and checkpoints are known again."""
_trained: WeakSet[Any] = WeakSet()


def parameters_of(module: Any) -> list[Any]:
    read = next((read for kind, read in WEIGHTS.items() if isinstance(module, kind)), None)
    return read(module) if read else list(module.parameters())


def weights_of(module: Any) -> bytes:
    return read_weights(parameters_of(module))


def settled_state(module: Any) -> str | None:
    """Its state, once any training by hand is reported. That is how its weights are known again."""
    if model := followed.get(id(module)):
        model.notice_change()
        model.report_fit()
    _forget_earlier_recording()
    return (_fits.get(digest(weights_of(module))) or _fit_of_whole(parameters_of(module)) or {}).get("id")


def note_state(module: Any, weights: bytes, fit: dict[str, Any]) -> None:
    _trained.add(module)
    _fits[digest(weights)] = fit


def _forget_earlier_recording() -> None:
    if _fits and next(iter(_fits.values()))["config"] not in RECORDER.sent:
        _fits.clear()


def read_weights(parameters: list[Any]) -> bytes:
    return b"".join([_sample(parameter) for parameter in parameters])


def state_of(weights: bytes) -> str | None:
    return _fits.get(digest(weights), {}).get("id")


def _fit_of_whole(parameters: list[Any]) -> dict[str, Any] | None:
    """Some layers of a trained model, called for their activations, answer for that model."""
    own = set(map(id, parameters))
    wholes = (parameters_of(module) for module in _trained)
    whole = next((whole for whole in wholes if own < set(map(id, whole))), None)
    return _fits.get(digest(read_weights(whole))) if whole else None


def _sample(parameter: Any) -> bytes:
    if (size := parameter.numel()) <= SAMPLED_WEIGHTS and (content := plain_bytes(parameter)):
        return content
    values = parameter.data
    values = values if size <= SAMPLED_WEIGHTS else values.reshape(-1)[:: size // SAMPLED_WEIGHTS | 1]
    return bytes(values.float().numpy(force=True).tobytes())


class Followed:
    """A model with passes or steps that are not reported yet."""

    def __init__(self, module: Any) -> None:
        _forget_earlier_recording()
        self.module = module
        self.parameters = parameters_of(module)
        self.passes: list[Pass] = []
        self.config: str | None = None
        self._weights = read_weights(self.parameters)
        self._fit = _fits.get(digest(self._weights)) or _fit_of_whole(self.parameters)
        self._rows = FittedRows()
        self._steps = 0

    def add(self, forward: Pass) -> None:
        self.notice_change()
        if len(self.passes) >= MOST_PASSES and len(self.passes) % MOST_PASSES == 0:
            self.report_predictions([p for p in self.passes[:-KEPT_PASSES] if p.reached is False])
            self.passes = [p for p in self.passes if not p.reported or p.reached is not False]
        self.passes.append(forward)

    def notice_change(self) -> None:
        weights = read_weights(self.parameters)
        if weights == self._weights:
            return
        fitted, predicted = _by_gradient(self.passes)
        self.passes = []
        # The outputs of a state that training has left are many, and no check reads them.
        if predicted:
            self.report_predictions(predicted, outputs=not fitted)
        if not fitted or self._rows.distinct > MOST_FITTED_ROWS + RECORDER.extra_room // 2048:
            self.report_fit()
        earlier, self._weights = self._weights, weights
        for batch in fitted:
            self._rows.add(batch)
        if fitted:
            self._steps += 1
        else:
            self._changed_by_hand(earlier)

    def settle(self) -> None:
        """Report all. A pass stays at hand if its gradient step may yet come, as in the next cell."""
        self.notice_change()
        self.report_fit()
        self.report_predictions(self.passes)
        self.passes = [forward for forward in self.passes if forward.has_graph][-KEPT_PASSES:]

    def report_predictions(self, passes: list[Pass], outputs: bool = True) -> None:
        if not (fresh := [forward for forward in passes if not forward.reported]):
            return
        self.report_fit()
        for forward in fresh:
            forward.reported = True
            forward.output = forward.output if outputs else None
        for table in merged_predictions(fresh):
            RECORDER.emit(
                "predict",
                fit=self._fit and self._fit["id"],
                model=type(self.module).__name__,
                method="forward",
                rows=RECORDER.table(table.rows),
                target=RECORDER.table(table.target),
                output=RECORDER.output(table.output),
                within=current().within,
            )

    def report_fit(self) -> None:
        if not self._rows:
            return
        tables, steps = self._rows.tables(), self._steps
        self._rows, self._steps = FittedRows(), 0
        # The same training, repeated.
        if (known := _fits.get(digest(self._weights))) and known["rows"] in RECORDER.sent:
            self._fit = known
            RECORDER.emit("fit", **known)
            return
        self.config = self.config or configuration(self.module, self.parameters)
        for rows, target in tables:
            self._emit_fit(
                config=self.config, rows=RECORDER.table(rows), target=RECORDER.table(target), steps=steps
            )

    def _emit_fit(self, **fields: Any) -> None:
        weights = digest(self._weights)
        fit = {**fields, "role": "model", "continues": self._fit and self._fit["id"], "learned": weights}
        self._fit = {**fit, "id": digest(fit)}
        note_state(self.module, self._weights, self._fit)
        RECORDER.emit("fit", **self._fit)

    def _changed_by_hand(self, earlier: bytes) -> None:
        known = _fits.get(digest(self._weights))
        if known or not self._fit or not _is_near(earlier, self._weights):
            self._fit = known
        else:
            self._emit_fit(**{name: self._fit[name] for name in ("config", "rows", "target")})


def _by_gradient(passes: list[Pass]) -> tuple[list[Pass], list[Pass]]:
    fitted: list[Pass] = []
    predicted: list[Pass] = []
    for forward in passes:
        if isinstance(forward.reached, bool):
            (fitted if forward.reached else predicted).append(forward)
        else:
            fitted.append(forward.part(forward.reached))
            predicted += [] if forward.reported else [forward.part(~forward.reached)]
    return fitted, predicted


def _is_near(earlier: bytes, later: bytes) -> bool:
    before: Array = np.frombuffer(earlier, np.float32)
    after: Array = np.frombuffer(later, np.float32)
    with np.errstate(all="ignore"):
        limit = SMALL_CHANGE * np.linalg.norm(before)
        return before.shape == after.shape and bool(np.linalg.norm(after - before) < limit)
