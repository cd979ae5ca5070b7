"""Finds what saw held-out rows on the way to a scored model. Grading and auditing both use it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit, Influence, Prediction, blame
from autograder.analysis.tracing.rows import Rows
from autograder.judge.invariants.wording import deed
from autograder.model.counting import counted

TEST_ADVICE = "Split first. Fit every step, scaling included, on the training rows alone."
FOLD_ADVICE = "Put the step in a Pipeline with the model, so that each fold fits it on its own training rows."


@dataclass
class Leak:
    culprit: Influence
    prediction: Prediction
    count: int
    of_test_rows: bool

    @property
    def message(self) -> str:
        culprit, prediction = self.culprit, self.prediction
        total = counted(len(culprit.rows or ()), "row")
        if not self.of_test_rows:
            return (
                f"{deed(culprit, total)}. They include the {counted(self.count, 'validation row')} that cell "
                f"{prediction.cell} then scored {prediction.name} on, so that score has seen its own answers."
            )
        rows = f"{total}, {self.count:,} of them test rows"
        if isinstance(culprit, Fit) and culprit.role != "transformer":
            return f"{deed(culprit, rows)}."
        return f"{deed(culprit, rows)}. That fed the {prediction.name} scored in cell {prediction.cell}."

    @property
    def advice(self) -> str:
        return TEST_ADVICE if self.of_test_rows else FOLD_ADVICE


def scorings(flow: Flow) -> list[Prediction]:
    """A score by hand is invisible, so each prediction on the data set counts unless it was only drawn."""
    drawn: dict[Fit, bool] = {}
    found = []
    for prediction in flow.predictions:
        fit = prediction.fit
        if (
            fit
            and fit.role == "model"
            and fit.reads_features
            and (prediction.rows or (fit.rows and prediction.scored))
        ):
            if fit not in drawn:
                drawn[fit] = flow.only_drawn(fit)
            found += [] if drawn[fit] else [prediction]
    return found


def leaks_of_test_rows(
    flow: Flow, predictions: list[Prediction], test_rows_in: Callable[[Rows | None], int]
) -> Iterator[Leak]:
    counts: dict[Influence, int] = {}

    def guilty(influence: Influence) -> bool:
        if influence not in counts:
            counts[influence] = test_rows_in(influence.rows)
        return counts[influence] > 0

    culprits: dict[Fit | None, Influence | None] = {}
    for fit in flow.fits:
        search = flow.by_id.get(fit.search or "")
        culprits[fit] = culprits.get(fit.before) or culprits.get(search) or blame([[fit]], guilty)
    for prediction in predictions:
        if culprit := culprits[prediction.fit] or blame(prediction.inputs, guilty):
            yield Leak(culprit, prediction, counts[culprit], of_test_rows=True)


def leaks_of_validation_rows(predictions: list[Prediction]) -> Iterator[Leak]:
    for prediction in predictions:
        fit, rows = prediction.fit, prediction.rows
        if not (fit and fit.seen and rows):
            continue
        lineage = [*fit.inputs, *prediction.inputs]
        if (culprit := blame(lineage, partial(_saw, fit.seen, rows))) and prediction.held_out:
            yield Leak(culprit, prediction, len(rows), of_test_rows=False)


def _saw(trained: Rows, held_out: Rows, influence: Influence) -> bool:
    rows = influence.rows
    if rows is None or not held_out.within(rows):
        return False
    # Where rows look alike, only the count can show that these very rows were there.
    if not (rows.distinctive and held_out.distinctive) and len(rows) < len(trained) + len(held_out):
        return False
    if not rows.distinctive and not rows.shared_with(held_out):
        return False
    return 2 * rows.beyond(trained, held_out) >= len(held_out)
