"""The ways in which the probe changes the test rows. Each new value or word is one that its column holds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from autograder.analysis.probe.rewording import reworded
from autograder.analysis.probe.table import SplitTable
from autograder.model.evidence import Array

TAIL = 0.2
COPIES = 12
"""Of one watched row: enough to outvote its other neighbours."""

Relabel = Callable[[Array], Array]
"""For each of these rows, the row whose label it takes."""


@dataclass(frozen=True, eq=False)
class Change:
    rows: Array
    """The positions of the rows that change."""
    sources: Array
    """For each of them and each column, the row whose value it takes."""
    before: Array
    after: Array
    """The prediction at each place `before` among the test rows must come back at the place `after`."""
    altered: Array
    """The places among the test rows whose features change."""
    accuses: bool = True
    """False where sound work, too, could move."""
    texts: dict[int, list[str]] = field(default_factory=dict)
    """By column, the new text of each of `rows`."""

    def applied_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        changed = frame.copy()
        for at in np.flatnonzero((self.sources != self.rows[:, None]).any(axis=0)):
            taken = np.arange(len(frame))
            taken[self.rows] = self.sources[:, at]
            changed.isetitem(at, frame.iloc[taken, at].array)
        for column, texts in self.texts.items():
            changed.iloc[self.rows, column] = texts
        return changed


class Changes:
    """Each method gives the same change each time, or None where there is nothing to change or to watch."""

    def __init__(self, table: SplitTable) -> None:
        self._table, self._codes = table, table.codes
        self._measured = [at for at in table.features if at in table.measured]
        self._ranked = cache(self._training_rows_by)

    def features_and_labels(self) -> Change | None:
        """Extreme features for half of the rows, which shift any statistic, and labels that fit nothing."""
        return self._change(0, self._extreme(self._table.features), self._random_labels)

    def like_training_rows(self) -> Change | None:
        """The other half become near copies of training rows, which favour another choice of model."""
        random = np.random.default_rng(1)
        models = random.choice(self._table.training, len(self._table.test))
        sources = {at: self._next_up(models, at) for at in self._measured}
        sources |= {at: models for at in (*self._table.features, self._table.target) if at not in sources}
        return self._change(1, sources)

    def like_watched_rows(self) -> Change | None:
        """Half of the rows crowd round a few watched ones with a wrong label, so that even a class flips."""
        table, random = self._table, np.random.default_rng(6)
        altered, watched, _ = self._halves(0)
        labels = self._codes[:, table.target]
        candidates = random.permutation(table.test[watched & (table.test >= 0)])
        # The classes that appear first, which any later row may take.
        first = np.sort(np.unique(labels, return_index=True)[1])
        first = first[labels[first] >= 0]
        if not (altered.any() and len(candidates) and len(first) > 1):
            return None
        rank_in_class = pd.Series(candidates).groupby(labels[candidates]).cumcount().to_numpy()
        chosen = candidates[np.argsort(rank_in_class, kind="stable")][: max(1, altered.sum() // COPIES)]
        models = chosen[np.cumsum(altered) % len(chosen)]
        sources = {at: self._nearby(models, at, random) for at in self._measured}
        sources |= {at: models for at in table.features if at not in sources}
        sources[table.target] = np.where(labels[models] == labels[first[0]], first[1], first[0])
        return self._change(0, sources)

    def features(self) -> Change | None:
        """For a split that rests on labels or categories."""
        return self._change(0, self._extreme(self._measured or self._table.features))

    def features_slightly(self) -> Change | None:
        """For a notebook that drops outliers, by limits that a larger change would move."""
        sources = {at: self._next_up(self._table.test, at) for at in self._measured}
        return self._change(0, sources, words=1)

    def labels(self) -> Change | None:
        """The test rows exchange labels, which keeps every count and quantile."""
        return self._change(0, {}, self._shuffled_labels, words=0)

    def places(self) -> Change | None:
        """Test rows exchange all but their labels, so that each meets another label and no label moves."""
        table = self._table
        if table.order is not None or not table.holds_labels:
            return None
        kept = list(table.declared)
        before = np.flatnonzero(table.changeable)
        first = self._first_rows()
        before = before[[row not in first for row in table.test[before].tolist()]]
        if len(before) < 2:
            return None
        after = before.copy()
        alike = np.unique(self._codes[table.test[before]][:, kept], axis=0, return_inverse=True)[1]
        random = np.random.default_rng(2)
        for members in pd.Series(alike.ravel()).groupby(alike.ravel()).indices.values():
            after[members] = random.permutation(before[members])
        labels = self._codes[table.test, table.target]
        if (labels[before] == labels[after]).all():
            return None
        sources = np.repeat(table.test[before][:, None], self._codes.shape[1], axis=1)
        sources[:, table.target] = table.test[after]
        # Predictions that are drawn at random depend on their place.
        return Change(table.test[after], sources, before, after, before[:0], accuses=False)

    def _change(
        self, half: int, features: dict[int, Array], labels: Relabel | None = None, words: int | None = None
    ) -> Change | None:
        """`words` is how many of each text's words change, if not all."""
        table = self._table
        altered, watched, relabelled = self._halves(half)
        if not table.holds_labels:
            relabelled = altered
        elif words == 0 and table.order is None:
            watched = np.ones_like(watched)
        sources = np.repeat(table.test[:, None], self._codes.shape[1], axis=1)
        for at, rows in features.items():
            sources[altered, at] = rows[altered]
        if labels:
            sources[relabelled, table.target] = labels(table.test[relabelled])
        if table.in_class_folders:
            sources[:, table.target] = table.test
        self._keep_gaps_and_categories(sources)
        self._make_no_repeats(sources)
        columns = np.arange(self._codes.shape[1])
        differs = (self._codes[sources, columns] != self._codes[table.test]) & table.changeable[:, None]
        texts = {
            at: reworded(table.frame.iloc[:, at], table.training, table.test, altered, words)
            for at in (table.texts if words != 0 else ())
        }
        for at, column in texts.items():
            differs[:, at] = column.ne(table.frame.iloc[table.test, at].array) & column.notna()
        changed, places = differs.any(axis=1), np.flatnonzero(watched)
        if not (changed.any() and len(places)):
            return None
        moved = np.flatnonzero(differs[:, [*table.features, *texts]].any(axis=1))
        new_texts = {at: column[changed].tolist() for at, column in texts.items()}
        rows, accuses = table.test[changed], not table.may_be_ordered
        return Change(rows, sources[changed], places, places, moved, accuses, new_texts)

    def _halves(self, half: int) -> tuple[Array, Array, Array]:
        """The test rows whose features change, those that are watched, and those whose labels change."""
        table, known = self._table, self._table.test >= 0
        if table.order is not None:
            times = table.order[table.test]
            last = np.sort(times[known])[(known.sum() - 1) // (4 if half else 2)]
            later = known & (times > last)
            # No watched row follows the last one, so its label can change too.
            alone = (times == last) & ((table.order == last).sum() == 1)
            return later & table.changeable, known & ~later, (later | alone) & table.changeable
        # Features may rightly be scaled within a group, so a group changes as one.
        units = table.test if table.groups is None else table.groups[table.test]
        shuffled = np.random.default_rng(0).permutation(np.unique(units[table.changeable]))
        chosen = np.isin(units, shuffled[half::2]) & known
        return chosen & table.changeable, ~chosen & (known | (table.groups is None)), table.changeable

    def _extreme(self, columns: list[int]) -> dict[int, Array]:
        random, sources = np.random.default_rng(3), {}
        for at in columns:
            rows = self._ranked(at)
            if at in self._table.measured and len(rows):
                rows = (rows if random.random() < 0.5 else rows[::-1])[: max(2, int(TAIL * len(rows)))]
            sources[at] = random.choice(rows, len(self._table.test)) if len(rows) else self._table.test
        return sources

    def _next_up(self, rows: Array, column: int) -> Array:
        """For each row, the training row with the next larger value."""
        ranked = self._ranked(column)
        if not len(ranked):
            return rows
        found = np.searchsorted(self._codes[ranked, column], self._codes[rows, column], side="right")
        return np.where(found < len(ranked), ranked[np.minimum(found, len(ranked) - 1)], rows)

    def _nearby(self, rows: Array, column: int, random: np.random.Generator) -> Array:
        """For each row, a training row with one of the few nearest values."""
        ranked = self._ranked(column)
        if not len(ranked):
            return rows
        values, first = np.unique(self._codes[ranked, column], return_index=True)
        found = np.searchsorted(values, self._codes[rows, column]) + random.integers(-2, 3, len(rows))
        return np.asarray(ranked[first[found.clip(0, len(first) - 1)]])

    def _training_rows_by(self, column: int) -> Array:
        rows = self._table.training[self._codes[self._table.training, column] >= 0]
        return np.asarray(rows[np.argsort(self._codes[rows, column], kind="stable")])

    def _random_labels(self, rows: Array) -> Array:
        """Each gets another label than its own where it can, even if one class is rare."""
        target, ranked = self._table.target, self._ranked(self._table.target)
        if target not in self._table.measured:
            latest = np.sort(ranked)[::-1]
            ranked = latest[np.unique(self._codes[latest, target], return_index=True)[1]]
        if not len(ranked):
            return rows
        drawn = np.random.default_rng(4).integers(len(ranked), size=len(rows))
        same = self._codes[ranked[drawn], target] == self._codes[rows, target]
        return np.asarray(ranked[(drawn + same) % len(ranked)])

    def _shuffled_labels(self, rows: Array) -> Array:
        first = self._first_rows([self._table.target])
        free = np.array([row not in first for row in rows.tolist()], bool)
        free &= self._codes[rows, self._table.target] >= 0
        shuffled = rows.copy()
        shuffled[free] = np.random.default_rng(5).permutation(rows[free])
        return shuffled

    def _first_rows(self, columns: list[int] | None = None) -> set[int]:
        """The rows up to the last that brings in a common category."""
        last = -1
        for at in set(self._table.features if columns is None else columns) - self._table.measured:
            _, first, counts = np.unique(self._codes[:, at], return_index=True, return_counts=True)
            if len(first) <= len(self._codes) // 10:
                last = max(last, int(first[counts > 1].max(initial=-1)))
        return set(range(last + 1))

    def _keep_gaps_and_categories(self, sources: Array) -> None:
        """An encoder may be fitted on all rows, so the categories stay, and appear in the same order."""
        rows = self._table.test
        for at in np.flatnonzero((sources != rows[:, None]).any(axis=0)):
            codes = self._codes[:, at]
            old, new = codes[rows], codes[sources[:, at]]
            allowed = (old >= 0) & (new >= 0)
            if at not in self._table.measured:
                values, first = np.unique(codes, return_index=True)
                allowed &= (first[np.searchsorted(values, old)] < rows) & (
                    first[np.searchsorted(values, new)] < rows
                )
                allowed &= np.isin(old, codes[self._table.training])
            sources[~allowed, at] = rows[~allowed]

    def _make_no_repeats(self, sources: Array) -> None:
        """A notebook may drop the training rows that equal a test row."""
        rows, features = self._table.test, self._table.features
        if not features:
            return
        key = self._table.key or features
        new = self._codes[sources[:, key], key]
        repeats = pd.DataFrame(np.vstack([self._codes[:, key], new])).duplicated().to_numpy()
        sources[np.ix_(repeats[-len(rows) :], features)] = rows[repeats[-len(rows) :], None]
