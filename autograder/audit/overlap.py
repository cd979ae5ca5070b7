"""Scores on rows that the model was trained on."""

from collections.abc import Iterator

from autograder.audit.holdouts import Study, is_baseline
from autograder.audit.printed import was_scored
from autograder.judge.invariants.leaks import TEST_ADVICE
from autograder.judge.invariants.wording import counted
from autograder.judge.results import Finding, Verdict
from autograder.judge.steps import Prediction

SPLIT_ADVICE = "Split the rows once, before any oversampling or copying, so that no row lands on both sides."
HOLD_OUT_ADVICE = "Hold out some rows with train_test_split, or use cross-validation, and report that score."


def findings(study: Study, finished: bool) -> Iterator[Finding]:
    """`finished` is False when the notebook broke, perhaps before it reached its test."""
    clean = [p for p in study.scorings if p.held_out and not _shared(p)]
    vouched = {p.fit.state for p in clean if p.fit}
    doubtful = [p for p in study.scorings if p.fit and p.fit.state not in vouched and not is_baseline(p.fit)]
    for prediction in doubtful:
        if finding := _on_test_rows(study, prediction, bool(clean)):
            yield finding
            return
    if doubtful and not clean and not any(map(_scores_itself, doubtful)):
        scored = next(filter(was_scored, doubtful), None)
        yield _training_score(scored or doubtful[0], "fail" if scored and finished else "review")


def _shared(prediction: Prediction) -> int:
    fit, rows = prediction.fit, prediction.rows
    return rows.shared_with(fit.seen) if rows and fit and fit.seen else 0


def _on_test_rows(study: Study, prediction: Prediction, others_clean: bool) -> Finding | None:
    fit, rows = prediction.fit, prediction.rows
    if fit is None or fit.seen is None or rows is None or not (shared := _shared(prediction)):
        return None
    held = study.named(rows)
    tested = held is not None and any(p.order < prediction.order and not _shared(p) for p in held.predictions)
    if prediction.held_out:
        # Rows of the table that was split, as opposed to a training set that a bootstrap was drawn from.
        split_off = any(part.same_as(rows) for d in study.flow.divisions for part in d.parts[1:])
        if not split_off and (others_clean or not was_scored(prediction)):
            return None
        message = (
            f"Cell {prediction.cell} scored {fit.name} on {counted(len(rows), 'held-out row')}, but at least "
            f"{shared:,} of them were among the rows that cell {fit.cell} trained it on."
        )
        return Finding(
            id="split_disjoint", status="fail", message=message, cell=prediction.cell, advice=SPLIT_ADVICE
        )
    if held is None or held.fold or fit.seen.same_as(rows) or (tested and not was_scored(prediction)):
        return None
    message = (
        f"Cell {fit.cell} fitted {fit.name} on {counted(len(fit.seen), 'row')}. They include {shared:,} of the "
        f"{counted(len(rows), 'test row')} that cell {prediction.cell} scored it on."
    )
    return Finding(id="no_leakage", status="fail", message=message, cell=fit.cell, advice=TEST_ADVICE)


def _scores_itself(prediction: Prediction) -> bool:
    """Out-of-bag scores and built-in cross-validation hold rows out where the recorder does not look."""
    fit = prediction.fit
    return fit is not None and bool(fit.model.params.get("oob_score") or fit.name.endswith("CV"))


def _training_score(prediction: Prediction, status: Verdict) -> Finding:
    verb = "scored" if was_scored(prediction) else "ran"
    message = (
        f"Cell {prediction.cell} {verb} {prediction.name} on rows that it was trained on, and no model of this "
        "data was scored on held-out rows."
    )
    return Finding(
        id="no_leakage", status=status, message=message, cell=prediction.cell, advice=HOLD_OUT_ADVICE
    )
