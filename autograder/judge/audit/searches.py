"""Cross-validation over all the rows, whose choice was then tested on some of the same rows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from statistics import fmean

from autograder.analysis.steps import Fit, Prediction
from autograder.analysis.tracing.rows import joined
from autograder.judge.audit.holdouts import STRAY_SHARE, HoldOut, Study
from autograder.judge.audit.sweeps import TURNS_OF_A_DIAL, own_settings
from autograder.model.counting import counted
from autograder.model.results import Finding

ADVICE = "Split first, and search on the training rows alone."


@dataclass
class _Comparison:
    """The scorings on folds of one search, or of one cell's loop."""

    predictions: list[Prediction] = field(default_factory=list)
    folds: set[HoldOut] = field(default_factory=set)

    @property
    def fits(self) -> list[Fit]:
        return [prediction.fit for prediction in self.predictions if prediction.fit]


def findings(study: Study) -> Iterator[Finding]:
    comparisons: dict[Hashable, _Comparison] = defaultdict(_Comparison)
    for fold in (held for held in study.scored if held.fold):
        for prediction in fold.predictions:
            comparison = comparisons[prediction.search or prediction.cell]
            comparison.predictions.append(prediction)
            comparison.folds.add(fold)
    for comparison in comparisons.values():
        for test in study.tests:
            # Folds of another split's training rows hold fewer, and belong to an exercise of their own.
            covered = joined(*(fold.rows for fold in comparison.folds)).shared_with(test.rows)
            if covered >= (1 - STRAY_SHARE / 2) * len(test.rows):
                yield from _tested(study, comparison, test)


def _tested(study: Study, comparison: _Comparison, test: HoldOut) -> Iterator[Finding]:
    fits, start = comparison.fits, comparison.predictions[0]
    # The winner may be rebuilt without its pipeline, so the model's own settings identify it if they can.
    by_own = len({own_settings(fit) for fit in fits}) > 1
    choice: Callable[[Fit], Hashable] = own_settings if by_own else lambda fit: fit.configuration
    tried = set(map(choice, fits))
    fresh = tried - {choice(fit) for fit in test.models if fit.order < start.order}
    widths = {_width(fit) for fit in fits}
    tested = [fit for fit in test.models if choice(fit) in fresh and _width(fit) in widths]
    if len(tried) < 2 or not tested:
        return
    tuned = start.search or (len(tried) >= TURNS_OF_A_DIAL and len({fit.name for fit in fits}) == 1)
    best = _best(study, comparison, choice) if tuned else set()
    winner = next((fit for fit in tested if choice(fit) in best), None)
    compared = (
        f"Cell {start.cell} compared {counted(len(tried), 'configuration')} on folds that include the "
        f"{counted(len(test.rows), 'test row')}"
    )
    at = test.first_by(winner or tested[0])
    if winner is None:
        message = f"{compared}, and cell {at.cell} then tested one. That is sound if they did not choose it."
        yield Finding(id="test_once", status="review", message=message, cell=start.cell, advice=ADVICE)
        return
    messages = {
        "no_leakage": f"{compared}, and cell {at.cell} then tested the winner on them.",
        "test_once": f"The search in cell {start.cell} had already scored the test rows of cell {at.cell}.",
    }
    for rule, message in messages.items():
        yield Finding(id=rule, status="fail", message=message, cell=start.cell, advice=ADVICE)


def _best(study: Study, comparison: _Comparison, choice: Callable[[Fit], Hashable]) -> set[Hashable]:
    """A search's refit, or else the best mean score. Where most tie, the folds chose nothing."""
    search = study.flow.by_id.get(comparison.predictions[0].search or "")
    refits = [f for f in study.flow.fits if search and f.search == search.id and f.table == search.table]
    if refit := next((fit for fit in refits if fit.role == "model"), None):
        return {choice(refit)}
    metrics = {(metric.predicted, metric.target): metric for metric in study.scorings.metrics}
    scores: dict[Hashable, list[float]] = defaultdict(list)
    for p in comparison.predictions:
        if p.fit and (metric := metrics.get((p.result, p.target))) and metric.value is not None:
            is_loss = metric.metric.endswith(("error", "loss")) and not metric.metric.startswith("neg_")
            scores[choice(p.fit)].append(-metric.value if is_loss else metric.value)
    means = {key: fmean(values) for key, values in scores.items()}
    top = max(means.values(), default=0)
    best = {key for key, mean in means.items() if mean >= top - 1e-9}
    return best if 2 * len(best) <= len(means) else set()


def _width(fit: Fit) -> int:
    table = next(iter(fit.steps), fit).X
    return 0 if table is None else table.shape[1]
