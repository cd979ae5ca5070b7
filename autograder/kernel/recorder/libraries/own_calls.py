"""Reports the calls of a student's own estimator, together with those that it makes of other estimators.

The inner calls are held back until it is plain what the class is. A model from scratch, or an ensemble, is
one fit. A wrapper of one model has that model's state. A search, or a class that picks its own rows or
trains a network, is seen through. Where it is not plain, nothing is claimed about the class.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import Call, OwnCall, current, inside
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import Encoder
from autograder.kernel.recorder.evaluation_sets import report_evaluation_sets
from autograder.kernel.recorder.fingerprints import attributes, fingerprint
from autograder.kernel.recorder.libraries import own_settings
from autograder.kernel.recorder.libraries.own_arguments import FitTables, Layout, first_table, fit_tables
from autograder.kernel.recorder.libraries.own_learning import Before, learned_statistics, parts_of
from autograder.kernel.recorder.matrix import shape_of
from autograder.kernel.recorder.reports import (
    PREDICTIONS,
    TRANSFORMS,
    call_on,
    report_fit,
    report_pipeline_output,
    report_prediction,
    report_transform,
)
from autograder.kernel.recorder.states import STATES, Registry
from autograder.kernel.recorder.student_code import is_own

Event = dict[str, Any]

_LAYOUTS: Registry[Layout] = Registry()


@dataclass
class _Inner:
    """What happened inside one call."""

    own: OwnCall
    events: list[Event] = field(default_factory=list)
    members: list[Any] = field(default_factory=list)

    def run(self, run: Callable[[], Any]) -> Any:
        outer = current()
        call = Call(within=outer.within, members=self.members, own=self.own)
        with RECORDER.holding() as self.events, inside(call):
            result = run()
        if outer.own:
            outer.own.ran_network |= self.own.ran_network
        return result

    def fits(self, *roles: str) -> list[Event]:
        return [
            event for event in self.events if event["kind"] == "fit" and (not roles or event["role"] in roles)
        ]

    def borrowed(self) -> tuple[list[str], list[str]]:
        """The transformers, and the models, that it used and that were fitted before the call."""
        steps: list[str] = []
        models = list(self.own.predicted)
        for event in self.events:
            if event["kind"] in ("transform", "predict"):
                steps += event["via"]
                (models if event["kind"] == "predict" else steps).append(event["fit"])
        made = {None, *(event["id"] for event in self.fits())}
        return [s for s in dict.fromkeys(steps) if s not in made], [
            s for s in dict.fromkeys(models) if s not in made
        ]


def _inner(model: Any) -> _Inner:
    return _Inner(OwnCall(type(model), is_nested=current().own is not None))


def fit(model: Any, method: str, given: Mapping[str, Any], run: Callable[[], Any]) -> Any:
    report = None
    with RECORDER.guarded():
        if tables := fit_tables(given, attributes(model)):
            report = _FitReport(model, method, tables)
    STATES.forget(model)
    if not report:
        return run()
    result = report.inner.run(run)
    with RECORDER.guarded():
        report.finish(result)
    return result


class _FitReport:
    def __init__(self, model: Any, method: str, tables: FitTables) -> None:
        self.model, self.method, self.tables = model, method, tables
        self.call = call_on(tables.data, tables.target)
        self.settings, self.before = own_settings.settings_of(model), Before(model)
        self.earlier = STATES.get(model)
        self.inner = _inner(model)
        predicts = method not in TRANSFORMS and any(hasattr(type(model), name) for name in PREDICTIONS)
        self.role = "transformer" if not predicts else "other" if tables.target is None else "model"

    def finish(self, result: Any) -> None:
        model, inner = self.model, self.inner
        own_settings.keep(model, self.settings)
        _LAYOUTS.set(model, self.tables.layout)
        if inner.events:
            report_pipeline_output(current(), self.tables.data)
        made = {event["id"] for event in inner.fits()}
        kept = [part for part in parts_of(model) if STATES.known(part) in made] if made else []
        states = set(map(STATES.known, kept))
        steps = [event["id"] for event in inner.fits("transformer") if event["id"] in states]
        models = {event["id"]: event for event in inner.fits("model") if event["id"] in states}
        if inner.own.ran_network:
            _release(inner.events)
        elif self.role == "model" and len(models) == 1:
            self._as_its_model(models.popitem()[1], steps, kept)
        elif self._splits_its_rows() or (self.role == "model" and self._only_passes_on()):
            _release(inner.events)
        else:
            self._as_one_fit(steps, kept, result)

    def _as_its_model(self, event: Event, steps: list[str], kept: list[Any]) -> None:
        is_wrapper = len(self.inner.fits("model")) == 1
        if is_wrapper and RECORDER.lengths.get(event["rows"]) == shape_of(self.tables.data)[0]:
            # Its own rows can be traced, whatever it did to them by hand.
            event.update(rows=self.call.rows, target=self.call.target, via=self._via(steps), own=True)
            if self._adds_settings_to(kept):
                event["config"] = own_settings.configuration(self.model, self.settings)
        STATES.set(self.model, event["id"])
        _release(self.inner.events)
        self._report_evaluation_sets(event["id"])

    def _as_one_fit(self, steps: list[str], kept: list[Any], result: Any) -> None:
        model, events = self.model, self.inner.events
        _release(event for event in events if event.get("id", event.get("fit")) in steps)
        is_stateless = self.role == "transformer" and not (
            self.inner.fits("model") or self._learned_statistics()
        )
        state = report_fit(
            [model, *self.inner.members, *(part for part in kept if STATES.known(part) not in steps)],
            replace(self.call, via=self._via(steps)),
            own_settings.configuration(model, self.settings),
            self.role,
            continues=self.earlier if self.method == "partial_fit" else None,
            learned=fingerprint(model),
            stateless=is_stateless,
            own=True,
        )
        _release(event | {"fit": state} for event in events if event.get("steers"))
        self._report_evaluation_sets(state)
        if self.method in TRANSFORMS:
            rows = result[0] if isinstance(result, tuple) else result
            report_transform(self.call, state, self._via(steps)[len(self.call.via or []) :], rows)

    def _via(self, steps: list[str]) -> list[str]:
        borrowed = [state for states in self.inner.borrowed() for state in states if state != self.earlier]
        return [*(self.call.via or []), *borrowed, *dict.fromkeys(steps)]

    def _splits_its_rows(self) -> bool:
        return any(event.get("splitter") == "train_test_split" for event in self.inner.events)

    def _only_passes_on(self) -> bool:
        """Whether it is there for the interface's sake, around models that are fitted already."""
        if self.earlier or self.inner.fits("model"):
            return False
        holds_a_model = any(STATES.known(part) and hasattr(part, "predict") for part in parts_of(self.model))
        return not self._learned_statistics() if holds_a_model else not self.before.changed()

    def _learned_statistics(self) -> bool:
        return learned_statistics(self.model, self.before.changed(), self.tables.data)

    def _adds_settings_to(self, parts: list[Any]) -> bool:
        """A wrapper that only hands its settings on has the configuration of the model inside it."""
        inner: list[Any] = []
        for part in parts:
            own = is_own(type(part))
            inner += (
                own_settings.settings_of(part) if own else Encoder(fitted=False)(part)["params"]
            ).values()
        plain = [value for value in self.settings.values() if '"$": "object"' not in json.dumps(value)]
        return any(value is not None and value not in inner for value in plain)

    def _report_evaluation_sets(self, state: str) -> None:
        report_evaluation_sets(self.model, state, self.tables.data, self.tables.others, self.settings)


