"""Columns that were chosen by a selector, importance or correlation, and then picked out by name."""

import math
from functools import cache

import numpy as np

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit, FittedStep, Lineage
from autograder.analysis.tracing.rows import Rows, every_row
from autograder.model.events import SelectionEvent

BY_CORRELATION = "choosing features by correlation"
MIN_CHOICES = 500
"""With fewer possible choices, a student could name the same columns by chance."""


class Selections:
    def __init__(self, flow: Flow) -> None:
        self._data = flow.table
        self._selectors: list[tuple[frozenset[int | None], Fit]] = []
        self._rankings: list[tuple[list[int | None], Fit]] = []
        found = (
            (flow.by_id.get(e.fit), e.ranked, tuple(e.columns)) for e in flow.evidence.events(SelectionEvent)
        )
        for fit, ranked, columns in dict.fromkeys(found):
            if fit and ranked:
                self._rankings.append(([fit.sources.get(column) for column in columns], fit))
            elif fit and len(columns) < fit.width:
                self._selectors.append((frozenset(map(fit.sources.get, columns)), fit))
        self._populations = [every_row(len(self._data)), *(d.parts[0] for d in flow.splits[:3] if d.parts)]
        self._explanations = cache(self._choosers)

    def behind(self, fit: Fit) -> Lineage:
        return [group] if (group := self._explanations(fit.first_step)) else []

    def _choosers(self, first: Fit) -> list[FittedStep]:
        if not (width := first.width) or first.rows is None:
            return []
        chosen = frozenset(first.sources.get(column) for column in range(width))
        if None in chosen:
            return []
        earlier = (fit for kept, fit in self._selectors if kept == chosen and fit.order < first.order)
        if selectors := list[FittedStep](earlier):
            return selectors
        ranked = (
            fit
            for order, fit in self._rankings
            if fit.order < first.order and _is_telling(len(order), width) and set(order[:width]) == chosen
        )
        return [*self._correlations(first, width, chosen), *ranked]

    def _correlations(self, first: Fit, width: int, chosen: frozenset[int | None]) -> list[FittedStep]:
        target, features = first.sources.get(width, self._data.shape[1] - 1), self._data.shape[1] - 1
        if first.rows is None or target > features or not _is_telling(features, width):
            return []
        return [
            FittedStep(order=first.order, cell=first.cell, task=None, rows=rows, name=BY_CORRELATION)
            for rows in (*self._populations, first.rows)
            if self._most_correlated(rows, target, width) == chosen
        ]

    def _most_correlated(self, rows: Rows, target: int, count: int) -> frozenset[int]:
        with np.errstate(all="ignore"):
            table = self._data[rows.positions[rows.positions >= 0]].astype(float)
            centred = table - table.mean(axis=0)
            strength = np.nan_to_num(np.abs(centred.T @ centred[:, target]) / np.linalg.norm(centred, axis=0))
        strength[target] = -1
        return frozenset(np.argsort(-strength)[:count].tolist())


def _is_telling(columns: int, chosen: int) -> bool:
    return math.comb(columns, chosen) >= MIN_CHOICES
