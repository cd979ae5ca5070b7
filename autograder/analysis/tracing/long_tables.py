"""Traces tables to a data set of very many rows.

There a search column by column is slow, and a scaled value lies within rounding of many of its column's
others. So the columns are recognised from a few paired rows, and each row is then found as a whole.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from autograder.analysis.tracing.column_sources import aligned, sample_rows, stretches
from autograder.analysis.tracing.matching import ALIGNED_ROWS
from autograder.analysis.tracing.origins import TOLERANCE, Column, ColumnSource, Origin
from autograder.analysis.tracing.rows import Rows, connect
from autograder.kernel.recorder.matrix import blocks, row_hashes
from autograder.kernel.recorder.row_index import RowIndex
from autograder.model.evidence import Array

Sources = tuple[ColumnSource, ...]

MIN_ROWS = 100_000
MAX_FINDERS = 8
MAX_RIVALS = 400
"""How many of the data set's rows a row may have to be compared with, on average."""
MAX_AMBIGUOUS = 0.2
"""With a greater share of second matches, the classes would run into each other."""
MANY_VALUES = 20
TAIL_ROWS = 24
ANCHORS = 3
_MISSING = 1e30


@dataclass(frozen=True)
class LongMatch:
    origin: Origin
    sources: Sources
    rows: Rows
    unmatched: list[int]
    coverage = 1


def long_match(
    table: Array, origin: Origin, layouts: Iterable[Sources], known: Iterable[Array]
) -> LongMatch | None:
    """None unless every row is found. `known` holds the positions of tables that this one may follow."""
    width, sample = table.shape[1], sample_rows(table, ALIGNED_ROWS)
    for guess in _guesses(table, origin, layouts, known):
        if len(guess) < 2 or not (paired := _rows(sample, origin, guess)):
            continue
        certain = np.flatnonzero(paired.sizes[paired.held] == 1)
        others = [at for at in range(width) if all(source.column != at for source in guess)]
        sources = (*guess, *_sources(sample[certain], origin, paired.take(certain).positions, others))
        # A rare flag may agree with another in every row of the sample.
        varied = tuple(k for k in sources if len(np.unique(sample[:, k.column])) > 2)
        for chosen in dict.fromkeys([sources, varied]):
            if len(chosen) > 1 and (rows := _rows(table, origin, chosen)):
                resolution = len(rows.sizes) / len(rows.classes)
                if resolution > (0.5 if 2 * len(chosen) > width else 0.99):
                    unmatched = sorted(set(range(width)) - {source.column for source in chosen})
                    return LongMatch(origin, chosen, rows, unmatched)
    return None


def _guesses(
    table: Array, origin: Origin, layouts: Iterable[Sources], known: Iterable[Array]
) -> Iterator[Sources]:
    yield from layouts
    picked, columns = sample_rows(np.arange(len(table)), ALIGNED_ROWS), list(range(table.shape[1]))
    for positions in (origin.rows, *known):
        if len(positions) == len(table) and positions.min() >= 0:
            yield _sources(table[picked], origin, positions[picked], columns)
    if abs(table.shape[1] - origin.data_width) <= 1:
        yield tuple(ColumnSource(at, at) for at in range(min(table.shape[1], origin.data_width)))
    if len(table) >= ALIGNED_ROWS:
        for ours, theirs in _paired_tails(table, origin):
            yield _sources(table[ours], origin, theirs, columns)


def _sources(ours: Array, origin: Origin, positions: Array, columns: list[int]) -> Sources:
    """The first source of each of these columns that has one."""
    if not columns or len(ours) < 6:
        return ()
    found: dict[int, ColumnSource] = {}
    for source in aligned(ours, origin.sample(positions), columns):
        # A log that is equal in these rows may be rounded otherwise in the next.
        found.setdefault(
            source.column, replace(source, exact=source.exact and source.origin < origin.data_width)
        )
    return tuple(found.values())


def _paired_tails(table: Array, origin: Origin) -> Iterator[tuple[Array, Array]]:
    """Rows of the table and of the data set. A column's outermost values lie far enough apart to pair."""
    distinct = [len(np.unique(column)) for column in sample_rows(table, ALIGNED_ROWS).T]
    for at in sorted(range(len(distinct)), key=lambda at: -distinct[at])[:ANCHORS]:
        if distinct[at] < MANY_VALUES:
            return
        ours = _tails(table[:, at], TAIL_ROWS)
        for choice in sorted(range(origin.data_width), key=lambda choice: choice != at):
            if (key := ("tails", choice)) not in origin.worked_out:
                origin.worked_out[key] = _tails(origin.data[:, choice], 60 * TAIL_ROWS)
            theirs = origin.worked_out[key]
            values, whole = table[ours, at], Column(origin.data[theirs, choice], exact=False)
            for shift, scale in stretches(Column(values), whole) if len(np.unique(values)) > 2 else ():
                near = np.abs(values[:, None] * np.float64(scale) + shift - whole.values) <= whole.tolerance
                alone = near.sum(axis=1) == 1
                yield ours[alone], theirs[near[alone].argmax(axis=1)]


def _tails(values: Array, count: int) -> Array:
    known = np.flatnonzero(np.isfinite(values))
    if len(known) <= 2 * count:
        return known
    order = np.argpartition(values[known], [count, len(known) - count])
    return np.asarray(known[np.r_[order[:count], order[-count:]]])


