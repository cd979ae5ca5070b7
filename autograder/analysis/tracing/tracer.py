"""Traces tables to the rows of one data set, learning the notebook's derived columns as it goes."""

import hashlib
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from autograder.analysis.tracing import column_sources, long_tables
from autograder.analysis.tracing.arrays import array_match
from autograder.analysis.tracing.file_order import in_file_order
from autograder.analysis.tracing.matching import Match, best_match, partial_match, quality
from autograder.analysis.tracing.origins import (
    MAX_KEPT_ROWS,
    QUANTILES,
    Column,
    ColumnSource,
    Origin,
    combine,
)
from autograder.analysis.tracing.rows import Rows, every_row
from autograder.kernel.recorder.matrix import row_hashes
from autograder.model.evidence import Array

MAX_LAYOUTS = 16
MAX_ORIGINS = 4
MAX_SHARED_TRACES = 200
MIN_ROWS_IN_PLACE = 50
MAX_FAILED_SEARCHES = 200
MAX_EXPECTED = 8


@dataclass(frozen=True, eq=False)
class Trace:
    rows: Rows
    origin: Origin
    sources: tuple[ColumnSource, ...] = ()
    """Columns are counted through the features and then the target."""


class Tracer:
    def __init__(self, data_set: Origin) -> None:
        self.data_set = data_set
        # A class shares its folds, and plain copies of rows trace alike whatever the notebook did before.
        self._shared: dict[Hashable, Trace | None] = data_set.shared
        self._derived: dict[Hashable, Origin] = {}
        self._pending: list[tuple[Hashable, Array, Rows]] = []
        self._layouts: dict[int, list[tuple[Origin, tuple[ColumnSource, ...]]]] = {}
        self._foreign: set[int] = set()
        self._failed_searches = 0
        self._is_long = len(data_set.rows) >= long_tables.MIN_ROWS
        self._expected: deque[Rows] = deque(maxlen=MAX_EXPECTED)

    def expect(self, rows: Rows) -> None:
        """Note rows that a later table may hold in this order, as the parts of a split."""
        self._expected.appendleft(rows)

    def learn(self, name: Hashable, matrix: Array, rows: Rows) -> None:
        """Note derived columns. Tables learnt under one name are parts of one table."""
        self._pending.append(((name, matrix.shape[1]), matrix, rows))
        if self._foreign:
            self._foreign.difference_update(row_hashes(matrix).tolist())

    def trace(self, features: Array, target: Array | None = None, words: Array | None = None) -> Trace | None:
        trace, data_set = self._by_values(features, target), self.data_set
        tells_rows_apart = trace and not trace.rows.foreign and 2 * len(trace.rows.sizes) > len(data_set.rows)
        if trace and tells_rows_apart and not trace.rows.resampled:
            return trace
        if rows := in_file_order(features, data_set):
            return replace(trace, rows=rows) if trace and not trace.rows.foreign else Trace(rows, data_set)
        if not tells_rows_apart and data_set.texts and words is not None and len(words) == len(features):
            with data_set.lock:
                rows = data_set.texts.trace(words)
            if rows:
                self.learn("cleaned texts", features, rows)
                return Trace(rows, data_set)
        return trace

    def _by_values(self, features: Array, target: Array | None) -> Trace | None:
        table = features if target is None or len(target) != len(features) else np.hstack([features, target])
        width = features.shape[1]
        content = (table.shape, hashlib.sha256(np.ascontiguousarray(table).data).digest())
        with self.data_set.lock:
            trace = self._shared.get(content) or self._traced(table, width, content)
        if trace is None:
            return None
        self._remember(table.shape[1], trace.origin, trace.sources)
        if table is not features:
            self._remember(
                width, trace.origin, tuple(source for source in trace.sources if source.column < width)
            )
        return trace

    def _traced(self, table: Array, width: int, content: Hashable) -> Trace | None:
        with np.errstate(all="ignore"):
            match = (
                self._by_whole_rows(table)
                or self._by_layout(table)
                or array_match(table, width, self.data_set)
                or self._by_search(table, content)
                or self._in_place(table)
            )
        if match is None:
            return None
        trace = Trace(match.rows, match.origin, match.sources)
        if unmatched := [column for column in match.unmatched if column < width]:
            self.learn((width, *unmatched), np.ascontiguousarray(table[:, unmatched]), match.rows)
        is_copy = (
            match.origin is self.data_set and not match.unmatched and all(k.exact for k in match.sources)
        )
        if is_copy and match.coverage == 1 and match.rows.distinctive and len(table) >= MIN_ROWS_IN_PLACE:
            self._share(content, trace)
        return trace

    def _share(self, content: Hashable, trace: Trace | None) -> None:
        if len(self._shared) >= min(MAX_SHARED_TRACES, MAX_KEPT_ROWS // len(self.data_set.rows)):
            self._shared.clear()
        self._shared[content] = trace

    def resembles(self, features: Array) -> bool:
        """Whether most columns are spread like one of the data set's, as rows with added noise would be."""
        theirs = np.array([self.data_set.column(at).deciles for at in range(self.data_set.data_width)])
        margins = 0.1 * np.ptp(theirs, axis=1)
        ordered = np.sort(features, axis=0)
        varied = ordered[:, (np.diff(ordered, axis=0) > 0).sum(axis=0) > 1]
        known = np.isfinite(varied).sum(axis=0)
        ours = np.take_along_axis(varied, np.outer(QUANTILES, known).astype(int), axis=0).T
        alike = int((np.abs(ours[:, None] - theirs).mean(axis=2) < margins).any(axis=1).sum())
        return len(features) >= 20 and alike >= max(2, 0.6 * len(ours))

    def _by_whole_rows(self, table: Array) -> long_tables.LongMatch | None:
        if not self._is_long or table.shape[1] == 1:
            return None
        layouts = (k for origin, k in self._layouts.get(table.shape[1], []) if origin is self.data_set)
        known = (rows.positions for rows in self._expected if len(rows) == len(table))
        return long_tables.long_match(table, self.data_set, layouts, known)

    def _by_layout(self, table: Array) -> Match | None:
        """Folds and batches have the columns of a table already traced, and may be too small to search."""
        layouts = self._layouts.get(table.shape[1], [])
        if any(origin is not self.data_set for origin, _ in layouts):
            self._add_pending()
        for origin, sources in sorted(layouts, key=lambda layout: -len(layout[1])):
            if origin.codes(sources[0], table[:4]).min() < 0:
                continue
            match = Match.of(table, origin, sources)
            if match.coverage == 1 and (2 * len(sources) > table.shape[1] or match.significant):
                match = match.extended()
                if 2 * len(match.sources) > table.shape[1] or not self._holders(table):
                    return match
        return None

    def _by_search(self, table: Array, content: Hashable) -> Match | None:
        hashes = row_hashes(table).tolist()
        if self._foreign.issuperset(hashes):
            return None
        # Until the notebook derives a column, a search fails for every student or for none.
        is_common = not (self._derived or self._pending) and self._failed_searches < MAX_FAILED_SEARCHES
        best = None
        for match in () if is_common and content in self._shared else self._attempts(table):
            if best is None or quality(match) > quality(best):
                best = match
            if best.coverage == 1 and 2 * len(best.sources) > table.shape[1]:
                break
        if best is None:
            self._foreign.update(hashes if len(table) >= 20 else ())
            self._failed_searches += 1
            if is_common:
                self._share(content, None)
        return best

    def _in_place(self, table: Array) -> Match | None:
        """The whole data set in its own order, recoded beyond recognition but for a label or a category."""
        data_set = self.data_set
        if len(table) != len(data_set.rows) or len(table) < MIN_ROWS_IN_PLACE:
            return None
        ours = [Column(table[:, at]) for at in {0, table.shape[1] // 2, table.shape[1] - 1}]
        theirs = [data_set.column(at) for at in range(data_set.data_width)]
        if not any(_recodes(mine, other) for mine in ours for other in theirs):
            return None
        origin = self._derived[object()] = data_set.derived(table.shape[1])
        origin.add(table, every_row(len(table)))
        self._foreign.clear()
        return Match.of(table, origin, tuple(ColumnSource(*pair) for pair in enumerate(origin.own_columns)))

    def _attempts(self, table: Array) -> Iterator[Match]:
        columns = [Column(values) for values in table.T]
        for origin in (self.data_set, *self._holders(table)):
            choices = origin.own_columns or range(origin.data_width)
            if table.shape[1] - len(choices) in (-1, 0, 1):
                in_order = tuple(
                    ColumnSource(*pair) for pair in zip(range(table.shape[1]), choices, strict=False)
                )
                match = Match.of(table, origin, in_order)
                if match.coverage == 1 and (
                    match.significant or (len(in_order) > 1 and match.rows.distinctive)
                ):
                    yield match.extended()
            copied = column_sources.copied(table, columns, origin)
            if found := best_match(table, origin, copied) or partial_match(table, origin, copied):
                yield found
        if self._failed_searches < MAX_FAILED_SEARCHES:
            for origin in (self.data_set, *list(self._derived.values())[-2:]):
                if len(origin.rows) and (
                    found := best_match(table, origin, column_sources.rescaled(columns, origin))
                ):
                    yield found

    def _holders(self, table: Array) -> list[Origin]:
        """The derived origins in which most of the table's values occur."""
        self._add_pending()
        probes = np.unique(column_sources.sample_rows(table, 8))
        hits = {origin: origin.share_of(probes) for origin in reversed(self._derived.values())}
        return sorted(filter(hits.__getitem__, hits), key=lambda origin: -hits[origin])[:MAX_ORIGINS]

    def _add_pending(self) -> None:
        for name, matrix, rows in self._pending:
            if name not in self._derived:
                self._derived[name] = self.data_set.derived(matrix.shape[1])
            self._derived[name].add(matrix, rows)
        self._pending.clear()

    def _remember(self, width: int, origin: Origin, sources: tuple[ColumnSource, ...]) -> None:
        layouts = self._layouts.setdefault(width, [])
        if sources and (origin, sources) not in layouts:
            self._layouts[width] = [(origin, sources), *layouts][:MAX_LAYOUTS]


def _recodes(ours: Column, theirs: Column) -> bool:
    """Whether, row by row, the few values of theirs decide ours."""
    if len(ours.distinct) < 2 or not 2 <= len(theirs.distinct) <= len(theirs.values) // 10:
        return False
    common = np.bincount(ours.codes).max() <= len(ours.codes) - 10
    return bool(common) and len(np.unique(combine([ours.codes, theirs.codes]))) == len(
        np.unique(theirs.codes)
    )
