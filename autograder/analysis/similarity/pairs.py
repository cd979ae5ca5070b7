"""Ranks the pairs of submissions that share enough to be worth a person's look, and lays out their text."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from autograder.analysis.similarity.overlap import Overlap, most_holders
from autograder.analysis.similarity.tokens import Passage, tokens_of
from autograder.model.evidence import Array

Mark = Literal["shared", "usual", "own"]
_LINE = re.compile(r".+")
_CLOSING = set(",:;)]}")
"""They are no tokens, and take the mark of the one before."""


class _Thresholds(NamedTuple):
    ngram: int
    tokens: int
    strength: float
    """Weight times share: much of a short piece of work, or a long stretch of a long one."""


_THRESHOLDS = (_Thresholds(ngram=10, tokens=100, strength=150), _Thresholds(ngram=6, tokens=30, strength=35))
"""For code and for prose. A pair is listed when either kind reaches both its tokens and its strength."""


class Amount(NamedTuple):
    tokens: int
    share: float


class SimilarPair(NamedTuple):
    first: int
    second: int
    code: Amount
    prose: Amount


class Excerpt(NamedTuple):
    label: str
    is_code: bool
    pieces: list[tuple[Mark, str]]
    """Together they are the passage's whole text."""


class Row(NamedTuple):
    """Passages of the two submissions that match each other."""

    first: list[Excerpt]
    second: list[Excerpt]


class _Places(NamedTuple):
    """Where the tokens of one kind stand in one submission."""

    passage: Array
    start: Array
    end: Array


class Comparison:
    def __init__(self, submissions: Sequence[Sequence[Passage]], handout: Sequence[Passage]) -> None:
        released = {passage.text for passage in handout}
        holders = Counter(line for own in submissions for line in _lines_of(own))
        lines = _lines_of(handout) | {
            line for line, n in holders.items() if n > most_holders(len(submissions))
        }
        # Code is read even where it is the handout's, for the names that it imports.
        self._passages = [[p for p in own if p.is_code or p.text not in released] for own in submissions]
        values: tuple[list[list[str]], ...] = ([], [])
        self._places: tuple[list[_Places], ...] = ([], [])
        for passages in self._passages:
            for kind, tokens in enumerate(tokens_of(passages)):
                values[kind].append([token.value for token in tokens])
                places = np.array([token[1:] for token in tokens], dtype=np.int32).reshape(-1, 3)
                self._places[kind].append(_Places(*places.T))
        self._overlaps = [
            Overlap(
                values[kind],
                [_on_lines(lines, *own) for own in zip(self._passages, self._places[kind], strict=True)],
                [token.value for token in tokens],
                _THRESHOLDS[kind].ngram,
            )
            for kind, tokens in enumerate(tokens_of(handout))
        ]

    def matches(self) -> list[SimilarPair]:
        """Those that share the most come first."""
        kinds = [overlap.shared() for overlap in self._overlaps]
        strengths = [
            (shared.tokens >= least.tokens) * shared.weight * shared.share / least.strength
            for shared, least in zip(kinds, _THRESHOLDS, strict=True)
        ]
        listed, rank = np.triu(np.max(strengths, axis=0) >= 1, 1), np.sum(strengths, axis=0)
        pairs = sorted(map(tuple, np.argwhere(listed).tolist()), key=lambda pair: -rank[pair])
        return [
            SimilarPair(pair[0], pair[1], *(Amount(int(s.tokens[pair]), float(s.share[pair])) for s in kinds))
            for pair in pairs
        ]

    def side_by_side(self, first: int, second: int) -> list[Row]:
        """The passages with something shared, each beside the one that it shares most with."""
        left, right = self._excerpts(first, second), self._excerpts(second, first)
        meetings = Counter[tuple[int, int]]()
        for overlap, places in zip(self._overlaps, self._places, strict=True):
            own, theirs = overlap.meetings(first, second)
            meetings.update(zip(places[first].passage[own], places[second].passage[theirs], strict=True))
        row_of_left: dict[int, int] = {}
        row_of_right: dict[int, int] = {}
        for (one, other), _ in meetings.most_common():
            if one in left and other in right:
                row = row_of_left.setdefault(one, row_of_right.get(other, one))
                row_of_right.setdefault(other, row)
        rows: dict[int, Row] = {}
        for passage, excerpt in left.items():
            rows.setdefault(row_of_left.get(passage, passage), Row([], [])).first.append(excerpt)
        for passage, excerpt in right.items():
            rows.setdefault(row_of_right.get(passage, -1), Row([], [])).second.append(excerpt)
        return list(rows.values())

    def _excerpts(self, text: int, other: int) -> dict[int, Excerpt]:
        spans: list[tuple[int, int, int, Mark]] = []
        for overlap, places in zip(self._overlaps, self._places, strict=True):
            marks = np.select([overlap.matched(text, other), overlap.usual[text]], ["shared", "usual"], "own")
            spans += zip(*(column.tolist() for column in (*places[text], marks)), strict=True)
        found = {}
        for place, group in groupby(sorted(spans), key=lambda span: span[0]):
            passage, own = self._passages[text][place], [span[1:] for span in group]
            if any(mark == "shared" for _, _, mark in own):
                found[place] = Excerpt(passage.label, passage.is_code, list(_pieces(passage.text, own)))
        return found


def _pieces(text: str, spans: list[tuple[int, int, Mark]]) -> Iterator[tuple[Mark, str]]:
    """Neighbouring tokens with one mark are joined, with what stands between them."""
    done = 0
    for mark, group in groupby(spans, key=lambda span: span[2]):
        run = list(group)
        if mark != "own":
            yield "own", text[done : run[0][0]]
            done = run[-1][1]
            while text[done : done + 1] in _CLOSING:
                done += 1
            yield mark, text[run[0][0] : done]
    yield "own", text[done:]


def _on_lines(lines: set[str], passages: Sequence[Passage], places: _Places) -> Array:
    """Which tokens start on one of these lines. N-grams miss a short line between a student's own."""
    found = np.zeros(len(places.passage), dtype=bool)
    order = list(zip(places.passage.tolist(), places.start.tolist(), strict=True))
    for place, passage in enumerate(passages):
        for line in _LINE.finditer(passage.text):
            if _squeezed(line[0]) in lines:
                first, last = (bisect_right(order, (place, edge - 1)) for edge in line.span())
                found[first:last] = True
    return found


def _lines_of(passages: Sequence[Passage]) -> set[str]:
    return {_squeezed(line) for passage in passages for line in passage.text.splitlines()}


def _squeezed(line: str) -> str:
    return "".join(line.split()).replace("'", '"')