def _rows(table: Array, origin: Origin, sources: Sources) -> Rows | None:
    sources = tuple(sorted(sources, key=lambda source: source.origin))
    columns = tuple((source.origin, source.fill) for source in sources)
    if (finder := origin.finders.get(columns)) is None:
        finder = origin.finders[columns] = _Finder(origin, sources)
        for stale in list(origin.finders)[:-MAX_FINDERS]:
            del origin.finders[stale]
    return finder.equal(table, sources) if all(k.exact for k in sources) else finder.near(table, sources)


class _Finder:
    """The data set's rows, by their values in some columns."""

    def __init__(self, origin: Origin, sources: Sources) -> None:
        self._origin, self._columns = origin, [source.origin for source in sources]
        self._fills = {at: source.fill for at, source in enumerate(sources) if source.fill is not None}
        parts = blocks(len(origin.data), len(sources))
        self._index = RowIndex(np.concatenate([row_hashes(self._values(part)) for part in parts]))
        repeats = not np.diff(np.sort(self._index.hashes)).all()
        self._classes = np.unique(self._index.hashes, return_inverse=True)[1] if repeats else origin.rows

    def equal(self, table: Array, sources: Sources) -> Rows | None:
        columns = [source.column for source in sources]
        parts = (table[part].take(columns, axis=1) for part in blocks(*table.shape))
        found = self._index.find_all(np.concatenate([row_hashes(part) for part in parts]))
        return None if found is None else Rows(self._classes, self._classes[found])

    def near(self, table: Array, sources: Sources) -> Rows | None:
        """Rows within rounding in every column. Those that one row cannot tell apart become one class."""
        columns, shift, scale = (
            np.array([getattr(k, n) for k in sources]) for n in ("column", "shift", "scale")
        )
        slack = np.where([k.exact for k in sources], 0, self._tolerances + 3e-7 * np.abs(shift))

        (first, second), members, firsts, seconds = self._sorted
        ours, next_of_ours = (
            _comparable(table[:, columns[at]], scale[at], shift[at]) for at in (first, second)
        )
        order = np.argsort(ours)
        ours, next_of_ours = ours[order], next_of_ours[order]
        start = np.searchsorted(firsts, ours - slack[first])
        counts = np.searchsorted(firsts, ours + slack[first], "right") - start
        if not counts.all() or counts.mean() > MAX_RIVALS:
            return None
        pairs = []
        for part in blocks(len(table), int(counts.mean()) + 1):
            mine = np.repeat(np.arange(part.start, part.stop), count := counts[part])
            rival = np.arange(len(mine)) + np.repeat(start[part] - (np.cumsum(count) - count), count)
            close = np.abs(seconds[rival] - next_of_ours[mine]) <= slack[second]
            mine, rival = order[mine[close]], members[rival[close]]
            restored = _comparable(table.take(mine, axis=0).take(columns, axis=1), scale, shift)
            close = (np.abs(restored - _comparable(self._values(rival))) <= slack).all(axis=1)
            if len(np.unique(mine[close])) < len(count):
                return None
            pairs.append((mine[close], rival[close]))
        mine, rival = map(np.concatenate, zip(*pairs, strict=True))
        classes, size = self._classes, len(self._classes)
        if len(mine) > (1 + MAX_AMBIGUOUS) * len(table):
            return None
        if len(mine) > len(table):
            classes = connect(np.r_[classes, size + mine], np.r_[self._origin.rows, rival], size)
        held = np.empty(len(table), int)
        held[mine] = classes[rival]
        return Rows(classes, held)

    def _values(self, rows: Array | slice) -> Array:
        origin = self._origin
        is_raw = max(self._columns) < origin.data_width
        values = (origin.data[rows] if is_raw else origin.sample(origin.rows[rows])).take(
            self._columns, axis=1
        )
        for at, fill in self._fills.items():
            values[np.isnan(values[:, at]), at] = fill
        return np.asarray(values)

    @cached_property
    def _tolerances(self) -> Array:
        parts = (np.abs(self._values(part)) for part in blocks(len(self._classes), len(self._columns)))
        largest = [part.max(axis=0, where=np.isfinite(part), initial=0) for part in parts]
        return np.asarray(TOLERANCE * np.max(largest, axis=0).astype(float))

    @cached_property
    def _sorted(self) -> tuple[list[int], Array, Array, Array]:
        """The two columns that tell rows apart best, a row of each class, and their values in those."""
        sample = np.sort(_comparable(self._values(sample_rows(self._origin.rows, 20_000))), axis=0)
        crowding = (np.diff(sample, axis=0) <= self._tolerances).sum(axis=0)
        best = np.resize(np.argsort(crowding), 2).tolist()
        members = np.unique(self._classes, return_index=True)[1]
        parts = blocks(len(members), len(self._columns))
        values = np.concatenate([_comparable(self._values(members[part])[:, best]) for part in parts])
        order = np.argsort(values[:, 0])
        return best, members[order], values[order, 0], values[order, 1]


def _comparable(values: Array, scale: Array | float = 1, shift: Array | float = 0) -> Array:
    """In the data set's units, with one number for all that is missing."""
    restored = values.astype(float) * scale + shift
    return restored if np.isfinite(restored.sum()) else np.where(np.isfinite(restored), restored, _MISSING)
