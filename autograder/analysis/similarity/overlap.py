"""How much of one kind of token, code or prose, each submission shares with each other.

Two submissions share a token when both have the same n-gram around it. A token is distinctive when none of
its n-grams is in the handout or in much of the class, and only distinctive tokens count.
"""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from autograder.model.evidence import Array


class Shared(NamedTuple):
    """Each is a symmetric matrix, with a row and a column for each submission."""

    tokens: Array
    share: Array
    """Of the distinctive tokens of whichever of the two it is the larger share of."""
    weight: Array
    """The sum of the tokens' inverse document frequencies. In a small class, chance explains more."""


def most_holders(submissions: int) -> int:
    """What more submissions than this have is usual in the class. It is 5 of 30, and 22 of 500."""
    return min(max(2, isqrt(submissions)), submissions - 1)


class Overlap:
    def __init__(
        self, texts: Sequence[Sequence[str]], given: Sequence[Array], handout: Sequence[str], length: int
    ) -> None:
        """`given` marks the tokens of each text that are known to be usual. `length` is the n."""
        self._length, self._sizes = length, list(map(len, texts))
        # The placeholder keeps the vocabulary from being empty.
        ngrams = [*(self._hashes(text) for text in texts), [0, *self._hashes(handout)]]
        vectoriser = CountVectorizer(analyzer=iter, binary=True, dtype=np.int32)
        holds = vectoriser.fit_transform(ngrams)
        self._ngrams = [np.array([vectoriser.vocabulary_[n] for n in own], dtype=int) for own in ngrams[:-1]]

        holders = np.asarray(holds[:-1].sum(axis=0), dtype=float).ravel()
        holders[holds[-1].indices] = np.inf
        limit = most_holders(len(texts))
        self._rare = holds[:-1].multiply(holders <= limit).T.tocsr()
        self._rare.eliminate_zeros()
        self._holders = [self._by_token(text, holders[own]) for text, own in enumerate(self._ngrams)]
        self.usual = [(count > limit) | known for count, known in zip(self._holders, given, strict=True)]
        """For each text, which of its tokens are not distinctive."""

    def shared(self) -> Shared:
        tokens, share, weight = np.zeros((3, len(self._sizes), len(self._sizes)), dtype=np.float32)
        for text, ngrams in enumerate(self._ngrams):
            # A few lines that a student pasted into every task count once.
            repeats = np.ones(len(ngrams))
            repeats[np.unique(ngrams, return_index=True)[1]] = 0
            counted = np.flatnonzero(~self.usual[text] & (self._by_token(text, repeats) == 0))
            if len(ngrams) and len(counted):
                around = sparse.diags_array(
                    [1.0] * self._length,
                    offsets=range(0, -self._length, -1),
                    shape=(self._sizes[text], len(ngrams)),
                    format="csr",
                )
                also_in = (around[counted] @ self._rare[ngrams] > 0).T.astype(float)
                tokens[text] = also_in @ np.ones(len(counted))
                share[text] = tokens[text] / len(counted)
                weight[text] = also_in @ np.log(len(self._sizes) / self._holders[text][counted])
        return Shared(np.minimum(tokens, tokens.T), np.maximum(share, share.T), np.minimum(weight, weight.T))

    def matched(self, text: int, other: int) -> Array:
        """Which of the text's tokens are distinctive, and are in the other too."""
        in_both = np.isin(self._ngrams[text], self._ngrams[other])
        found: Array = (self._by_token(text, in_both) > 0) & ~self.usual[text]
        return found

    def meetings(self, text: int, other: int) -> tuple[Array, Array]:
        """Where the rare n-grams of both stand: the places of their middle tokens, in each of the two."""
        both, own, theirs = np.intersect1d(self._ngrams[text], self._ngrams[other], return_indices=True)
        rare = np.diff(self._rare[both].indptr) > 0
        return own[rare] + self._length // 2, theirs[rare] + self._length // 2

    def _hashes(self, text: Sequence[str]) -> list[int]:
        return list(map(hash, zip(*(text[start:] for start in range(self._length)), strict=False)))

    def _by_token(self, text: int, by_ngram: Array) -> Array:
        """For each token, the largest value among the n-grams that it is part of."""
        if not len(by_ngram):
            return np.zeros(self._sizes[text])
        padded = np.pad(by_ngram, self._length - 1)
        largest: Array = np.lib.stride_tricks.sliding_window_view(padded, self._length).max(axis=1)
        return largest
