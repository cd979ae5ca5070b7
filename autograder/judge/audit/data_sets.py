"""Finds a notebook's data sets: the tables that it loaded, then those that it made up itself."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Step, is_grid
from autograder.analysis.tracing.origins import Origin
from autograder.analysis.tracing.rows import every_row
from autograder.kernel.recorder.matrix import row_hashes
from autograder.model.events import FitEvent, LoadEvent, PredictEvent, SplitEvent, TransformEvent
from autograder.model.evidence import Array, Evidence

MAX_DATA_SETS = 16
MIN_ROWS = 10
MAX_ROW_NUMBER = 8_000_000
"""Texts are recorded as whole numbers up to twice this."""


def data_sets(evidence: Evidence) -> list[Flow]:
    """Each fit belongs to the first data set that explains its rows."""
    found: list[Flow] = []
    claimed: set[int] = set()

    def keep(flow: Flow) -> None:
        flow.replay()
        if first := next((split for split in flow.splits if split.parts), None):
            flow.ignore_adversaries(first.parts[0], first.parts[-1])
        # A transformer keeps its rows in every data set, since the models of any may draw on it.
        models = (fit for fit in flow.fits if fit.role != "transformer")
        steps: list[Step] = [*models, *flow.predictions, *flow.splits]
        if any(step.rows and step.order not in claimed for step in steps):
            for step in steps:
                step.rows = None if step.order in claimed else step.rows
            found.append(flow)
        claimed.update(step.order for step in (*steps, *flow.fits) if step.rows)

    for matrix, target in list(_loaded(evidence))[:MAX_DATA_SETS]:
        keep(Flow(evidence, Origin.of_data_set(matrix), target))
    for _, (order, event) in zip(range(MAX_DATA_SETS), _unexplained(evidence, claimed), strict=False):
        features, truth = _whole(evidence, event)
        origin = Origin.of_data_set(features if truth is None else _uncopied(np.hstack([features, truth])))
        flow = Flow(evidence, origin, None if truth is None else features.shape[1], loaded=False)
        rows = every_row(len(origin.data))
        flow.suspect(features, truth, Step(order=order, cell=event.cell, task=None, rows=rows))
        keep(flow)
    return found


def _loaded(evidence: Evidence) -> Iterator[tuple[Array, int | None]]:
    """Each table with its target's column. `train.csv` and `test.csv` are parts of one, as are two draws."""
    events = evidence.log.events
    trained_on = {event.rows for event in events if isinstance(event, FitEvent | SplitEvent)}
    named: list[pd.DataFrame] = []
    draws: dict[tuple[str, int, int | None], list[Array]] = defaultdict(list)
    for load in {(e.rows, e.target): e for e in evidence.events(LoadEvent)}.values():
        matrix, names, target = evidence.table(load.rows), evidence.log.tables[load.rows].columns, None
        if load.target and evidence.length(load.target) == len(matrix):
            matrix, target = np.hstack([matrix, evidence.table(load.target)]), matrix.shape[1]
        elif len(set(names)) == len(names) == matrix.shape[1]:
            _add_part(named, pd.DataFrame(matrix, columns=names))
            continue
        alike = draws[load.name, matrix.shape[1], target]
        alike.append(_extended(alike.pop(), matrix) if alike and load.rows not in trained_on else matrix)
    yield from ((matrix, target) for (_, _, target), alike in draws.items() for matrix in alike)
    yield from ((frame.to_numpy(np.float32), None) for frame in named)


def _extended(table: Array, more: Array) -> Array:
    return np.vstack([table, more[~np.isin(row_hashes(more), row_hashes(table))]])


def _add_part(frames: list[pd.DataFrame], part: pd.DataFrame) -> None:
    for at, frame in enumerate(frames):
        shared = frame.columns.intersection(part.columns)
        if len(shared) > 1 and len(shared) >= max(frame.shape[1], part.shape[1]) - 1:
            new, old = (row_hashes(table[shared].to_numpy(np.float32)) for table in (part, frame))
            # A file read again, or written out and read back, adds no rows.
            frames[at] = frame if np.isin(new, old).all() else pd.concat([frame, part], ignore_index=True)
            return
    frames.append(part)


def _unexplained(evidence: Evidence, claimed: set[int]) -> Iterator[tuple[int, FitEvent | SplitEvent]]:
    """Tables that no data set explains so far, longest first. A transformer's output is never one."""
    made = {event.output for event in evidence.events(TransformEvent) if event.output != event.rows}
    tables = {
        event.rows: (-evidence.length(event.rows), order, event)
        for order, event in reversed(list(enumerate(evidence.log.events)))
        if isinstance(event, FitEvent | SplitEvent)
        and event.rows
        and event.rows not in made
        and not _is_index(evidence, event)
    }
    for size, order, event in sorted(tables.values(), key=lambda entry: entry[:2]):
        if order not in claimed and -size >= MIN_ROWS:
            yield order, event


def _uncopied(table: Array) -> Array:
    """Many equal rows among fine measurements are the notebook's own copies, and no coincidence."""
    distinct = table[np.sort(np.unique(row_hashes(table), return_index=True)[1])]
    fine = any(
        len(np.unique(column[column != column.round(2)])) > 0.9 * len(distinct) for column in distinct.T
    )
    return distinct if fine and MIN_ROWS <= len(distinct) < 0.9 * len(table) else table


def _is_index(evidence: Evidence, event: FitEvent | SplitEvent) -> bool:
    """Row numbers or labels, which are split or encoded in place of the rows."""
    table = evidence.table(event.rows or "")
    if (isinstance(event, FitEvent) and event.role == "model") or event.target or table.shape[1] > 1:
        return False
    is_text = table.max() > MAX_ROW_NUMBER and 2 * len(np.unique(table)) > len(table)
    return bool((table == np.round(table)).all()) and not is_text


def _whole(evidence: Evidence, first: FitEvent | SplitEvent) -> tuple[Array, Array | None]:
    """The table, with the further rows that its models were given, as after a split by slicing."""
    features = evidence.table(first.rows or "")
    fits = {event.id for event in evidence.events(FitEvent) if event.rows == first.rows}
    uses = evidence.events(PredictEvent) + evidence.events(TransformEvent)
    others = {event.rows for event in uses if event.fit in fits and event.rows}
    size = len(features)
    for table in (evidence.table(key) for key in sorted(others)):
        if table.shape[1] == features.shape[1] and not is_grid(table):
            features = _extended(features, table)
    known = len(features) == size and first.target and evidence.length(first.target) == size
    return features, evidence.table(first.target or "") if known else None