def apply(model: Any, method: str, given: Mapping[str, Any], run: Callable[[], Any]) -> Any:
    """A prediction or a transform."""
    state = data = None
    with RECORDER.guarded():
        state, data = STATES.get(model), first_table(given)
        data = None if data is None else (_LAYOUTS.get(model) or Layout()).rows(data)
    if data is None or (state is None and method in TRANSFORMS):
        return run()
    call, inner = call_on(data) if state else None, _inner(model)
    result = inner.run(run)
    with RECORDER.guarded():
        steps, models = inner.borrowed()
        if inner.own.ran_network or not (state or models):
            if inner.events:
                report_pipeline_output(current(), data)
            _release(inner.events)
            return result
        _release(event for event in inner.events if event["kind"] == "predict" and event["fit"] is None)
        call = call or call_on(data)
        state = state or (models[0] if len(models) == 1 else _report_blend(model, models))
        via = [other for other in (*steps, *models) if other != state]
        if method in TRANSFORMS:
            report_transform(call, state, via, _by_row(result, data))
        else:
            call.via = [*(call.via or []), *via]
            report_prediction(call, model, state, method, _by_row(result, data), own=True)
    return result


def _report_blend(model: Any, models: list[str]) -> str:
    """Models that are fitted already and predict together are one state, fitted on no further rows."""
    config = own_settings.configuration(model, own_settings.settings_of(model))
    return report_fit([], Call(via=models, within=current().within), config, own=True)


def _by_row(result: Any, data: Any) -> Any:
    result = result[0] if isinstance(result, tuple) and result else result
    shape, length = shape_of(result), shape_of(data)[0]
    if length == 1 and shape[:1] != (1,) and (shape or np.isscalar(result)):
        return np.reshape(result, (1, -1))
    return np.transpose(result) if len(shape) == 2 and shape[0] != length == shape[1] else result


def _release(events: Iterable[Event]) -> None:
    for event in list(events):
        RECORDER.emit(event["kind"], **{name: value for name, value in event.items() if name != "kind"})
