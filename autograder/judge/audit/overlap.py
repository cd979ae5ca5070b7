"""Rows that were meant to test a model, and trained it too."""

from collections.abc import Iterator

from autograder.analysis.steps import Fit, Prediction
from autograder.analysis.tracing.rows import Rows
from autograder.judge.audit.holdouts import Study
from autograder.judge.audit.scorings import is_baseline
from autograder.judge.invariants.leaks import TEST_ADVICE
from autograder.model.counting import counted
from autograder.model.results import Finding, Verdict

SPLIT_ADVICE = (
    "Split the rows once, before any oversampling or copying, so that no row lands on both sides. "
    "After a new split, fit the model again."
)
FOLD_ADVICE = (
    "Oversample inside an imbalanced-learn Pipeline, so that each fold copies only its training rows."
)
SLIP_SHARE = 0.02
"""A smaller overlap, as where two slices both take their border row, barely moves a score."""


def findings(study: Study) -> Iterator[Finding]:
    """The first finding of each verdict. A model that also has a fair score is left alone."""
    scorings = study.scorings
    fair = {
        p.fit.state for held in study.scored for p in held.predictions if p.fit and not scorings.shared(p)
    }
    verdicts = set()
    for prediction in scorings.traced:
        fit, rows = prediction.fit, prediction.rows
        if not (fit and fit.seen and rows) or fit.state in fair or is_baseline(fit) or "fail" in verdicts:
            continue
        if fit.seen.within(rows) or not scorings.shared(prediction):
            continue
        if prediction.held_out or scorings.repeated(prediction) < len(rows):
            finding = _partly_trained_on(study, prediction, fit, rows, others_fair=bool(fair))
        else:
            finding = _wholly_trained_on(study, prediction, fit, rows)
        if finding and finding.status not in verdicts:
            verdicts.add(finding.status)
            yield finding


def _partly_trained_on(
    study: Study, prediction: Prediction, fit: Fit, rows: Rows, others_fair: bool
) -> Finding | None:
    # Rows that no split set aside may be a training set of which the model got a part.
    split_off = any(part.same_as(rows) for split in study.flow.splits for part in split.parts[1:])
    if not split_off and others_fair:
        return None
    scored = split_off or study.scorings.is_scored(prediction)
    held, shared = study.named(rows), study.scorings.shared(prediction)
    tested = held is not None and any(
        other.labelled for other in study.kept_apart_from(held) if not other.fold
    )
    verb = "scored" if scored else "ran"
    message = (
        f"Cell {prediction.cell} {verb} {fit.name} on {counted(len(rows), 'held-out row')}, but "
        f"cell {fit.cell} had trained it on at least {shared:,} of them."
    )
    return Finding(
        id="split_disjoint",
        status="review" if tested or not scored or shared < max(2, SLIP_SHARE * len(rows)) else "fail",
        message=message + " The test rows were kept apart." * tested,
        cell=prediction.cell,
        advice=FOLD_ADVICE if held and held.fold else SPLIT_ADVICE,
    )


def _wholly_trained_on(study: Study, prediction: Prediction, fit: Fit, rows: Rows) -> Finding | None:
    held = study.named(rows)
    if held is None or held.fold or not (held.reserved or held.gives_a_score):
        return None
    # They may be the training rows of another split, as when two halves swap roles.
    if any(split.parts and split.parts[0].same_as(rows) for split in study.flow.splits):
        return None
    scored = study.scorings.is_scored(prediction)
    if not scored and held.predictions:
        return None
    # Validation rows may join the last fit, whose real test is on other rows.
    spared = bool(held.predictions) and study.is_validation(held)
    verb = "scored" if scored else "ran"
    message = (
        f"Cell {fit.cell} fitted {fit.name} on {counted(len(fit.seen or ()), 'row')}. They include the "
        f"{counted(len(rows), 'held-out row')} that cell {prediction.cell} {verb} it on."
    )
    status: Verdict = "fail" if scored and not spared else "review"
    return Finding(id="no_leakage", status=status, message=message, cell=fit.cell, advice=TEST_ADVICE)
