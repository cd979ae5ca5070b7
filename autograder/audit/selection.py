"""Columns that were chosen with a selector or by correlation, and then picked out of the table by name."""

import math

import numpy as np

from autograder.audit.sources import DataSet
from autograder.evidence.events import Selection
from autograder.judge.steps import Fitting, Influence, Lineage
from autograder.judge.tracing.rows import Rows, every_row

BY_CORRELATION = "choosing features by correlation"
MIN_CHOICES = 500
"""With fewer possible choices, a student could name the same columns by chance."""


class Selections:
    def __init__(self, data: DataSet) -> None:
        self._data, flow = data.table, data.flow
        kept = {
            event.fit: event.columns for event in flow.evidence.log.events if isinstance(event, Selection)
        }
        self._selectors = [
            (frozenset(fit.sources.get(column) for column in kept[fit.id]), fit)
            for fit in flow.fits
            if fit.id in kept and fit.X is not None and len(kept[fit.id]) < fit.X.shape[1]
        ]
        self._populations = [every_row(len(self._data)), *(d.parts[0] for d in flow.divisions[:3] if d.parts)]
        self._lineages: dict[Fitting, Lineage] = {}

    def behind(self, fit: Fitting) -> Lineage:
        if fit not in self._lineages:
            group = self._explanations(next(iter(fit.steps), fit))
            self._lineages[fit] = [group] if group else []
        return self._lineages[fit]

    def _explanations(self, first: Fitting) -> list[Influence]:
        if first.X is None or first.rows is None:
            return []
        width = first.X.shape[1]
        chosen = frozenset(first.sources.get(column) for column in range(width))
        if None in chosen:
            return []
        selectors: list[Influence] = [
            fit for kept, fit in self._selectors if kept == chosen and fit.order < first.order
        ]
        target, features = first.sources.get(width, self._data.shape[1] - 1), self._data.shape[1] - 1
        if selectors or target > features or width > features or math.comb(features, width) < MIN_CHOICES:
            return selectors
        return [
            Influence(order=first.order, cell=first.cell, task=None, rows=rows, name=BY_CORRELATION)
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
