"""Replays the evidence against one data set: each fit, prediction and split, with rows and lineage."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from autograder.analysis.batches import Batches, Numbered, joined_batches
from autograder.analysis.lineage import Lineages
from autograder.analysis.steps import Fit, FittedStep, Lineage, Prediction, Split, Step
from autograder.analysis.tracing.noise import noisy_copies
from autograder.analysis.tracing.origins import Origin
from autograder.analysis.tracing.rows import Rows, joined
from autograder.analysis.tracing.tracer import Trace, Tracer
from autograder.model.configurations import learns
from autograder.model.events import (
    Event,
    FigureEvent,
    FitEvent,
    PredictEvent,
    ScoreEvent,
    Snapshot,
    SplitEvent,
    TransformEvent,
    WordsEvent,
)
from autograder.model.evidence import Array, Evidence
from autograder.model.values import Described, decode


class Flow:
    def __init__(
        self, evidence: Evidence, data_set: Origin | None, target: int | None = None, loaded: bool = True
    ) -> None:
        """`loaded` is False for a table that the notebook made up, or derived out of sight."""
        self.evidence, self.loaded = evidence, loaded
        self.table = data_set.data if data_set else np.empty((0, 0))
        self.fits: list[Fit] = []
        self.predictions: list[Prediction] = []
        self.splits: list[Split] = []
        self.by_id: dict[str, Fit] = {}
        self.tracer = Tracer(data_set) if data_set else None
        self._lineages = Lineages(data_set, loaded) if data_set else None
        self._target = target
        self._traces: dict[tuple[str, str | None], Trace | None] = {}
        self._inherited: dict[str, Trace] = {}
        self._known_lineage: dict[str, Lineage] = {}
        self._model = cache(self._decoded_model)
        self._untraced_makers: dict[str, Fit] = {}
        self._split_tables: set[str] = set()
        self._outputs: set[str | None] = set()
        self._words = {e.rows: e.words for e in evidence.events(WordsEvent)}
        scores = [e for e in evidence.events(ScoreEvent) if e.predicted]
        self._truths = {e.predicted: e.target for e in scores}
        self._best_guesses = {e.predicted for e in scores if "pinball" not in e.metric}

    def replay(self, on_snapshot: Callable[[Snapshot, Step], None] | None = None) -> "Flow":
        """Snapshots are handed over in their turn, when the tracer knows just what had happened by then."""
        transforms: list[Numbered] = []
        for order, event in enumerate(self.evidence.log.events):
            if isinstance(event, TransformEvent):
                transforms.append((order, event))
            elif isinstance(event, FitEvent | PredictEvent | SplitEvent | Snapshot):
                self._transforms(transforms)
                transforms = []
            if isinstance(event, FitEvent):
                self._fit(event, order)
            elif isinstance(event, PredictEvent):
                self._predict(event, order)
            elif isinstance(event, SplitEvent):
                self._split(event, order)
            elif isinstance(event, Snapshot) and on_snapshot:
                on_snapshot(event, Step(**_place(event, order), rows=None))
        self._transforms(transforms)
        return self

    def trace(self, features: Array, target: Array | None, words: Array | None = None) -> Trace | None:
        """By their values or `words`, or else, for labelled rows, as known rows with added noise."""
        if not (self.tracer and self._lineages):
            return None
        if (trace := self.tracer.trace(features, target, words)) or target is None:
            return trace
        if rows := noisy_copies(features, self.table, self._lineages.populations):
            self.tracer.learn("noise", features, rows)
        return Trace(rows, self.tracer.data_set) if rows else None

    @property
    def populations(self) -> list[Rows]:
        return self._lineages.populations if self._lineages else []

    def traced_tables(self) -> Iterator[tuple[str, Rows]]:
        yield from ((table, trace.rows) for (table, _), trace in self._traces.items() if trace)
        yield from ((table, trace.rows) for table, trace in self._inherited.items())

    def ignore_adversaries(self, training: Rows, test: Rows) -> None:
        """A model that tells training rows from test rows is no model of the target."""
        for fit in self.fits:
            of_the_target = self._target is not None and fit.sources.get(fit.width) == self._target
            fit.reads_features &= of_the_target or not fit.tells_apart(training, test)

    def add_population(self, rows: Rows) -> None:
        """Rows whose statistics a student might have used, though no cell set them apart."""
        if self._lineages and self.tracer:
            self._lineages.add_population(rows)
            self.tracer.expect(rows)

    def declare(self, features: Array, target: Array | None, words: Array | None, at: Step) -> Rows | None:
        """Trace a table that the notebook holds in a variable."""
        if not (self._lineages and (trace := self.trace(features, target, words))):
            return None
        self.add_population(trace.rows)
        self._lineages.add_whole((at.order, len(features)), replace(at, rows=trace.rows), features, target)
        self._lineages.of(features, trace, at)
        return trace.rows

    def suspect(self, features: Array, target: Array | None, at: Step) -> None:
        """Look for the marks of preprocessing on a table that was not seen being made."""
        if self._lineages:
            self._lineages.add_whole("first seen", at, features, target)

    def only_drawn(self, fit: Fit) -> bool:
        """Whether a model served as a curve through its own rows in a figure, and was never scored."""
        on_data = [prediction for prediction in fit.predictions if prediction.rows]
        return (
            not any(prediction.scored or prediction.search for prediction in fit.predictions)
            and all(_retraces(prediction, fit) for prediction in on_data)
            and all(self.is_drawn(prediction.output) for prediction in on_data or fit.predictions)
        )

    @cached_property
    def _drawn(self) -> list[Array]:
        figures = self.evidence.events(FigureEvent)
        keys = {key for f in figures for panel in f.panels for s in panel.series for key in (s.x, s.y) if key}
        return [np.sort(self.evidence.arrays[key], axis=None) for key in keys]

    def is_drawn(self, output: Array | None) -> bool:
        """Whether a figure shows these values, in any order."""
        if output is None:
            return False
        values = np.sort(output, axis=None)
        return any(
            drawn.shape == values.shape and np.allclose(drawn, values, 1e-4, 1e-6) for drawn in self._drawn
        )

    def trace_table(self, table: str | None, target: str | None) -> Trace | None:
        if table is None or self.tracer is None:
            return None
        known = self._inherited.get(table)
        if known and (known.rows.distinctive or target is None):
            return known
        if (table, target) not in self._traces:
            truth = self.evidence.table(target) if target else None
            trace_of = self.tracer.trace if known else self.trace
            words = self.evidence.table(self._words[table]) if table in self._words else None
            self._traces[table, target] = trace = trace_of(self.evidence.table(table), truth, words)
            # Where texts cannot be traced, their vectors may be, beside the labels.
            if trace and (maker := self._untraced_makers.pop(table, None)):
                maker.rows = maker.seen = trace.rows
        return self._traces[table, target] or known

    def _lineage(self, table: str | None, trace: Trace | None, via: list[str], at: Step) -> Lineage:
        steps: Lineage = [[self.by_id[step]] for step in via if step in self.by_id]
        if table is None or self._lineages is None:
            return steps
        if table not in self._known_lineage:
            self._known_lineage[table] = self._lineages.of(self.evidence.table(table), trace, at)
        return [*self._known_lineage[table], *steps]

    def _fit(self, event: FitEvent, order: int) -> None:
        trace, model = self.trace_table(event.rows, event.target), self._model(event.config)
        fit = Fit(
            **_place(event, order),
            rows=trace.rows if trace else None,
            evidence=self.evidence,
            table=event.rows,
            target=event.target,
            search=event.within,
            id=event.id,
            role=event.role,
            model=model,
            name=model.kind,
            learns=not event.stateless and learns(model),
            sources={source.column: source.origin for source in trace.sources} if trace else {},
            updates=event.steps,
            learned=event.learned,
            own=event.own,
            before=self.by_id.get(event.continues or ""),
            reads_features=self._reads_features(event, trace),
        )
        fit.inputs = self._lineage(event.rows, trace, event.via, fit)
        fit.seen = fit.before.seen if fit.before else None
        if fit.rows and not (fit.seen and fit.rows.within(fit.seen)):
            fit.seen = joined(fit.seen, fit.rows) if fit.seen else fit.rows
        self.fits.append(fit)
        if twin := self.by_id.get(fit.id):
            fit.predictions = twin.predictions
        self.by_id[fit.id] = fit

    def _reads_features(self, event: FitEvent, trace: Trace | None) -> bool:
        if event.rows is None or self.evidence.width(event.rows) > 1:
            return True
        if event.rows in self._outputs or (event.target and event.target in self._outputs):
            return False
        return not (
            trace and any(source.column == 0 and source.origin == self._target for source in trace.sources)
        )

    def _predict(self, event: PredictEvent, order: int) -> None:
        target = event.target or self._truths.get(event.output or "")
        trace = self.trace_table(event.rows, event.target) or self.trace_table(event.rows, target)
        prediction = Prediction(
            **_place(event, order),
            rows=trace.rows if trace else None,
            evidence=self.evidence,
            table=event.rows,
            target=target,
            search=event.within,
            fit=self.by_id.get(event.fit or ""),
            name=event.model,
            method=event.method,
            result=event.output,
            steers=event.steers,
            scored=target is not None,
            scored_as_best_guess=event.output in self._best_guesses,
        )
        prediction.inputs = self._lineage(event.rows, trace, event.via, prediction)
        self.predictions.append(prediction)
        if event.output != target:
            self._outputs.add(event.output)
        if prediction.fit:
            prediction.fit.predictions.append(prediction)

    def _transforms(self, transforms: list[Numbered]) -> None:
        for item in joined_batches(self.evidence, transforms) if self.tracer else ():
            if not isinstance(item, Batches):
                self._transform(item[1], item[0])
            elif not self._transform_batches(item):
                for order, event in item.events:
                    self._transform(event, order)

    def _transform_batches(self, batches: Batches) -> bool:
        """False unless all their rows are plainly the data set's."""
        assert self.tracer and self._lineages
        (order, first), fit = batches.events[0], self.by_id.get(batches.events[0][1].fit or "")
        if fit and fit.model.is_a("SamplerMixin"):
            return False
        trace = self.tracer.trace(batches.given)
        if not trace or trace.rows.foreign or not trace.rows.distinctive:
            return False
        for (_, event), places in zip(batches.events, batches.places, strict=True):
            rows = trace.rows.take(places)
            self._traces.setdefault((event.rows, None), Trace(rows, trace.origin, trace.sources))
            self._inherited.setdefault(event.output, Trace(rows, trace.origin))
            self._known_lineage.pop(event.output, None)
        self.tracer.learn((first.fit, *first.via), batches.output, trace.rows)
        step = FittedStep(**_place(first, order), rows=None, name="", learns=False)
        steps = self._lineage(None, None, [*first.via, first.fit or ""], step)
        step.inputs = [*self._lineages.of(batches.given, trace, step), *steps]
        self._lineages.add_output(_output_name(first, step), step, batches.given, batches.output)
        return True

    def _transform(self, event: TransformEvent, order: int) -> None:
        if self.tracer is None or self._lineages is None or event.output == event.rows:
            return
        fit = self.by_id.get(event.fit or "")
        trace = self.trace_table(event.rows, fit.target if fit and fit.table == event.rows else None)
        given, output = self.evidence.table(event.rows), self.evidence.table(event.output)
        row_for_row = len(given) == len(output) and not (fit and fit.model.is_a("SamplerMixin"))
        if row_for_row and fit and fit.table == event.rows and not fit.rows:
            self._untraced_makers[event.output] = fit
        if trace and row_for_row:
            self._inherited.setdefault(event.output, Trace(trace.rows, trace.origin))
            self.tracer.learn((event.fit, *event.via), output, trace.rows)
        step = FittedStep(**_place(event, order), rows=None, name="", learns=False)
        step.inputs = self._lineage(event.rows, trace, [*event.via, event.fit or ""], step)
        self._lineages.add_output(_output_name(event, step), step, given, output)
        self._known_lineage.pop(event.output, None)

    def _split(self, event: SplitEvent, order: int) -> None:
        trace, size = self.trace_table(event.rows, event.target), self.evidence.length(event.rows)
        indices = [self.evidence.arrays[part].astype(int) for part in event.parts]
        if any(len(part) == 0 or not -size <= part.min() <= part.max() < size for part in indices):
            return
        split = Split(
            **_place(event, order),
            rows=trace.rows if trace else None,
            splitter=event.splitter,
            search=event.within,
            table=event.rows,
            indices=indices,
            parts=[trace.rows.take(part) for part in indices] if trace else [],
        )
        if trace and self._lineages and event.rows not in self._split_tables:
            self._split_tables.add(event.rows)
            for rows in (trace.rows, *split.parts):
                self.add_population(rows)
            target = self.evidence.table(event.target) if event.target else None
            self._lineages.add_whole(event.rows, split, self.evidence.table(event.rows), target)
            split.inputs = self._lineage(event.rows, trace, [], split)
        self.splits.append(split)

    def _decoded_model(self, config: str) -> Described:
        model = decode(self.evidence.log.configs[config], self.evidence.arrays)
        return model if isinstance(model, Described) else Described(["model"], {"": model})


def _output_name(event: TransformEvent, step: FittedStep) -> tuple[object, ...]:
    return (event.fit, *event.via, *(id(group[-1]) for group in step.inputs[:-1]))


def _retraces(prediction: Prediction, fit: Fit) -> bool:
    """Whether it predicts the rows fitted. A curve in one feature may run along all its values."""
    if not (prediction.rows and fit.rows):
        return False
    return fit.rows.within(prediction.rows) if fit.width == 1 else fit.rows.same_as(prediction.rows)


def _place(event: Event, order: int) -> dict[str, Any]:
    return {"order": order, "cell": event.cell, "task": event.task}
