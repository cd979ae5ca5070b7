"""Columns whose values are known row by row: the data set's own, and those that the notebook derived."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from autograder.analysis.tracing.rows import Rows, connect
from autograder.analysis.tracing.texts import Texts
from autograder.kernel.recorder.matrix import row_hashes
from autograder.kernel.recorder.row_index import LONG
from autograder.model.evidence import Array

TOLERANCE = 2e-6
"""Of a column's largest value: several float32 roundings."""
MAX_INDEXES = 300
MAX_KEPT_ROWS = 10_000_000
"""Summed over the indexes, or the traces, that a data set keeps for a whole class."""
QUANTILES = np.linspace(0.1, 0.9, 9)

Curve = Callable[[Array], Array]


@dataclass(frozen=True)
class ColumnSource:
    """A table's column is `(origin's column - shift) / scale`, with `fill` for its missing values."""

    column: int
    origin: int
    shift: float = 0
    scale: float = 1
    fill: float | None = None
    exact: bool = True


class Column:
    """A column's distinct values, with those that rounding could confuse merged unless it is `exact`."""

    def __init__(self, values: Array, exact: bool = True) -> None:
        self.values, self._exact = values, exact

    @cached_property
    def distinct(self) -> Array:
        ordered = np.sort(self.values[np.isfinite(self.values)])
        is_first = np.ones(len(ordered), bool)
        is_first[1:] = ordered[1:] != ordered[:-1]
        return np.asarray(ordered[is_first], float)

    @cached_property
    def tolerance(self) -> float:
        return 0 if self._exact or not len(self.distinct) else TOLERANCE * float(np.abs(self.distinct).max())

    @cached_property
    def _codes(self) -> Array:
        return np.cumsum(np.diff(self.distinct, prepend=-np.inf) > 3 * self.tolerance)

    @cached_property
    def _borders(self) -> Array:
        return np.asarray((self.distinct[1:] + self.distinct[:-1]) / 2)

    def has(self, values: Array) -> Array:
        """Whether each value is among its own, to the last bit. It takes less memory than `locate`."""
        ordered = self._ordered
        found = ordered[np.minimum(_places(ordered, values), len(ordered) - 1)] == values
        return np.asarray(np.where(np.isfinite(values), found, not np.isfinite(ordered[[0, -1]]).all()))

    @cached_property
    def _ordered(self) -> Array:
        return np.sort(self.values)

    def locate(self, values: Array, slack: float = 0) -> Array:
        """A code for each value: 0 for a missing one, and -1 for one that the column lacks."""
        missing = np.where(np.isfinite(values), -1, 0) if self.has_gaps else np.array(-1)
        if not len(self.distinct):
            return np.broadcast_to(missing, values.shape)
        nearest = _places(self._borders, values)
        return np.where(
            np.abs(self.distinct[nearest] - values) <= self.tolerance + slack, self._codes[nearest], missing
        )

    @cached_property
    def has_gaps(self) -> bool:
        return not np.isfinite(self.values).all()

    @cached_property
    def codes(self) -> Array:
        return self.locate(self.values)

    @cached_property
    def chance(self) -> float:
        """How likely a number in its range and of its precision is to be among its values."""
        if len(self.distinct) < 3:
            return 1
        gaps = np.diff(self.distinct)
        return max(0.01, float((gaps < 1.5 * np.sort(gaps)[len(gaps) // 20]).mean()))

    @cached_property
    def deciles(self) -> Array:
        known = np.sort(self.values[np.isfinite(self.values)]).astype(float)
        return known[(QUANTILES * len(known)).astype(int)] if len(known) else np.zeros(len(QUANTILES))

    @cached_property
    def shape(self) -> Array:
        """Its deciles, freed of shift and scale."""
        centred = self.deciles - self.deciles.mean()
        return np.asarray(centred / (np.ptp(centred) or 1))


class Origin:
    """The data set's columns, then their logs and roots, then any columns of its own."""

    def __init__(self, data: Array, curves: list[tuple[Curve, int]], layouts: Sequence[Array] = ()) -> None:
        self.data = data
        self.data_width = data.shape[1]
        self._curves = curves
        self.known_width = self.data_width + len(curves)
        self.layouts = layouts
        """The orders in which the columns of an array, such as an image, may be given to a model."""
        self.worked_out: dict[Hashable, Array] = {}
        self.finders: dict[Hashable, Any] = {}
        self.statistics: WeakKeyDictionary[Rows, dict[Hashable, Any]] = WeakKeyDictionary()
        self.texts: Texts | None = None
        self.test_start: int | None = None
        """The position of the first row of a test file."""
        self._own_values: Column | None
        self.shared: dict[Hashable, Any] = {}
        self.lock = threading.Lock()
        """Held while tracing, since the threads that judge a class share a data set and its traces."""
        self.rows = np.arange(len(data))
        self.own = np.empty((len(data), 0), np.float32)
        self._forget()

    @classmethod
    def of_data_set(cls, matrix: Array, layouts: Sequence[Array] = ()) -> "Origin":
        ends = np.stack([np.fmin.reduce(matrix), np.fmax.reduce(matrix)])
        curves: list[tuple[Curve, int]] = []
        for curve in (np.log, np.log1p, np.sqrt):
            with np.errstate(all="ignore"):
                defined = (np.isfinite(curve(ends)) | np.isnan(ends)).all(axis=0)
            curves += [(curve, at) for at in np.flatnonzero(defined).tolist()]
        return cls(matrix, curves, layouts)

    def derived(self, width: int) -> "Origin":
        origin = Origin(self.data, self._curves)
        origin.rows, origin.own = np.empty(0, int), np.empty((0, width), np.float32)
        return origin

    def add(self, matrix: Array, rows: Rows) -> None:
        """Each of the table's rows is entered once for every row of the data set that it may be."""
        identity = row_hashes(matrix) + rows.held.astype(np.uint64)
        distinct = np.unique(identity, return_index=True)[1]
        distinct = distinct[rows.held[distinct] >= 0]
        sizes = rows.sizes[rows.held[distinct]]
        if sizes.sum() > 20 * len(self.data):
            return
        repeated = np.repeat(distinct, sizes)
        turn = np.arange(len(repeated)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        first = np.cumsum(rows.sizes) - rows.sizes
        members = np.argsort(rows.classes, kind="stable")[first[rows.held[repeated]] + turn]
        own, positions = np.vstack([self.own, matrix[repeated]]), np.concatenate([self.rows, members])
        kept = np.sort(np.unique(row_hashes(own) + positions.astype(np.uint64), return_index=True)[1])
        if len(kept) > len(self.rows):
            self.own, self.rows = own[kept], positions[kept]
            self._forget()

    @property
    def own_columns(self) -> range:
        return range(self.known_width, self.known_width + self.own.shape[1])

    @cached_property
    def raw_values(self) -> Column:
        return Column(self.data.ravel())

    def share_of(self, values: Array) -> float:
        """The share of these values that occur in its own columns."""
        self._own_values = self._own_values or Column(self.own.ravel())
        if not self.own.size:
            return 0
        return float((self._own_values.has(values) & np.isfinite(values)).mean())

    def sample(self, positions: Array) -> Array:
        rows = self.data[self.rows[positions]]
        return np.column_stack(
            [rows, *(curve(rows[:, at]) for curve, at in self._curves), self.own[positions]]
        )

    def column(self, index: int, exact: bool = True, fill: float | None = None) -> Column:
        if (column := self._columns.get(key := (index, exact, fill))) is None:
            values = self._values(index)
            filled = values if fill is None else np.nan_to_num(values, nan=fill)
            column = self._columns[key] = Column(filled, exact)
        return column

    def _values(self, index: int) -> Array:
        if index >= self.known_width:
            return np.asarray(self.own[:, index - self.known_width])
        if index < self.data_width and not self.own.shape[1]:
            return self.data[:, index]
        if index < self.data_width:
            return np.asarray(self.data[self.rows, index])
        curve, at = self._curves[index - self.data_width]
        return np.asarray(curve(self.data[self.rows, at]))

    def by_row(self, index: int) -> Array:
        """A column's value for each row of the data set."""
        values = np.full(len(self.data), np.nan)
        values[self.rows] = self.column(index).values
        return values

    def codes(self, source: ColumnSource, table: Array) -> Array:
        column, values = self.column(source.origin, source.exact, source.fill), table[:, source.column]
        if source.exact:
            return column.locate(values)
        return column.locate(values.astype(float) * source.scale + source.shift, 3e-7 * abs(source.shift))

    def index(self, sources: tuple[ColumnSource, ...]) -> "Index":
        key = tuple((source.origin, source.exact, source.fill) for source in sources)
        if (index := self._indexes.get(key)) is None:
            if len(self._indexes) >= MAX_INDEXES:  # the data set's origin serves a whole class
                self._forget()
            if len(self._indexes) * len(self.rows) > MAX_KEPT_ROWS:
                self._indexes.clear()
            index = self._indexes[key] = Index(self, combine([self.column(*part).codes for part in key]))
        return index

    def _forget(self) -> None:
        self._own_values = None
        self._columns: dict[tuple[int, bool, float | None], Column] = {}
        self._indexes: dict[tuple[tuple[int, bool, float | None], ...], Index] = {}


class Index:
    """An origin's rows, by their values in some columns."""

    def __init__(self, origin: Origin, keys: Array) -> None:
        self._rows, self._size, self._all_keys = origin.rows, len(origin.data), keys
        self.keys, self.first, self.repeats = np.unique(keys, return_index=True, return_counts=True)

    def find(self, keys: Array) -> Array:
        found = np.minimum(_places(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[found] == keys, found, -1)

    @cached_property
    def classes(self) -> Array:
        return connect(self._all_keys, self._rows, self._size)

    def held(self, found: Array) -> Array:
        return np.where(found >= 0, self.classes[self._rows[self.first[found]]], -1)

    @property
    def resolution(self) -> float:
        return len(self.keys) / len(self._rows)


def _places(ordered: Array, values: Array) -> Array:
    if values.ndim != 1 or min(len(ordered), len(values)) < LONG:
        return np.asarray(np.searchsorted(ordered, values))
    order, places = np.argsort(values), np.empty(len(values), int)
    places[order] = np.searchsorted(ordered, values[order])  # in order, it stays within the processor's cache
    return places


def combine(codes: list[Array]) -> Array:
    keys = np.zeros(len(codes[0]), np.uint64)
    for column in codes:
        keys = (keys ^ (keys >> 29)) * np.uint64(0x9E3779B97F4A7C15) + column.astype(np.uint64)
    return keys
