"""Finds the transformers, and the arithmetic, that a table's values came through."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from autograder.analysis.steps import FittedStep, Lineage, Step
from autograder.analysis.tracing import by_hand
from autograder.analysis.tracing.column_sources import SAMPLE_ROWS, sample_rows
from autograder.analysis.tracing.origins import Column, ColumnSource, Origin
from autograder.analysis.tracing.rows import Rows, every_row
from autograder.analysis.tracing.tracer import Trace
from autograder.kernel.recorder.matrix import row_hashes
from autograder.kernel.recorder.row_index import LONG, RowIndex
from autograder.model.evidence import Array

MAX_OUTPUTS = 60
RECENT_TABLES = 4
MAX_POPULATIONS = 24
SCALING = "scaling by hand"
FILLING = "filling missing values by hand"
PCA = "PCA by hand"
TARGET_MEANS = "target encoding by hand"


class _Tables:
    """Tables of one width, searchable by row and by column."""

    def __init__(self) -> None:
        self._rows: set[int] = set()
        self._long: list[RowIndex] = []
        self._tables: list[Array] = []
        self._columns: list[Column] = []

    def add(self, table: Array) -> None:
        if self._tables and self._tables[0].shape[1] != table.shape[1]:
            return
        if not self.have_rows(hashes := row_hashes(table)):
            if len(hashes) >= LONG:
                self._long.append(RowIndex(hashes))
            else:
                self._rows.update(hashes.tolist())
            self._tables.append(table)
            self._columns = []

    def have_rows(self, hashes: Array) -> bool:
        if self._long and len(hashes) > 1 and not self.have_rows(hashes[:1]):
            return False
        for index in self._long:
            if np.array_equal(index.hashes, hashes):
                return True
            found = (
                (index.hashes == hashes[0]).any(keepdims=True)
                if len(hashes) == 1
                else index.find(hashes) >= 0
            )
            if not len(hashes := hashes[~found]):
                return True
        return self._rows.issuperset(hashes.tolist())

    def have(self, values: Array) -> Array:
        """Whether each value occurs anywhere."""
        if not self._tables:
            return np.zeros(values.shape, bool)
        if not self._columns:
            whole = np.vstack(self._tables)
            self._columns = [Column(whole.ravel()), *map(Column, whole.T)]
        return self._columns[0].has(values)

    def have_column_with(self, values: Array) -> bool:
        return bool(self.have(values[:8]).all()) and any(_holds(c, values) for c in self._columns[1:])


@dataclass(eq=False)
class _StepOutput:
    """All that one fitted transformer was given and put out. What it passed on unchanged is not its work."""

    step: FittedStep
    given: _Tables = field(default_factory=_Tables)
    output: _Tables = field(default_factory=_Tables)

    def made_rows(self, hashes: Array) -> bool:
        return self.output.have_rows(hashes) and not self.given.have_rows(hashes)

    def made(self, values: Array) -> bool:
        return self.output.have_column_with(values) and not self.given.have_column_with(values)


class Lineages:
    def __init__(self, data_set: Origin, raw: bool) -> None:
        """`raw` says that the data set is as loaded, so none of its columns is the notebook's work."""
        self._raw_columns = [data_set.column(at) for at in range(data_set.data_width)] if raw else []
        self._raw_values = data_set.raw_values
        self._outputs: dict[tuple[object, int], _StepOutput] = {}
        self.populations: list[Rows] = [every_row(len(data_set.data))]
        self._first_use: dict[tuple[int, str, str], Step] = {}
        self._recent: deque[Rows] = deque(maxlen=RECENT_TABLES)

    def add_population(self, rows: Rows) -> None:
        """Rows whose statistics a student might have used."""
        if len(self.populations) < MAX_POPULATIONS and not any(
            rows.same_as(known) for known in self.populations[1:]
        ):
            self.populations.append(rows)

    def add_output(self, name: object, step: FittedStep, given: Array | None, output: Array) -> None:
        known = self._outputs.pop((name, output.shape[1]), None) or _StepOutput(step)
        self._outputs[name, output.shape[1]] = known
        known.output.add(output)
        if given is not None:
            known.given.add(given)

    def add_whole(self, key: object, at: Step, table: Array, target: Array | None) -> None:
        """Note columns that were plainly computed over exactly these rows, from whatever."""
        if self._raw_columns and _holds(self._raw_values, sample_rows(table, SAMPLE_ROWS)):
            return
        found = {SCALING: by_hand.standardised_columns(table), PCA: by_hand.decorrelated_columns(table)}
        if target is not None and target.shape == (len(table), 1):
            found[TARGET_MEANS] = by_hand.target_mean_columns(table, target[:, 0])
        for name, columns in found.items():
            for column in columns:
                values = np.unique(table[:, column])
                if not self._is_raw(values) and not any(p.made(values) for p in self._outputs.values()):
                    self.add_output((key, column), _by_hand(name, at, at.rows), None, table[:, [column]])

    def of(self, table: Array, trace: Trace | None, at: Step) -> Lineage:
        outputs = list(self._outputs.values())[-MAX_OUTPUTS:]
        if whole := self._makers_of_rows(table, outputs):
            return [whole]
        makers = {} if self._is_a_copy(table, trace) else self._makers_of_columns(table, outputs)
        lineage = [list(group) for group in dict.fromkeys(makers.values())]
        features = (source for source in (trace.sources if trace else ()) if source.column < table.shape[1])
        if trace and (sources := tuple(k for k in features if _altered(k) and k.column not in makers)):
            lineage += self._arithmetic(trace, sources, at)
        return lineage

    def _makers_of_rows(self, table: Array, outputs: list[_StepOutput]) -> list[FittedStep]:
        first = row_hashes(table[:1]) if outputs else table
        if not (outputs := [known for known in outputs if known.output.have_rows(first)]):
            return []
        if table.shape[1] == 1 and self._is_raw(table[:, 0]):
            return []
        hashes = row_hashes(table)
        return [known.step for known in outputs if known.made_rows(hashes)]

    def _makers_of_columns(
        self, table: Array, outputs: list[_StepOutput]
    ) -> dict[int, tuple[FittedStep, ...]]:
        if not outputs:
            return {}
        sample, found = sample_rows(table, 4), {}
        possible = [known.output.have(sample).all(axis=0) for known in outputs]
        for column in np.flatnonzero(np.any(possible, axis=0)).tolist():
            if self._is_telling(values := np.unique(table[:, column])):
                found[column] = tuple(known.step for known in outputs if known.made(values))
        return {column: makers for column, makers in found.items() if makers}

    def _is_a_copy(self, table: Array, trace: Trace | None) -> bool:
        """Whether every column is known to be one of the data set's own."""
        if not trace or trace.rows.foreign:
            return False
        copied = {k.column for k in trace.sources if k.exact and k.origin < len(self._raw_columns)}
        return copied.issuperset(range(table.shape[1]))

    def _is_raw(self, values: Array) -> bool:
        return _holds(self._raw_values, values[:8]) and any(_holds(c, values) for c in self._raw_columns)

    def _is_telling(self, values: Array) -> bool:
        """Zeros and ones, or the data set's own values, could have come from anywhere."""
        return len(values) > 1 and bool((values != np.round(values, 1)).any()) and not self._is_raw(values)

    def _arithmetic(self, trace: Trace, sources: tuple[ColumnSource, ...], at: Step) -> Lineage:
        # It was done no later than where these values were first seen.
        uses = [
            self._first_use.setdefault((k.origin, f"{k.shift:.4g}", f"{k.scale:.4g}"), at) for k in sources
        ]
        first = sorted(uses, key=lambda use: use.order)[len(uses) // 2]
        # Any two values, as of a dummy, are a shifted and scaled copy of any other two.
        measured = [source for source in sources if len(trace.origin.column(source.origin).distinct) > 2]
        scales = any(abs(source.scale - 1) > 1e-5 or abs(source.shift) > 1e-5 for source in measured)
        # A fold's validation rows are scaled by its training rows, which were seen just before.
        self._recent.append(trace.rows)
        candidates = [*self.populations, *self._recent]
        steps = [_by_hand(SCALING if scales else FILLING, first, rows) for rows in candidates]
        groups = {tuple(group) for group in by_hand.statistics_used(trace, sources, candidates)}
        return [[steps[n] for n in group] for group in sorted(groups)]


def _altered(source: ColumnSource) -> bool:
    return (source.shift, source.scale, source.fill) != (0, 1, None)


def _by_hand(name: str, at: Step, rows: Rows | None) -> FittedStep:
    return FittedStep(order=at.order, cell=at.cell, task=at.task, rows=rows, name=name)


def _holds(column: Column, values: Array) -> bool:
    return bool(column.has(values).all())
