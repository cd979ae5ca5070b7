"""Preprocessing that saw the rows on which a model was then scored."""

from collections.abc import Iterator
from functools import partial

from autograder.audit.holdouts import HoldOut, Study
from autograder.audit.selection import Selections
from autograder.judge.invariants.leaks import FOLD_ADVICE, TEST_ADVICE
from autograder.judge.invariants.wording import counted, deed
from autograder.judge.results import Finding
from autograder.judge.steps import Influence, Prediction, blame
from autograder.judge.tracing.rows import Rows


def findings(study: Study, selections: Selections) -> Iterator[Finding]:
    """One finding for each cell at fault, at its worst."""
    worst: dict[int, Finding] = {}
    judged: set[tuple[int, HoldOut]] = set()
    for held in sorted(study.hold_outs, key=lambda held: held.fold):
        for prediction in held.predictions:
            if not (fit := prediction.fit) or not fit.seen:
                continue
            lineage = [*fit.inputs, *prediction.inputs, *selections.behind(fit)]
            culprit = blame(lineage, partial(_saw, fit.seen, held.rows))
            if culprit is None or (culprit.cell, held) in judged:
                continue
            judged.add((culprit.cell, held))
            if culprit.cell not in worst or (worst[culprit.cell].status == "review" and not held.fold):
                worst[culprit.cell] = _finding(study, culprit, held, prediction)
    yield from worst.values()


def _saw(trained: Rows, held_out: Rows, influence: Influence) -> bool:
    """Rows that the model itself was trained on are an overlap, which is reported as such."""
    seen = influence.rows.shared_with(held_out) if influence.rows else 0
    return 4 * (seen - trained.shared_with(held_out)) >= max(len(held_out) - held_out.foreign, 1)


def _finding(study: Study, culprit: Influence, held: HoldOut, prediction: Prediction) -> Finding:
    rows = culprit.rows or held.rows
    # The scores on folds are a little off, but rows that the step never saw still give a fair one.
    spared = len(rows) > len(held.rows) and any(
        10 * rows.shared_with(other.rows) < len(other.rows) for other in study.kept_apart_from(held)
    )
    kind = "validation row" if spared or held.fold else "test row"
    message = (
        f"{deed(culprit, counted(len(rows), 'row'))}. They include {counted(rows.shared_with(held.rows), kind)} "
        f"that cell {prediction.cell} scored {prediction.name} on."
    )
    return Finding(
        id="no_leakage",
        status="review" if spared else "fail",
        message=message + " The test rows were kept out of it." * spared,
        cell=culprit.cell,
        advice=FOLD_ADVICE if spared or held.fold else TEST_ADVICE,
    )
