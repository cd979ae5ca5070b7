"""Finds a score on the training rows, where there is no other."""

from autograder.analysis.steps import Fit, Prediction
from autograder.judge.holdouts.inferred import HoldOuts
from autograder.judge.holdouts.scorings import MIN_TEST_ROWS, is_baseline
from autograder.model.events import LoadEvent


def only_score(inferred: HoldOuts) -> tuple[Prediction, str] | None:
    """The prediction on training rows, and why it may yet be sound, if it may."""
    scorings = inferred.scorings
    if _may_be_tested(inferred):
        return None
    suspects = [p for p in scorings.traced if p.fit and _is_predictive(p.fit) and scorings.shared(p)]
    scored = next(filter(scorings.is_scored, suspects), None)
    if not (at := scored or next((p for p in suspects if _may_be_scored(inferred, p)), None)):
        return None
    if not inferred.finished:
        doubt = "The notebook broke, perhaps before its test."
    elif not scored:
        doubt = "That is sound if no score was taken from it."
    elif scorings.untraced or _scores_an_unseen_model(inferred) or _may_have_answers(inferred):
        doubt = "Other rows may have been scored in a way that the audit cannot follow."
    elif inferred.notebook_has_a_test and not inferred.flow.loaded:
        doubt = "That is sound if the fit only describes these rows."
    else:
        doubt = ""
    return at, doubt


def _is_predictive(fit: Fit) -> bool:
    """Not a baseline, nor an autoencoder, whose loss on its own rows says how well it compresses them."""
    reconstructs = fit.X is not None and fit.y is not None and fit.y.shape == fit.X.shape
    return not reconstructs and not is_baseline(fit)


def _may_be_tested(inferred: HoldOuts) -> bool:
    scorings = inferred.scorings
    # Values that are new to the model count, wherever they were traced to.
    new = [p for p in scorings.traced if 2 * scorings.repeated(p) <= p.size and not scorings.is_unlabelled(p)]
    return (
        bool(inferred.scored)
        or any(p.scored for p in (*new, *scorings.untraced))
        or sum({p.table: p.size for p in new}.values()) >= MIN_TEST_ROWS
        # Out-of-bag scores and built-in cross-validation hold rows out where the recorder does not look.
        or any(
            f.rows and (f.model.params.get("oob_score") or f.name.endswith("CV")) for f in inferred.flow.fits
        )
    )


def _may_be_scored(inferred: HoldOuts, prediction: Prediction) -> bool:
    """Not a few examples, nor the residuals of a figure."""
    truth, output = inferred.scorings.truth(prediction), prediction.output
    if prediction.fit is None or prediction.size < max(MIN_TEST_ROWS, prediction.fit.size / 2):
        return False
    if truth is None or output is None or truth.shape != output.shape:
        return True
    return not any(map(inferred.flow.is_drawn, (output, truth - output, output - truth)))


def _scores_an_unseen_model(inferred: HoldOuts) -> bool:
    """Whether a metric got as many answers as no recorded prediction has, as from a model written by hand."""
    flow = inferred.flow
    sizes = {step.size for step in flow.predictions} | {step.size for step in flow.fits}
    return any(m.target and flow.evidence.length(m.target) not in sizes for m in inferred.scorings.metrics)


def _may_have_answers(inferred: HoldOuts) -> bool:
    """Whether a second file is as long as the unlabelled rows, and so may hold their labels."""
    evidence = inferred.flow.evidence
    sizes = [evidence.length(key) for key in {e.rows for e in evidence.events(LoadEvent)}]
    return any(sizes.count(len(held.rows)) > 1 for held in inferred.hold_outs if not held.labelled)
