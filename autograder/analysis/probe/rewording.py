"""Gives texts other words of the same lengths, so that a filter by length keeps the same rows."""

import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from autograder.model.evidence import Array

WORD = re.compile(r"[^\W\d_]{4,}")
"""Shorter ones stay, since a text of stop words alone may be dropped."""
CHOICES = 30


def reworded(column: pd.Series, training: Array, test: Array, altered: Array, words: int | None) -> pd.Series:
    """The texts of `test`. In the `altered` ones, that many `words` or all become rare ones of `training`."""
    texts = [text if isinstance(text, str) else "" for text in column]
    counts = Counter(word for row in training for word in WORD.findall(texts[row].lower()))
    rare: dict[int, list[str]] = defaultdict(list)
    for word in sorted(counts, key=lambda word: (counts[word], word)):
        rare[len(word)].append(word)
    random, taken = np.random.default_rng(7), {_letters(text) for text in texts}

    def other(found: re.Match[str]) -> str:
        choices = rare[len(found[0])][:CHOICES] or [found[0]]
        return choices[random.integers(len(choices))]

    result = column.iloc[test].reset_index(drop=True)
    repeats = Counter(map(_letters, texts))
    for place in np.flatnonzero(altered):
        old = texts[test[place]]
        new = WORD.sub(other, old, count=words or 0)
        # A notebook may drop texts that are equal once they are cleaned.
        if repeats[_letters(old)] == 1 and _letters(new) not in taken:
            taken.add(_letters(new))
            result.iloc[place] = new
    return result


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
