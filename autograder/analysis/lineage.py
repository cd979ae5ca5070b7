"""Finds the transformers, and the arithmetic, that a table's values came through."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from autograder.analysis.steps import Influence, Lineage, Step
from autograder.analysis.tracing import by_hand
from autograder.analysis.tracing.links import SAMPLE_ROWS, spread
from autograder.analysis.tracing.origins import Column, ColumnSource, Origin
from autograder.analysis.tracing.rows import Rows, every_row
from autograder.analysis.tracing.tracer import Trace
from autograder.kernel.recorder.matrix import row_hashes
from autograder.model.evidence import Array

MAX_PRODUCTS = 60
RECENT_TABLES = 4
MAX_POPULATIONS = 24
SCALING = "scaling by hand"
FILLING = "filling missing values by hand"
PCA = "PCA by hand"
TARGET_MEANS = "target encoding by hand"


class _Tables:
    """Tables of one width, searchable by row and by column."""

    def __init__(self) -> None:
        self.rows: set[int] = set()
        self._tables: list[Array] = []
        self._columns: list[Column] = []

    def add(self, table: Array) -> None:
        hashes = row_hashes(table).tolist()
        if not self.rows.issuperset(hashes) and all(
            known.shape[1] == table.shape[1] for known in self._tables[:1]
        ):
            self.rows.update(hashes)
            self._tables.append(table)
            self._columns = []

    def have(self, values: Array) -> Array:
        """Whether each value occurs anywhere."""
        if not self._tables:
            return np.zeros(values.shape, bool)
        if not self._columns:
            whole = np.vstack(self._tables)
            self._columns = [Column(whole.ravel()), *map(Column, whole.T)]
        return self._columns[0].locate(values) >= 0

    def have_column_with(self, values: Array) -> bool:
        return bool(self.have(values[:8]).all()) and any(_holds(c, values) for c in self._columns[1:])


@dataclass(eq=False)
class _Product:
    """All that one fitted transformer was given and put out. What it passed on unchanged is not its work."""

    influence: Influence
    given: _Tables = field(default_factory=_Tables)
    output: _Tables = field(default_factory=_Tables)

    def made_rows(self, rows: set[int]) -> bool:
        return rows <= self.output.rows and not rows <= self.given.rows

    def made(self, values: Array) -> bool:
        return self.output.have_column_with(values) and not self.given.have_column_with(values)


class Lineages:
    def __init__(self, data_set: Origin, raw: bool) -> None:
        """`raw` says that the data set is as loaded, so none of its columns is the notebook's work."""
        self._raw_columns = [data_set.column(at) for at in range(data_set.source_width)] if raw else []
        self._raw_values = data_set.raw_values
        self._products: dict[tuple[object, int], _Product] = {}
        self._populations: list[Rows] = [every_row(len(data_set.source))]
        self._first_use: dict[tuple[int, str, str], Step] = {}
        self._recent: deque[Rows] = deque(maxlen=RECENT_TABLES)

    def add_population(self, rows: Rows) -> None:
        """Rows whose statistics a student might have used."""
        if len(self._populations) < MAX_POPULATIONS and not any(
            rows.same_as(known) for known in self._populations[1:]
        ):
            self._populations.append(rows)

    def add_output(self, name: object, influence: Influence, given: Array | None, output: Array) -> None:
        product = self._products.pop((name, output.shape[1]), None) or _Product(influence)
        self._products[name, output.shape[1]] = product
        product.output.add(output)
        if given is not None:
            product.given.add(given)

    def add_whole(self, key: object, at: Step, table: Array, target: Array | None) -> None:
        """Note columns that were plainly computed over exactly these rows, from whatever."""
        if self._raw_columns and _holds(self._raw_values, spread(table, SAMPLE_ROWS)):
            return
        found = {SCALING: by_hand.standardised_columns(table), PCA: by_hand.decorrelated_columns(table)}
        if target is not None and target.shape == (len(table), 1):
            found[TARGET_MEANS] = by_hand.target_mean_columns(table, target[:, 0])
        for name, columns in found.items():
            for column in columns:
                values = np.unique(table[:, column])
                if not self._is_raw(values) and not any(p.made(values) for p in self._products.values()):
                    self.add_output((key, column), _by_hand(name, at, at.rows), None, table[:, [column]])

    def of(self, table: Array, trace: Trace | None, at: Step) -> Lineage:
        products = list(self._products.values())[-MAX_PRODUCTS:]
        if whole := self._makers_of_rows(table, products):
            return [whole]
        makers = self._makers_of_columns(table, products)
        lineage = [list(group) for group in dict.fromkeys(makers.values())]
        features = (link for link in (trace.links if trace else ()) if link.column < table.shape[1])
        if trace and (links := tuple(k for k in features if _altered(k) and k.column not in makers)):
            lineage += self._arithmetic(trace, links, at)
        return lineage

    def _makers_of_rows(self, table: Array, products: list[_Product]) -> list[Influence]:
        first = int(row_hashes(table[:1])[0]) if products else 0
        if not (products := [product for product in products if first in product.output.rows]):
            return []
        if table.shape[1] == 1 and self._is_raw(table[:, 0]):
            return []
        rows = set(row_hashes(table).tolist())
        return [product.influence for product in products if product.made_rows(rows)]

    def _makers_of_columns(self, table: Array, products: list[_Product]) -> dict[int, tuple[Influence, ...]]:
        if not products:
            return {}
        sample, found = spread(table, 4), {}
        possible = [product.output.have(sample).all(axis=0) for product in products]
        for column in np.flatnonzero(np.any(possible, axis=0)).tolist():
            if self._is_telling(values := np.unique(table[:, column])):
                found[column] = tuple(product.influence for product in products if product.made(values))
        return {column: makers for column, makers in found.items() if makers}

    def _is_raw(self, values: Array) -> bool:
        return _holds(self._raw_values, values[:8]) and any(_holds(c, values) for c in self._raw_columns)

    def _is_telling(self, values: Array) -> bool:
        """Zeros and ones, or the data set's own values, could have come from anywhere."""
        return len(values) > 1 and bool((values != np.round(values, 1)).any()) and not self._is_raw(values)

    def _arithmetic(self, trace: Trace, links: tuple[ColumnSource, ...], at: Step) -> Lineage:
        # It was done no later than where these values were first seen.
        uses = [self._first_use.setdefault((k.origin, f"{k.shift:.4g}", f"{k.scale:.4g}"), at) for k in links]
        first = sorted(uses, key=lambda use: use.order)[len(uses) // 2]
        # Any two values, as of a dummy, are a shifted and scaled copy of any other two.
        measured = [link for link in links if len(trace.origin.column(link.origin).distinct) > 2]
        scales = any(abs(link.scale - 1) > 1e-5 or abs(link.shift) > 1e-5 for link in measured)
        # A fold's validation rows are scaled by its training rows, which were seen just before.
        self._recent.append(trace.rows)
        candidates = [*self._populations, *self._recent]
        influences = [_by_hand(SCALING if scales else FILLING, first, rows) for rows in candidates]
        groups = {tuple(group) for group in by_hand.statistics_used(trace, links, candidates)}
        return [[influences[n] for n in group] for group in sorted(groups)]


def _altered(link: ColumnSource) -> bool:
    return (link.shift, link.scale, link.fill) != (0, 1, None)


def _by_hand(name: str, at: Step, rows: Rows | None) -> Influence:
    return Influence(order=at.order, cell=at.cell, task=at.task, rows=rows, name=name)


def _holds(column: Column, values: Array) -> bool:
    return bool(column.locate(values).min() >= 0)
