"""Finds many rows at once among many others, by their hashes."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

LONG = 20_000
"""From this many rows on, a Python object for each costs too much time and memory."""


class RowIndex:
    def __init__(self, hashes: Hashes) -> None:
        self.hashes = hashes

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.intp], Hashes]:
        order = np.argsort(self.hashes)
        return order, self.hashes[order]

    def find(self, hashes: Hashes) -> NDArray[np.intp]:
        """The position of an equal row for each, or -1."""
        (order, known), asked = self._sorted, np.argsort(hashes)
        wanted = hashes[asked]  # a search in order stays within the processor's cache
        nearest = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
        found = np.empty(len(hashes), np.intp)
        found[asked] = np.where(known[nearest] == wanted, order[nearest], -1)
        return found

    def find_all(self, hashes: Hashes) -> NDArray[np.intp] | None:
        """None unless every row is there."""
        if not ((self.hashes == hashes[0]).any() and (self.hashes == hashes[-1]).any()):
            return None
        found = self.find(hashes)
        return found if found.min() >= 0 else None
