"""Traces texts that were cleaned, by the words that they have left."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from autograder.analysis.tracing.rows import Rows, connect, every_row
from autograder.kernel.recorder.words import LETTERS, STEM, code, plain
from autograder.model.evidence import Array

NEARLY_ALL = 0.98
MOST = 0.7
MIN_ROWS = 20
"""A few sentences that a student makes up may happen to use only the words of one row."""
RAREST_WORDS = 12
MAX_CANDIDATES = 40
_NONE = np.empty(0, int)


class Texts:
    """The data set's free texts. A row that has several, as a title and a body, may be known by any."""

    def __init__(self, columns: Sequence[Sequence[Any]]) -> None:
        self._columns, self._size = columns, len(columns[0])
        self._scored: dict[bytes, tuple[Array, Array]] = {}

    def trace(self, words: Array) -> Rows | None:
        """`words` is the recorder's description of a table's texts."""
        found = [self._by_letters.get(letters, _NONE) for letters in words[:, 0].astype(int).tolist()]
        exact = _share(found) >= NEARLY_ALL
        if not exact:
            if len(words) < MIN_ROWS:
                return None
            scored = [self._candidates(row[1:]) for row in words]
            whole = [rows for rows, _ in scored]
            # Where words were only removed, a text's row has them all. Stemming changes a few.
            told = sum(len(near) > 0 for _, near in scored)
            only_removed = sum(len(rows) > 0 for rows in whole) >= NEARLY_ALL * told
            found = [rows if only_removed and len(rows) else near for rows, near in scored]
            found = [rows if len(rows) <= MAX_CANDIDATES else _NONE for rows in found]
            # In the data set's own order, even a text with no word left is known.
            in_place = sum(at in rows for at, rows in enumerate(found))
            if len(found) == self._size and in_place >= max(NEARLY_ALL * _share(found), 0.3) * len(found):
                return every_row(self._size)
        if _share(found) < MOST:
            return None
        keys = np.repeat(np.arange(len(found)), [len(rows) for rows in found])
        classes = connect(keys, np.concatenate(found), self._size)
        held = np.array([classes[rows[0]] if len(rows) else -1 for rows in found])
        return Rows(classes, held, distinctive=exact and 2 * len(np.unique(classes)) > self._size)

    def _candidates(self, words: Array) -> tuple[Array, Array]:
        """The rows that have all of its rarest words, and those that have about as many as any row."""
        if (key := words.tobytes()) not in self._scored:
            stems = words[words > 0].astype(int).tolist()
            known = sorted((self._by_stem[stem] for stem in stems if stem in self._by_stem), key=len)
            if not known or 2 * len(known) < len(stems):
                return _NONE, _NONE
            known = known[:RAREST_WORDS]
            counts = np.bincount(np.concatenate(known))
            best = counts.max()
            near = np.flatnonzero(counts >= max(best - 1, 1)) if best >= MOST * len(known) else _NONE
            self._scored[key] = near[counts[near] == len(known)], near
        return self._scored[key]

    @cached_property
    def _by_letters(self) -> dict[int, Array]:
        found = defaultdict[int, list[int]](list)
        for row, texts in enumerate(zip(*self._columns, strict=True)):
            letters = ["".join(LETTERS.findall(plain(text))) for text in texts]
            for key in {*letters, "".join(letters)}:
                found[code(key)].append(row)
        return {key: np.array(rows) for key, rows in found.items()}

    @cached_property
    def _by_stem(self) -> dict[int, Array]:
        found = defaultdict[str, list[int]](list)
        for row, texts in enumerate(zip(*self._columns, strict=True)):
            text = " ".join(map(plain, texts))
            # Punctuation may be deleted, or turned into a space.
            words = {*LETTERS.findall(text), *LETTERS.findall(re.sub(r"[^\w\s]|[\d_]", "", text))}
            for stem in {word[:length] for word in words for length in range(2, STEM + 1)}:
                found[stem].append(row)
        merged = defaultdict[int, list[int]](list)
        for stem, rows in found.items():
            merged[code(stem)] += rows
        return {key: np.unique(rows) for key, rows in merged.items()}


def _share(found: list[Array]) -> float:
    return sum(len(rows) > 0 for rows in found) / len(found)
