"""Probes a notebook that belongs to no assignment. Its data is changed as a loader returns it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from autograder.analysis.flow import Flow
from autograder.analysis.probe.changes import Change
from autograder.analysis.probe.explained import Columns, Explainer
from autograder.analysis.probe.table import SplitTable, known_positions
from autograder.analysis.probe.vectors import stands_for
from autograder.analysis.probe.verdict import Experiment, ProbeRun
from autograder.analysis.tracing.origins import Origin
from autograder.analysis.tracing.tracer import Tracer
from autograder.execute import Job, Runner
from autograder.judge.audit.data_sets import data_sets
from autograder.judge.probe.reports import Reports
from autograder.kernel.recorder.matrix import MAX_COLUMNS, to_matrix
from autograder.model.events import LoadEvent
from autograder.model.evidence import Array, Evidence
from autograder.model.probe import Probe
from autograder.workflows.probe.prelude import prelude

MIN_TEST_ROWS = 10
MAX_ROWS = 200_000
MAX_CANDIDATES = 40
SIZES = (MIN_TEST_ROWS, MAX_ROWS)
TEXT = 1_000_000
"""Text is recorded as a checksum, which is nearly always larger than this."""


def first_run(runner: Runner, job: Job) -> Reports:
    """Nothing names the predictions, so the notebook's variables are reported as it runs."""
    return Reports(runner.run(replace(job, prelude=prelude(None, sizes=SIZES, figures=True))))


def probe(runner: Runner, job: Job, reports: Reports) -> Probe | None:
    """None unless the notebook scored predictions on held-out rows that the record does not explain."""
    evidence = reports.evidence
    if (test := next(_tests(reports), None)) is None:
        return None
    truth = test.truth(reports)
    assert truth is not None
    explained = _explained_outputs(evidence, len(truth))
    first, runs = reports.probe_run(), 0
    first.predictions = {
        key: replace(watched, accuses=test.is_the_only_one(reports))
        for key, watched in reports.scored(truth).items()
        if watched.cell >= test.cell and not any(stands_for(watched.values, output) for output in explained)
    }

    def run(change: Change | None) -> ProbeRun:
        nonlocal runs
        runs += 1
        shape = evidence.length(test.load.rows), evidence.width(test.load.rows)
        load = change and (test.load.name, shape, change.rows.tolist(), change.sources.tolist())
        again = Reports(runner.run(replace(job, prelude=prelude(evidence, test.cell, SIZES, load))))
        frame = change.applied_to(test.table.frame) if change else test.table.frame
        same = test.is_held_out_in(again, frame) and _lengths(again, test.cell) == _lengths(
            reports, test.cell
        )
        return replace(again.probe_run(), predictions=again.vectors(len(truth)), same_split=same)

    if not first.predictions:
        return None
    result = Experiment(test.table, truth, first, run).result()
    return result.model_copy(update={"runs": runs})


@dataclass(frozen=True)
class _Test:
    """Rows of a loaded table, and the variables that hold their features and labels after `cell`."""

    load: LoadEvent
    table: SplitTable
    features: str
    labels: str
    cell: int

    def truth(self, reports: Reports) -> Array | None:
        labels = reports.as_of(self.labels, self.cell)
        return None if labels is None else labels.ravel()

    def is_held_out_in(self, reports: Reports, frame: pd.DataFrame) -> bool:
        tracer = Tracer(Origin.of_data_set(frame.to_numpy(np.float32)))
        features, labels = (
            to_matrix(_table(reports, self.features, self.cell)),
            to_matrix(self.truth(reports)),
        )
        if features is None or labels is None or len(features) != len(self.table.test):
            return False
        trace, known = tracer.trace(features, labels), self.table.test >= 0
        return bool(trace and (trace.rows.classes[self.table.test[known]] == trace.rows.held[known]).all())

    def is_the_only_one(self, reports: Reports) -> bool:
        """Otherwise these may be validation rows, on which a model may be chosen."""
        loaded = {event.rows for event in reports.evidence.events(LoadEvent)}
        rest = len(self.table.frame) - len(self.table.test)
        return len(loaded) == 1 and rest > len(self.table.test) and rest in _lengths(reports, self.cell)


