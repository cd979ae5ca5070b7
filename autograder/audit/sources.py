"""Finds a notebook's data sets: the tables that it loaded, then those that it made up itself."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from autograder.evidence.events import Fit, Load, Predict, Split, Transform
from autograder.evidence.model import Array, Evidence
from autograder.judge.flow import Flow
from autograder.judge.steps import Step, is_grid
from autograder.judge.tracing.origins import Origin
from autograder.judge.tracing.rows import every_row
from autograder.recorder.matrix import row_hashes

MAX_DATA_SETS = 16
MIN_ROWS = 10


@dataclass
class DataSet:
    flow: Flow
    origin: Origin


def data_sets(evidence: Evidence) -> list[DataSet]:
    """Each fit belongs to the first data set that explains its rows."""
    found: list[DataSet] = []
    claimed: set[int] = set()

    def keep(flow: Flow, origin: Origin) -> None:
        steps: list[Step] = [*flow.replay().fits, *flow.predictions, *flow.divisions]
        if any(fit.rows and fit.order not in claimed for fit in flow.fits):
            for step in steps:
                step.rows = None if step.order in claimed else step.rows
            claimed.update(step.order for step in steps if step.rows)
            found.append(DataSet(flow, origin))

    for matrix, target in list(_loaded(evidence))[:MAX_DATA_SETS]:
        origin = Origin.of_data_set(matrix)
        keep(Flow(evidence, origin, target), origin)
    for _, (order, event) in zip(range(MAX_DATA_SETS), _unexplained(evidence, claimed), strict=False):
        features, truth = _whole(evidence, event)
        origin = Origin.of_data_set(features if truth is None else np.hstack([features, truth]))
        flow = Flow(evidence, origin, None if truth is None else features.shape[1], raw=False)
        flow.suspect(
            features, truth, Step(order=order, cell=event.cell, task=None, rows=every_row(len(features)))
        )
        keep(flow, origin)
    return found


def _loaded(evidence: Evidence) -> Iterator[tuple[Array, int | None]]:
    """Files with the same columns, such as `train.csv` and `test.csv`, are parts of one data set."""
    named: list[pd.DataFrame] = []
    loads = {(e.rows, e.target): e for e in evidence.log.events if isinstance(e, Load)}
    for load in loads.values():
        matrix, names = evidence.table(load.rows), evidence.log.tables[load.rows].columns
        if load.target and evidence.length(load.target) == len(matrix):
            yield np.hstack([matrix, evidence.table(load.target)]), matrix.shape[1]
        elif len(set(names)) == len(names) == matrix.shape[1]:
            _add_part(named, pd.DataFrame(matrix, columns=names))
        else:
            yield matrix, None
    yield from ((frame.to_numpy(np.float32), None) for frame in named)


def _add_part(frames: list[pd.DataFrame], part: pd.DataFrame) -> None:
    for at, frame in enumerate(frames):
        shared = frame.columns.intersection(part.columns)
        if len(shared) > 1 and len(shared) >= max(frame.shape[1], part.shape[1]) - 1:
            known = np.isin(*(row_hashes(table[shared].to_numpy(np.float32)) for table in (part, frame)))
            # A file read again, or written out and read back, adds no rows.
            frames[at] = frame if known.all() else pd.concat([frame, part], ignore_index=True)
            return
    frames.append(part)


def _unexplained(evidence: Evidence, claimed: set[int]) -> Iterator[tuple[int, Fit | Split]]:
    """Tables that no data set explains so far, the longest first. A transformer's output is never a source."""
    events = evidence.log.events
    made = {event.output for event in events if isinstance(event, Transform) and event.output != event.rows}
    tables = {
        event.rows: (-evidence.length(event.rows), order, event)
        for order, event in reversed(list(enumerate(events)))
        if isinstance(event, Fit | Split)
        and event.rows
        and event.rows not in made
        and not _is_index(evidence, event)
    }
    for size, order, event in sorted(tables.values(), key=lambda entry: entry[:2]):
        if order not in claimed and -size >= MIN_ROWS:
            yield order, event


def _is_index(evidence: Evidence, event: Fit | Split) -> bool:
    """Row numbers or labels, which are split or encoded in place of the rows."""
    table = evidence.table(event.rows or "")
    is_model = isinstance(event, Fit) and event.role == "model"
    return (
        not is_model and table.shape[1] == 1 and bool((table == np.round(table)).all()) and not event.target
    )


def _whole(evidence: Evidence, first: Fit | Split) -> tuple[Array, Array | None]:
    """The table, with the further rows that its models were given, as after a split by slicing."""
    features = evidence.table(first.rows or "")
    events = evidence.log.events
    fits = {event.id for event in events if isinstance(event, Fit) and event.rows == first.rows}
    others = {e.rows for e in events if isinstance(e, Predict | Transform) and e.fit in fits and e.rows}
    size = len(features)
    for table in (evidence.table(key) for key in sorted(others)):
        if table.shape[1] == features.shape[1] and not is_grid(table):
            features = np.vstack([features, table[~np.isin(row_hashes(table), row_hashes(features))]])
    known = len(features) == size and first.target and evidence.length(first.target) == size
    return features, evidence.table(first.target or "") if known else None
