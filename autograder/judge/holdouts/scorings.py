"""Tells which of a data set's predictions may have been scored, and which rows they share with training."""

from collections import Counter
from functools import cache, cached_property

import numpy as np

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit, Prediction, is_grid, is_windows
from autograder.judge.holdouts.printed import RECORDED_PRECISION, usual_scores, was_printed
from autograder.kernel.recorder.matrix import row_hashes
from autograder.model.events import ScoreEvent
from autograder.model.evidence import Array

MIN_TEST_ROWS = 10
"""Fewer rows than this are examples to look at, unless a metric is seen to score them."""
CELLS_AFTER = 2
"""How many cells after a prediction its score may come."""
INSIDE_A_BOUND = 0.6
"""The least share of the true values on the inner side of a bound. A model of the centre has about half."""
INSIDE_A_RANKED_BOUND = 0.8
"""The same where a metric ranks the models. The mean of a skewed target can top two thirds of its values."""
BOUNDS_IN_ORDER = 0.9
"""Bounds that were fitted apart cross on a few rows."""


class Scorings:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._evidence = flow, flow.evidence
        self.metrics = flow.evidence.events(ScoreEvent)
        self._repeats: dict[tuple[str, frozenset[str]], int] = {}

    @cached_property
    def all(self) -> list[Prediction]:
        """A score by hand is invisible, so each prediction on the data set counts unless only drawn."""
        only_drawn = cache(self._flow.only_drawn)
        return [
            p
            for p in self._flow.predictions
            if p.fit and p.fit.role == "model" and p.fit.reads_features
            if (p.rows or (p.fit.rows and p.scored)) and not only_drawn(p.fit)
        ]

    @cached_property
    def traced(self) -> list[Prediction]:
        return [p for p in self.all if p.rows and p.fit and p.fit.seen and (p.scored or not p.on_a_grid)]

    @cached_property
    def _tables(self) -> dict[Fit | None, frozenset[str]]:
        tables: dict[Fit | None, frozenset[str]] = {None: frozenset()}
        for fit in self._flow.fits:
            tables[fit] = tables[fit.before].union(filter(None, [fit.table]))
        return tables

    @cached_property
    def untraced(self) -> list[Prediction]:
        """By this data set's models on new rows from elsewhere, which may be a test all the same."""
        return [
            p
            for p in self._flow.predictions
            if p.fit and p.fit.role == "model" and p.fit.seen and not p.rows
            if p.scored or (p.size >= MIN_TEST_ROWS and not is_grid(p.X))
            if 2 * self.repeated(p) <= p.size
        ]

    def repeated(self, prediction: Prediction) -> int:
        """How many of its rows the model was trained on, value for value."""
        tables = self._tables[prediction.fit]
        if prediction.table is None or not tables:
            return 0
        if (key := (prediction.table, tables)) not in self._repeats:
            asked, *trained = (row_hashes(self._evidence.table(t)) for t in (prediction.table, *tables))
            self._repeats[key] = int(np.isin(asked, np.concatenate(trained)).sum())
        return self._repeats[key]

    def shared(self, prediction: Prediction) -> int:
        """Tracing allows for the data set's own equal rows, and the values guard against a wrong trace."""
        fit, rows = prediction.fit, prediction.rows
        traced = rows.shared_with(fit.seen) if rows and fit and fit.seen else 0
        return traced and min(traced, self.repeated(prediction))

    def is_scored(self, prediction: Prediction) -> bool:
        """Whether a score is known to have come of it, from a metric or printed after a sum by hand."""
        if prediction.scored:
            return True
        cells = range(prediction.cell, prediction.cell + CELLS_AFTER + 1)
        metrics = [metric for metric in self.metrics if metric.cell in cells]
        fit = prediction.fit
        if fit and fit.table == prediction.table and any(m.target == fit.target for m in metrics):
            return True
        truth, output = self.truth(prediction), prediction.output
        if truth is None or output is None:
            return False
        scores, values = usual_scores(truth, output), np.array([m.value for m in metrics if m.value])
        from_metric = np.isclose(values[:, None], scores, RECORDED_PRECISION, 0).any()
        return bool(from_metric) or was_printed(scores, self._evidence, cells)

    def may_be_blended(self, members: list[Prediction]) -> bool:
        """Whether a score came of them together, and not of each, as in an ensemble made by hand."""
        last, cells = members[-1], range(members[0].cell, members[-1].cell + CELLS_AFTER + 1)
        outputs = [p.output for p in members if p.output is not None]
        if len({output.shape for output in outputs}) != 1:
            return False
        # A vote may come out just as one member does.
        vote = np.median(outputs, axis=0)
        voted = {p.result for p in members if p.output is not None and np.array_equal(p.output, vote)}
        if any(p.scored and p.result not in voted for p in members):
            return False
        singles = {p.result for p in self._flow.predictions if p.result} - voted
        near = (m for m in self.metrics if m.cell in cells and m.target and m.predicted not in singles)
        if calls := Counter(m.metric for m in near if self._evidence.length(m.target or "") == last.size):
            return max(calls.values()) < len({p.fit for p in members})
        if (truth := self.truth(last)) is None:
            return False
        of_mean = usual_scores(truth, np.mean(outputs, axis=0))
        return was_printed(of_mean, self._evidence, cells) and not all(map(self.is_scored, members))

    def may_be_bounds(self, members: list[Prediction]) -> bool:
        """Whether one lies below most true values and another above, as the bounds of an interval do."""
        longest = max(members, key=lambda p: p.size)
        outputs = [p.output for p in members if p.table == longest.table and p.output is not None]
        if longest.size < MIN_TEST_ROWS or (truth := self.truth(longest)) is None:
            return False
        if {output.shape for output in outputs} != {truth.shape}:
            return False
        low, high = min(outputs, key=np.mean), max(outputs, key=np.mean)
        inside = min((low < truth).mean(), (truth < high).mean())
        least = INSIDE_A_RANKED_BOUND if all(p.scored_as_best_guess for p in members) else INSIDE_A_BOUND
        return bool(inside >= least and (low < high).mean() >= BOUNDS_IN_ORDER)

    def is_held_out(self, prediction: Prediction) -> bool:
        """Windows of one series are traced to each other's rows, but their values show them to be new."""
        fit = prediction.fit
        return prediction.held_out or bool(fit and not self.repeated(prediction) and is_windows(fit.X))

    def truth(self, prediction: Prediction) -> Array | None:
        fit, rows = prediction.fit, prediction.rows
        if not (fit and fit.rows and rows) or fit.y is None or len(fit.y) != len(fit.rows):
            return None
        if fit.table == prediction.table:
            return fit.y
        known = np.full((len(rows.classes), *fit.y.shape[1:]), np.nan)
        if fit.y.ndim == 1 and (column := fit.sources.get(fit.width, -1)) in range(self._flow.table.shape[1]):
            known[:] = self._flow.table[:, column]
        known[fit.rows.positions] = fit.y
        return np.asarray(known[rows.positions])

    def is_unlabelled(self, prediction: Prediction) -> bool:
        """Whether the rows lack a column that all training rows have, as a competition's test file does."""
        fit, rows = prediction.fit, prediction.rows
        if prediction.scored or not (rows and fit and fit.seen):
            return False
        for missing in self._missing:
            may_lack = rows.most(missing).all() and (rows.distinctive or len(rows) == missing.sum())
            if may_lack and not fit.seen.least(missing).any():
                return True
        return False

    @cached_property
    def _missing(self) -> list[Array]:
        return [column.astype(float) for column in np.isnan(self._flow.table).T if column.any()]


def is_baseline(fit: Fit) -> bool:
    return fit.name.startswith("Dummy") or (fit.own and fit.is_constant)
