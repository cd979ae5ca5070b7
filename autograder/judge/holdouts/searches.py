"""Finds cross-validation over all the rows, whose choice was then tested on some of the same rows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from statistics import fmean

from autograder.analysis.steps import Fit, Prediction
from autograder.analysis.tracing.rows import joined
from autograder.judge.holdouts.inferred import STRAY_SHARE, HoldOut, HoldOuts
from autograder.judge.holdouts.sweeps import MIN_SWEEP_VALUES, own_settings
from autograder.model.counting import counted


@dataclass
class SearchOverTestRows:
    start: Prediction
    configurations: int
    test: HoldOut
    tested: Prediction
    chose: bool
    """Whether the model that was tested is the search's winner."""
    advice = "Split first, and search on the training rows alone."

    def __str__(self) -> str:
        return (
            f"Cell {self.start.cell} compared {counted(self.configurations, 'configuration')} on folds that "
            f"include the {counted(len(self.test.rows), 'test row')}"
        )


def searches_over_test_rows(inferred: HoldOuts) -> Iterator[SearchOverTestRows]:
    """A comparison is the scorings on folds of one search, or of one cell's loop."""
    comparisons: dict[Hashable, list[Prediction]] = defaultdict(list)
    for prediction in (p for p, held in inferred.scored_by.items() if held.fold):
        comparisons[prediction.search or prediction.cell].append(prediction)
    for comparison in comparisons.values():
        folds = {inferred.scored_by[prediction] for prediction in comparison}
        for test in inferred.tests:
            # Folds of another split's training rows hold fewer, and belong to an exercise of their own.
            covered = joined(*(fold.rows for fold in folds)).shared_with(test.rows)
            if covered >= (1 - STRAY_SHARE / 2) * len(test.rows):
                yield from _tested(inferred, comparison, test)


def _tested(inferred: HoldOuts, comparison: list[Prediction], test: HoldOut) -> Iterator[SearchOverTestRows]:
    fits, start = [p.fit for p in comparison if p.fit], comparison[0]
    # The winner may be rebuilt without its pipeline, so the model's own settings identify it if they can.
    by_own = len({own_settings(fit) for fit in fits}) > 1
    choice: Callable[[Fit], Hashable] = own_settings if by_own else lambda fit: fit.configuration
    tried = set(map(choice, fits))
    fresh = tried - {choice(fit) for fit in test.models if fit.order < start.order}
    widths = {fit.first_step.width for fit in fits}
    tested = [fit for fit in test.models if choice(fit) in fresh and fit.first_step.width in widths]
    if len(tried) < 2 or not tested:
        return
    tuned = start.search or (len(tried) >= MIN_SWEEP_VALUES and len({fit.name for fit in fits}) == 1)
    best = _best(inferred, comparison, choice) if tuned else set()
    winner = next((fit for fit in tested if choice(fit) in best), None)
    yield SearchOverTestRows(start, len(tried), test, test.first_by(winner or tested[0]), winner is not None)


def _best(
    inferred: HoldOuts, comparison: list[Prediction], choice: Callable[[Fit], Hashable]
) -> set[Hashable]:
    """A search's refit, or else the best mean score. Where most tie, the folds chose nothing."""
    search = inferred.flow.by_id.get(comparison[0].search or "")
    refits = [f for f in inferred.flow.fits if search and f.search == search.id and f.table == search.table]
    if refit := next((fit for fit in refits if fit.role == "model"), None):
        return {choice(refit)}
    metrics = {(metric.predicted, metric.target): metric for metric in inferred.scorings.metrics}
    scores: dict[Hashable, list[float]] = defaultdict(list)
    for p in comparison:
        if p.fit and (metric := metrics.get((p.result, p.target))) and metric.value is not None:
            is_loss = metric.metric.endswith(("error", "loss")) and not metric.metric.startswith("neg_")
            scores[choice(p.fit)].append(-metric.value if is_loss else metric.value)
    means = {key: fmean(values) for key, values in scores.items()}
    top = max(means.values(), default=0)
    best = {key for key, mean in means.items() if mean >= top - 1e-9}
    return best if 2 * len(best) <= len(means) else set()
