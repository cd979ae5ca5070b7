"""Whether the record accounts for a prediction: its model's rows, each column, and the choice of columns."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit, Prediction, ancestors
from autograder.analysis.tracing.arrays import in_fixed_units
from autograder.analysis.tracing.by_hand import statistics_used
from autograder.analysis.tracing.rows import Rows
from autograder.kernel.recorder.matrix import row_hashes
from autograder.kernel.recorder.row_index import RowIndex
from autograder.model.events import TransformEvent
from autograder.model.evidence import Array, Evidence

Columns = frozenset[int]
"""Columns of the data set, by position."""


class Explainer:
    def __init__(self, flow: Flow, training: list[Rows], is_given: Callable[[Columns], bool]) -> None:
        """Scaling by hand may use `training`. `is_given` knows the choices of columns that need no data."""
        self._flow, self._training, self._is_given = flow, training, is_given
        self._tables: dict[tuple[str, str | None], Columns | None] = {}
        self._fits: dict[Fit, bool] = {}
        self._made_rows = cache(self._index_outputs)

    def explains(self, prediction: Prediction) -> bool:
        if prediction.fit is None or not self._explains_fit(prediction.fit):
            return False
        steps = (step for step in ancestors(prediction.inputs) if isinstance(step, Fit))
        return not any(step.own for step in steps) and self.columns(prediction) is not None

    def columns(self, step: Fit | Prediction) -> Columns | None:
        """The data set's columns behind its table, or None if some column's making was not seen."""
        return self._columns(step.table, step.target)

    def _explains_fit(self, last: Fit) -> bool:
        if last not in self._fits:
            self._fits[last] = False  # in case a table leads back to it
            fit: Fit | None = last
            while fit and self._explains_alone(fit):
                fit = fit.before
            self._fits[last] = fit is None
        return self._fits[last]

    def _explains_alone(self, fit: Fit) -> bool:
        if fit.own or any(step.own for step in fit.steps) or (columns := self.columns(fit)) is None:
            return False
        return fit.role == "transformer" or self._is_given(columns)

    def _columns(self, table: str | None, target: str | None) -> Columns | None:
        if table is None:
            return None
        if (key := (table, target)) not in self._tables:
            self._tables[key] = None  # likewise
            makers = self._makers(table)
            self._tables[key] = self._transformed(makers) if makers else self._copied(table, target)
        return self._tables[key]

    def _transformed(self, makers: list[TransformEvent]) -> Columns | None:
        found: Columns = frozenset()
        for event in makers:
            fits = [self._flow.by_id.get(name or "") for name in (*event.via, event.fit)]
            if not all(fit and self._explains_fit(fit) for fit in fits):
                return None
            if (columns := self._columns(event.rows, None)) is None:
                return None
            found |= columns
        return found

    def _copied(self, key: str, target: str | None) -> Columns | None:
        trace, tracer = self._flow.trace_table(key, target), self._flow.tracer
        if not (trace and tracer) or trace.origin is not tracer.data_set or trace.rows.foreign:
            return None
        table = self._flow.evidence.table(key)
        sources = [source for source in trace.sources if source.column < table.shape[1]]
        if (whole := in_fixed_units(table, trace.origin, sources, trace.rows.positions)) is not None:
            return frozenset(whole.tolist())
        constant = [at for at in np.flatnonzero(table[0] == 1).tolist() if (table[:, at] == 1).all()]
        if len({*constant, *(source.column for source in sources)}) < table.shape[1]:
            return None
        altered = [source for source in sources if (source.shift, source.scale, source.fill) != (0, 1, None)]
        if any(source.fill is not None for source in altered):
            return None
        if altered and len(statistics_used(trace, altered, self._training)) < len(altered):
            return None
        return frozenset(source.origin for source in sources)

    def _makers(self, key: str) -> list[TransformEvent]:
        """The transforms that put out this table, or all of its rows, as for a batch."""
        evidence = self._flow.evidence
        alike = self._transforms[evidence.width(key)]
        if key in alike:
            return [alike[key]]
        if not alike:
            return []
        rows, first_maker = self._made_rows(evidence.width(key))
        if (found := rows.find_all(row_hashes(evidence.table(key)))) is None:
            return []
        events = list(alike.values())
        return [events[at] for at in np.unique(first_maker[found]).tolist()]

    def _index_outputs(self, width: int) -> tuple[RowIndex, Array]:
        """The rows of this width that were put out, and the number of the first transform that gave each."""
        evidence, outputs = self._flow.evidence, list(self._transforms[width])
        hashes, first = np.unique(_hashes(evidence, outputs), return_index=True)
        ends = np.cumsum([evidence.length(output) for output in outputs])
        return RowIndex(hashes), np.searchsorted(ends, first, "right")

    @cached_property
    def _transforms(self) -> dict[int, dict[str, TransformEvent]]:
        """By the width and the key of their output. A sampler passes rows on, and is left to the probe."""
        evidence, found = self._flow.evidence, defaultdict[int, dict[str, TransformEvent]](dict)
        for event in evidence.events(TransformEvent):
            if event.output != event.rows and evidence.length(event.output) == evidence.length(event.rows):
                found[evidence.width(event.output)].setdefault(event.output, event)
        return found


def _hashes(evidence: Evidence, keys: list[str]) -> Array:
    """Of the rows of these tables, one after another. A pool's rows are hashed once."""
    of_pool = cache(lambda name: row_hashes(evidence.pool(name)))
    tables = (evidence.log.tables[key] for key in keys)
    return np.concatenate(
        [
            of_pool(table.pool)[evidence.arrays[table.index]]
            if table.index
            else row_hashes(evidence.arrays[table.pool])
            for table in tables
        ]
    )
