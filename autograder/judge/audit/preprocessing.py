"""Preprocessing that saw the rows on which a model was then scored."""

from collections.abc import Iterator
from functools import partial

from autograder.analysis.steps import Fit, Influence, Prediction, blame
from autograder.analysis.tracing.rows import Rows
from autograder.judge.audit.holdouts import STRAY_SHARE, HoldOut, Study
from autograder.judge.audit.scorings import is_windows
from autograder.judge.audit.selection import Selections
from autograder.judge.invariants.leaks import FOLD_ADVICE, TEST_ADVICE
from autograder.judge.invariants.wording import deed
from autograder.model.counting import counted
from autograder.model.results import Finding

REFIT_ADVICE = "Fit the step on the training rows alone, and only `transform` the held-out rows with it."
SEEN_SHARE = 0.25


def findings(study: Study) -> Iterator[Finding]:
    """One finding for each cell at fault, at its worst."""
    selections = Selections(study.data)
    worst: dict[int, Finding] = {}
    for held in sorted(study.scored, key=lambda held: (held.fold, held not in study.tests)):
        judged: set[int] = set()
        for prediction in held.predictions:
            if not (fit := prediction.fit) or not fit.seen:
                continue
            lineage = [*fit.inputs, *prediction.inputs, *selections.behind(fit)]
            culprit = blame(lineage, partial(_saw, fit.seen, held.rows))
            if culprit is None or culprit.cell in judged:
                continue
            judged.add(culprit.cell)
            is_open = culprit.cell not in worst or (worst[culprit.cell].status == "review" and not held.fold)
            if is_open and not _may_be_history(culprit, fit):
                chose_columns = any(culprit in group for group in selections.behind(fit))
                worst[culprit.cell] = _finding(study, culprit, held, prediction, chose_columns)
    yield from worst.values() if study.scored else _before_an_unseen_model(study)


def _saw(trained: Rows, held_out: Rows, influence: Influence) -> bool:
    """Rows that the model itself was trained on are an overlap, which is reported as such."""
    seen = influence.rows.shared_with(held_out) if influence.rows else 0
    return seen - trained.shared_with(held_out) >= SEEN_SHARE * max(len(held_out) - held_out.foreign, 1)


def _may_be_history(culprit: Influence, fit: Fit) -> bool:
    """A test window starts among the training rows of a series, which a step may see if it stops short."""
    if not isinstance(culprit, Fit) or culprit.rows is None or culprit.rows.possible[[0, -1]].all():
        return False
    return is_windows(fit.X) and not is_windows(culprit.X)


def _finding(
    study: Study, culprit: Influence, held: HoldOut, prediction: Prediction, chose_columns: bool
) -> Finding:
    rows = culprit.rows or held.rows
    scored = f"that cell {prediction.cell} scored {prediction.name} on"
    # Validation scores are then a little off, but rows that the step never saw still give a fair one.
    has_more_rows = bool(study.scorings.untraced) or len(rows) < (1 - STRAY_SHARE) * len(study.data.table)
    spared = (held.fold and has_more_rows) or any(
        (other.labelled or held.fold) and other.is_apart_from(rows) for other in study.kept_apart_from(held)
    )
    if rows.same_as(held.rows):
        spared, advice = spared and held not in study.tests, REFIT_ADVICE
        message = f"{deed(culprit, 'the ' + counted(len(rows), 'held-out row'))} {scored}."
    else:
        advice = FOLD_ADVICE if held.fold else TEST_ADVICE
        seen = counted(rows.shared_with(held.rows), "validation row" if spared or held.fold else "test row")
        message = f"{deed(culprit, counted(len(rows), 'row'))}. They include {seen} {scored}."
    if chose_columns:
        message += f" The columns given to {prediction.name} are the ones that it picked."
    return Finding(
        id="no_leakage",
        status="review" if spared else "fail",
        message=message + " Other rows were kept out of it, and can still give a fair test." * spared,
        cell=culprit.cell,
        advice=advice,
    )


def _before_an_unseen_model(study: Study) -> Iterator[Finding]:
    """A model written by hand, or with another library, leaves no record. The split before it does."""
    for split in study.flow.splits:
        parts = split.parts if split.rows else []
        if parts and (culprit := blame(split.inputs, partial(_saw, parts[0], parts[-1]))):
            message = (
                f"{deed(culprit, counted(len(culprit.rows or ()), 'row'))}, before cell {split.cell} "
                "split them. That is a leak if a model that the audit cannot see was then scored."
            )
            yield Finding(
                id="no_leakage", status="review", message=message, cell=culprit.cell, advice=TEST_ADVICE
            )
            return
