"""Recognises preprocessing done with plain arithmetic, and whose statistics it used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from autograder.analysis.tracing.arrays import is_fixed
from autograder.analysis.tracing.origins import ColumnSource, Origin
from autograder.analysis.tracing.rows import Rows
from autograder.analysis.tracing.tracer import Trace
from autograder.model.evidence import Array

PRECISION = 3e-6

Columns = tuple[int, ...]
T = TypeVar("T")


@dataclass(frozen=True)
class _Statistics:
    centres: tuple[float, ...]
    spreads: tuple[float, ...]
    least: float
    extents: tuple[float, ...]
    size: float

    @classmethod
    def of(cls, values: Array) -> "_Statistics | None":
        known = values[np.isfinite(values)]
        if len(known) < 2:
            return None
        least, lower, median, upper, most = np.quantile(known, [0, 0.25, 0.5, 0.75, 1]).tolist()
        mean, squares = float(known.mean(dtype=float)), float(known.var(dtype=float)) * len(known)
        # Missing values may have been filled with the mean first, which lengthens the column.
        spreads = [(squares / (n - less)) ** 0.5 for n in (len(known), values.size) for less in (0, 1)]
        size = max(-least, most)
        return cls((mean, median), (*spreads, upper - lower), least, (most - least, size), size)

    def strength(self, source: ColumnSource) -> int:
        """0 if these statistics are not the source's, 1 if a constant could look the same, and 2 if not."""

        def among(value: float, options: Sequence[float]) -> bool:
            return any(abs(value - option) <= PRECISION * self.size for option in options)

        if source.fill and among(source.fill, self.centres):
            return 2
        shifted, scaled = not among(source.shift, [0]), abs(source.scale - 1) > PRECISION
        centred, spread = among(source.shift, self.centres), among(source.scale, self.spreads)
        if shifted and not (centred or among(source.shift, [self.least])):
            return 0
        if scaled and not (spread or among(source.scale, self.extents)):
            return 0
        used = [value for value, applies in ((source.shift, shifted), (source.scale, scaled)) if applies]
        return 0 if not used else 1 if all(map(_is_round, used)) else 2


def _once(work: Callable[[Origin, Columns, Rows], T]) -> Callable[[Origin, Columns, Rows], T]:
    """Keeps a result for as long as its rows are in use."""

    def kept(origin: Origin, columns: Columns, rows: Rows) -> Any:
        known = origin.statistics.setdefault(rows, {})
        if (work, columns) not in known:
            known[work, columns] = work(origin, columns, rows)
        return known[work, columns]

    return kept


@_once
def _statistics(origin: Origin, columns: tuple[int, ...], rows: Rows) -> list[_Statistics | None]:
    positions = rows.positions[rows.positions >= 0]
    return [_Statistics.of(origin.by_row(column)[positions]) for column in columns]


@_once
def _overall_statistics(origin: Origin, columns: tuple[int, ...], rows: Rows) -> _Statistics | None:
    """Of the whole array that these columns belong to, though only some of it was recorded."""
    positions = rows.positions[rows.positions >= 0]
    if arrays := [layout for layout in origin.layouts if set(columns) <= set(layout.tolist())]:
        return _Statistics.of(origin.data[positions][:, np.unique(arrays[0])])
    return _Statistics.of(np.stack([origin.by_row(column)[positions] for column in columns], axis=1))


def statistics_used(
    trace: Trace, sources: Sequence[ColumnSource], candidates: Sequence[Rows]
) -> list[list[int]]:
    """For each rescaled or filled column, the candidates whose statistics give its shift, scale or fill."""
    columns = tuple(source.origin for source in sources)
    uniform = len(sources) > 1 and np.allclose(
        [(source.shift, source.scale) for source in sources], (sources[0].shift, sources[0].scale), 1e-5, 1e-6
    )
    if trace.origin.layouts and uniform and is_fixed(list(sources)):
        return []
    strengths = np.zeros((len(candidates), len(sources)), int)
    for row, candidate in enumerate(candidates):
        each = _statistics(trace.origin, columns, candidate)
        overall = _overall_statistics(trace.origin, columns, candidate) if uniform else None
        for at, source in enumerate(sources):
            found = filter(None, (each[at], overall))
            strengths[row, at] = max((statistics.strength(source) for statistics in found), default=0)
    strengths *= [len(trace.origin.column(source.origin).distinct) > 2 for source in sources]
    # Dividing by 255 or by 365 is a choice of units, even where that is also the column's maximum.
    ranges = (
        {f"{source.scale:.3g}" for source, found in zip(sources, row, strict=True) if found}
        for row in strengths
    )
    convincing = (strengths == 2).any() or any(len(scales) > 2 for scales in ranges)
    return [np.flatnonzero(column).tolist() for column in strengths.T if convincing and column.any()]


def standardised_columns(table: Array) -> list[int]:
    """Columns with mean 0 and SD 1, or all running from 0 to 1, over exactly these rows."""
    columns = _measured_columns(table, 2)
    values = table[:, columns].astype(float)
    if len(columns) > 1 and (values.min(axis=0) == 0).all() and (values.max(axis=0) == 1).all():
        # Grids, images and dummies run from 0 to 1 too, in even steps.
        gaps = np.diff(np.unique(values))
        steps = gaps / gaps.min()
        return [] if gaps.min() > 1e-3 and np.allclose(steps, steps.round(), atol=0.01) else columns
    unit = np.abs(values.std(axis=0) - [[1], [(1 - 1 / len(table)) ** 0.5]]).min(axis=0) < 1e-6
    return [columns[at] for at in np.flatnonzero(unit & (np.abs(values.mean(axis=0)) < 1e-6))]


def decorrelated_columns(table: Array) -> list[int]:
    """Principal components: centred, and exactly uncorrelated over these rows."""
    columns = _measured_columns(table, len(table) // 2)
    values = table[:, columns].astype(float)
    if len(columns) < 2 or (np.abs(values.mean(axis=0)) > 1e-5 * values.std(axis=0)).any():
        return []
    return columns if np.abs(np.corrcoef(values.T) - np.eye(len(columns))).max() < 1e-5 else []


def _measured_columns(table: Array, distinct: int) -> list[int]:
    if len(table) < 10:
        return []
    varied = (np.diff(np.sort(table, axis=0), axis=0) > 0).sum(axis=0) + 1 >= distinct
    return list(np.flatnonzero(varied & np.isfinite(table).all(axis=0)).tolist())


def target_mean_columns(table: Array, target: Array) -> list[int]:
    """Columns in which each value is the mean target of the rows that have it."""
    found = []
    for at in np.flatnonzero(
        np.isclose(table.mean(axis=0, dtype=float), target.mean(dtype=float), rtol=1e-5)
    ):
        values, group = np.unique(table[:, at], return_inverse=True)
        means = np.bincount(group, target) / np.bincount(group)
        if len(values) > 1 and np.allclose(values, means, rtol=1e-5) and (table[:, at] != target).any():
            found.append(int(at))
    return found


def _is_round(value: float) -> bool:
    return abs(float(f"{value:.3g}") - value) <= PRECISION * abs(value)