def _tests(reports: Reports) -> Iterator[_Test]:
    """The labels that were scored last come first."""
    evidence = reports.evidence
    loads = {e.rows: e for e in evidence.events(LoadEvent) if evidence.width(e.rows) < MAX_COLUMNS}
    for load in reversed(loads.values()):
        matrix = evidence.table(load.rows)
        if load.target and evidence.length(load.target) == len(matrix):
            matrix = np.hstack([matrix, evidence.table(load.target)])
        candidates = [
            (path, watched)
            for (path, _), watched in reports.variables.items()
            if watched.values.size == max(watched.values.shape, default=0)
            and MIN_TEST_ROWS <= watched.values.size <= len(matrix) / 2
        ]
        known = np.unique(matrix)
        labels = [(path, w) for path, w in candidates if np.isin(w.values.astype(np.float32), known).all()]
        scored = [
            (max(found.cell for found in vectors.values()), order, path, watched.cell)
            for order, (path, watched) in enumerate(labels[-MAX_CANDIDATES:])
            if (vectors := reports.scored(watched.values.ravel()))
        ]
        for _, _, path, cell in sorted(scored, reverse=True):
            yield from _traced(reports, load, matrix, path, cell)


def _traced(reports: Reports, load: LoadEvent, matrix: Array, labels: str, cell: int) -> Iterator[_Test]:
    """Finds the features that go with these labels: those that tell which rows they are."""
    truth, tracer = to_matrix(reports.as_of(labels, cell)), Tracer(Origin.of_data_set(matrix))
    assert truth is not None
    made = {
        (path.split(".")[0], at)
        for (path, at), w in reports.variables.items()
        if w.values.shape[:1] == (len(truth),)
    }
    for name, at in sorted(made, key=lambda found: (abs(found[1] - cell), found[0]))[:MAX_CANDIDATES]:
        features = to_matrix(_table(reports, name, max(at, cell)))
        trace = (
            tracer.trace(features, truth) if features is not None and len(features) == len(truth) else None
        )
        if features is None or trace is None or trace.rows.foreign or not trace.rows.distinctive:
            continue
        target = next((s.origin for s in trace.sources if s.column == features.shape[1] and s.exact), None)
        if target is None or target >= matrix.shape[1] or trace.origin is not tracer.data_set:
            continue
        frame, test = pd.DataFrame(matrix), known_positions(trace.rows)
        is_text = (
            (frame.median() > TEXT) & (frame.fillna(0) % 1 == 0).all() & (frame.nunique() > len(frame) / 10)
        )
        table = SplitTable(
            frame,
            target,
            np.flatnonzero(~trace.rows.possible),
            test,
            np.flatnonzero(is_text).tolist(),
            truth=truth[:, 0],
        )
        yield _Test(load, table, name, labels, max(at, cell))


def _table(reports: Reports, name: str, cell: int) -> Array | None:
    """A variable as one matrix. A DataFrame is reported column by column."""
    if (whole := reports.as_of(name, cell)) is not None:
        return whole
    columns = [
        (at, w.values)
        for (path, at), w in reports.variables.items()
        if path.startswith(f"{name}.") and at <= cell
    ]
    latest = [values for at, values in columns if at == columns[-1][0]]
    return np.column_stack(latest) if latest and len({values.shape[:1] for values in latest}) == 1 else None


def _lengths(reports: Reports, last_cell: int) -> set[int]:
    """Of the tables that the notebook had made by then."""
    shapes = (w.values.shape for (path, cell), w in reports.variables.items() if cell <= last_cell)
    return {shape[0] for shape in shapes if shape and shape[0] >= MIN_TEST_ROWS}


def _explained_outputs(evidence: Evidence, size: int) -> list[Array]:
    found = []
    for flow in data_sets(evidence):
        training = list({fit.table: fit.rows for fit in flow.fits if fit.rows}.values())[-3:]
        explainer = Explainer(flow, training, partial(_are_all, flow))
        outputs = {p.result: p for p in flow.predictions if p.result and p.rows and p.size == size}
        found += [evidence.table(key) for key, p in outputs.items() if explainer.explains(p)]
    return found


def _are_all(flow: Flow, columns: Columns) -> bool:
    """All but the target."""
    return len(columns) >= int(flow.table.shape[1]) - 1
