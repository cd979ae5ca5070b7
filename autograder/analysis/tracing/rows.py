"""Which rows of the data set a table holds, as far as its values can tell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autograder.model.evidence import Array

MIN_INDISTINCT_WITNESSES = 3


@dataclass(frozen=True, eq=False)
class Rows:
    """The data set's rows that look alike in a table's columns form a class, and each row held has one."""

    classes: Array
    """The class of each row of the data set."""
    held: Array
    """The class of each row of the table, or -1 for a row from elsewhere."""
    distinctive: bool = True
    """Whether the columns tell rows apart so well that one match cannot be chance."""

    def __len__(self) -> int:
        return len(self.held)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.classes)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.held[self.held >= 0], minlength=len(self.sizes))

    @cached_property
    def possible(self) -> Array:
        """For each row of the data set, whether the table may hold it."""
        return np.asarray(self.counts[self.classes] > 0)

    @cached_property
    def positions(self) -> Array:
        """A position in the data set for each row, or -1. Equal rows are dealt out in order."""
        held = np.maximum(self.held, 0)
        if self._tells_all_apart:
            members = np.empty(len(self.classes), int)
            members[self.classes] = np.arange(len(members))
            return np.where(self.held >= 0, members[held], -1)
        order = np.argsort(self.held, kind="stable")
        turn = np.empty(len(held), int)
        turn[order] = np.arange(len(held)) - np.searchsorted(self.held[order], self.held[order])
        first = np.cumsum(self.sizes) - self.sizes
        members = np.argsort(self.classes, kind="stable")
        return np.where(self.held >= 0, members[first[held] + turn % self.sizes[held]], -1)

    @cached_property
    def _tells_all_apart(self) -> bool:
        return bool((self.sizes == 1).all())

    @property
    def foreign(self) -> int:
        return int((self.held < 0).sum())

    @property
    def resampled(self) -> bool:
        """Whether it repeats rows more often than the data set does, as a bootstrap would."""
        return bool((self.counts > self.sizes).any())

    def take(self, positions: Array) -> "Rows":
        return Rows(self.classes, self.held[positions], self.distinctive)

    def may_be(self, other: "Rows") -> Array:
        """For each row, whether it may be a row of `other`."""
        return np.append(self._classes_with(other.possible), False)[self.held]

    def within(self, other: "Rows") -> bool:
        """Whether `other` can explain every row."""
        return bool(self.may_be(other).all())

    def same_as(self, other: "Rows") -> bool:
        """Whether these are the same rows, in any order."""
        return len(self) == len(other) and self.within(other) and other.within(self)

    def shared_with(self, other: "Rows") -> int:
        """How many rows the two must have in common. A row that the data set has twice is not shared."""
        return max(self._forced_into(other), other._forced_into(self))

    def beyond(self, allowed: "Rows", suspects: "Rows") -> int:
        """How many rows must be among `suspects`, because `allowed` cannot explain them."""
        suspect = self._classes_with(suspects.possible) & (self.counts > 0)
        if not suspect.any():
            return 0
        mine, theirs, together = self._crossed(allowed)
        room = np.bincount(mine, np.minimum(together, allowed.counts[theirs]), len(self.sizes))
        unexplained = np.clip(np.minimum(self.counts, self.sizes) - room, 0, None) * suspect
        witnesses = int((suspect & (room == 0)).sum())
        # A resample of allowed rows has surplus counts too, so counts accuse only where nothing is repeated.
        if self.resampled:
            unexplained *= room == 0
        if witnesses >= (1 if self.distinctive else MIN_INDISTINCT_WITNESSES):
            return int(unexplained.sum())
        return int(unexplained.sum()) if len(self) - self.foreign > len(allowed) else 0

    def least(self, values: Array) -> Array:
        """For each traced row, the least of the data set's `values` that it may have."""
        least = np.full(len(self.sizes), np.inf)
        np.minimum.at(least, self.classes, values)
        return np.asarray(least[self.held[self.held >= 0]])

    def most(self, values: Array) -> Array:
        return -self.least(-values)

    def _classes_with(self, marked: Array) -> Array:
        found = np.zeros(len(self.sizes), bool)
        found[self.classes[marked]] = True
        return found

    def _crossed(self, other: "Rows") -> tuple[Array, Array, Array]:
        """Each pair of one of our classes and one of theirs that meet, with the number of rows in both."""
        if other.classes is self.classes:
            every = np.arange(len(self.sizes))
            return every, every, self.sizes
        if self._tells_all_apart or other._tells_all_apart:
            return self.classes, other.classes, np.ones(len(self.classes), int)
        pairs, together = np.unique(self.classes * len(other.sizes) + other.classes, return_counts=True)
        return pairs // len(other.sizes), pairs % len(other.sizes), together

    def _forced_into(self, other: "Rows") -> int:
        mine, theirs, together = self._crossed(other)
        inside = together == other.sizes[theirs]
        taken = np.bincount(mine, np.minimum(other.counts, other.sizes)[theirs] * inside, len(self.sizes))
        return int(np.clip(np.minimum(self.counts, self.sizes) + taken - self.sizes, 0, None).sum())


def every_row(size: int) -> Rows:
    return Rows(np.arange(size), np.arange(size))


def joined(*parts: Rows) -> Rows:
    """The rows of several tables, one after another."""
    distinctive, classes = all(part.distinctive for part in parts), parts[0].classes
    if all(part.classes is classes for part in parts):
        return Rows(classes, np.concatenate([part.held for part in parts]), distinctive)
    size = len(classes)
    kept = [np.flatnonzero(part.possible) for part in parts]
    keys = np.concatenate(
        [part.classes[rows] + at * size for at, (part, rows) in enumerate(zip(parts, kept, strict=True))]
    )
    classes = connect(keys, np.concatenate(kept), size)
    positions = np.concatenate([part.positions for part in parts])
    return Rows(classes, np.where(positions >= 0, classes[positions], -1), distinctive)


def connect(keys: Array, rows: Array, size: int) -> Array:
    """Classes of the data set's rows, such that rows that share a key, even through others, share a class."""
    keys = np.unique(keys, return_inverse=True)[1]
    labels = np.arange(size)
    while True:
        lowest = np.full(len(keys), size)
        np.minimum.at(lowest, keys, labels[rows])
        if np.array_equal(lowest[keys], labels[rows]):
            return np.unique(labels, return_inverse=True)[1]
        np.minimum.at(labels, rows, lowest[keys])
        labels = labels[labels]
