"""Matches a table's rows to an origin's, and decides whether the match could be chance."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autograder.analysis.tracing import column_sources
from autograder.analysis.tracing.origins import ColumnSource, Index, Origin, combine
from autograder.analysis.tracing.rows import Rows
from autograder.model.evidence import Array

MAX_ANCHORS = 4
MAX_TRIALS = 60
ALIGNED_ROWS = 400
SURPRISE = 14.0
"""In nats: chance gives such a match about once in a million tables."""


@dataclass(frozen=True, eq=False)
class Match:
    table: Array
    origin: Origin
    sources: tuple[ColumnSource, ...]
    codes: list[Array]

    @classmethod
    def of(cls, table: Array, origin: Origin, sources: tuple[ColumnSource, ...]) -> "Match":
        return cls(table, origin, sources, [origin.codes(source, table) for source in sources])

    @cached_property
    def index(self) -> Index:
        return self.origin.index(self.sources)

    @cached_property
    def found(self) -> Array:
        return self.index.find(combine(self.codes))

    @cached_property
    def coverage(self) -> float:
        return float((self.found >= 0).mean())

    @cached_property
    def rows(self) -> Rows:
        distinctive = len(self.sources) > 1 and self.index.resolution > 0.5
        return Rows(self.index.classes, self.index.held(self.found), distinctive)

    @property
    def unmatched(self) -> list[int]:
        matched = {source.column for source in self.sources}
        return [column for column in range(self.table.shape[1]) if column not in matched]

    def plus(self, source: ColumnSource) -> "Match":
        """With one more source, unless that loses rows, as a shuffled column would."""
        if source.column not in self.unmatched:
            return self
        codes = self.origin.codes(source, self.table)
        # Where some rows are synthetic, a few of them match the first columns by chance.
        needed = 1 if self.coverage == 1 else max(0.6 * self.coverage, column_sources.MIN_SHARE)
        if (codes >= 0).mean() < needed:
            return self
        larger = Match(self.table, self.origin, (*self.sources, source), [*self.codes, codes])
        return larger if larger.coverage >= needed else self

    def extended(self) -> "Match":
        """Use the rows that are already certain to recognise the remaining columns."""
        if not self.unmatched:
            return self
        known = np.flatnonzero(self.found >= 0)
        certain = known[self.index.repeats[self.found[known]] == 1]
        paired = column_sources.sample_rows(certain if len(certain) >= 6 else known, ALIGNED_ROWS)
        theirs = self.origin.sample(self.index.first[self.found[paired]])
        match = self
        for source in column_sources.aligned(self.table[paired], theirs, self.unmatched):
            match = match.plus(source)
        return match

    @cached_property
    def significant(self) -> bool:
        if self.coverage == 1 and self._surprise_of_values() >= SURPRISE * (
            2 if len(self.sources) == 1 else 1
        ):
            return True
        return len(self.sources) > 1 and (self._surprise_of_rows() >= SURPRISE or self._counts_agree())

    def _counts_agree(self) -> bool:
        """Columns of a few values prove nothing row by row, but other data would not have the same counts."""
        rows = self.rows
        large = 2 * len(rows) >= len(rows.classes) and np.count_nonzero(rows.counts) >= 8
        return bool(self.coverage == 1 and not self.unmatched and large and not rows.resampled)

    def _surprise_of_values(self) -> float:
        """That so many values occur in the origin's columns at all."""
        total = 0.0
        for source, codes in zip(self.sources, self.codes, strict=True):
            if (chance := self.origin.column(source.origin).chance) < 0.9:
                distinct = len(np.unique(codes)) - (2 if source.exact else 4)
                total += max(distinct, 0) * -math.log(chance) * (distinct >= 30 or chance < 0.5)
        return total

    def _surprise_of_rows(self) -> float:
        """That the values occur together, set against the same columns shuffled apart."""
        shuffle = np.random.default_rng(0).permutation
        chance = max(0.01, float((self.index.find(combine([shuffle(c) for c in self.codes])) >= 0).mean()))
        share = min(self.coverage, 0.999)
        if share < 1.1 * chance or (self.coverage < 1 and share < 3 * chance):
            return 0
        divergence = share * math.log(share / chance) + (1 - share) * math.log((1 - share) / (1 - chance))
        return len(np.unique(combine(self.codes))) * divergence


def best_match(table: Array, origin: Origin, sources: list[ColumnSource]) -> Match | None:
    """Grow a match from each of a few anchors, since any one column may have been shuffled or altered."""
    matches: list[Match] = []
    for anchor in sources:
        if len(matches) == MAX_ANCHORS or any(
            not match.unmatched and match.coverage == 1 for match in matches
        ):
            break
        if any(anchor in match.sources for match in matches):
            continue
        match = Match.of(table, origin, (anchor,))
        if match.coverage >= column_sources.MIN_SHARE:
            for source in sources[:MAX_TRIALS]:
                match = match.plus(source)
            matches.append(match.extended())
    return max((match for match in matches if match.significant), key=quality, default=None)


def partial_match(table: Array, origin: Origin, sources: list[ColumnSource]) -> Match | None:
    """Synthetic rows, as from SMOTE, match in columns of few values, so start from those of many."""
    finest = sorted(sources, key=lambda source: -len(origin.column(source.origin).distinct))
    return best_match(table, origin, finest) if finest[:1] != sources[:1] else None


def quality(match: Match) -> tuple[bool, int, float]:
    return match.coverage == 1, len(match.sources), match.coverage
