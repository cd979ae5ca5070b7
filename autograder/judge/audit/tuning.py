"""Choices made on the rows that also give the final score."""

from collections.abc import Iterator

from autograder.analysis.steps import Fit, Prediction
from autograder.judge.audit.holdouts import STRAY_SHARE, HoldOut, Study
from autograder.judge.audit.sweeps import Sweep, own_settings, sweep_among
from autograder.judge.invariants.test_once import ADVICE
from autograder.model.counting import counted
from autograder.model.results import Finding, Verdict

MIN_CHECKPOINTS = 3
NESTED_ADVICE = "Hold out test rows before the search, or put the search inside an outer cross-validation."
WATCH_ADVICE = "Watch the training on validation rows, and keep the test rows for the finished model."


def findings(study: Study, finished: bool) -> Iterator[Finding]:
    for held in study.tests:
        if finding := _swept(study, held, finished) or _watched(study, held, finished) or _compared(held):
            yield finding
    if not study.tests and not study.scorings.untraced:
        yield from _never_tested(study)


def _swept(study: Study, held: HoldOut, finished: bool) -> Finding | None:
    if (sweep := _unvalidated_sweep(study, held)) is None:
        return None
    at = held.first_by(sweep.fits[len(sweep.fits) // 2])
    if not at.scored and study.flow.is_drawn(at.output) and not study.scorings.is_scored(at):
        message = f"Cell {at.cell} drew {sweep} over {_rows(held)}. That is sound if it chose none of them."
        return _finding("review", at, message, ADVICE)
    return _chosen_on(study, held, at, f"scored {sweep} on", finished, ADVICE)


def _unvalidated_sweep(study: Study, held: HoldOut) -> Sweep | None:
    """The winners of several rounds of validation, each tested in its turn, are models side by side."""
    if held.sweep is None or len({fit.cell for fit in held.sweep.fits}) < len(held.sweep.fits):
        return held.sweep
    validated: dict[object, int] = {}
    for other in (other for other in study.scored if other is not held and other.sweep):
        for fit in other.models:
            validated[own_settings(fit)] = min(fit.order, validated.get(own_settings(fit), fit.order))
    rest = [fit for fit in held.sweep.fits if validated.get(own_settings(fit), fit.order) >= fit.order]
    return sweep_among(rest, set())


def _watched(study: Study, held: HoldOut, finished: bool) -> Finding | None:
    if at := next((p for p in held.predictions if p.steers), None):
        return _chosen_on(study, held, at, f"stopped {at.name} early by its score on", finished, WATCH_ADVICE)
    at, restored = _checkpoints(held)
    if at and restored:
        did = f"chose a checkpoint of {at.name} by its score on"
        return _chosen_on(study, held, at, did, finished, WATCH_ADVICE)
    if at := at or next((p for p in held.predictions if p.watched), None):
        message = (
            f"Cell {at.cell} scored {at.name} on {_rows(held)} throughout its training, and they also give "
            "the final score. That is sound only if nothing was chosen from the curve."
        )
        return _finding("review", at, message, WATCH_ADVICE)
    return None


def _checkpoints(held: HoldOut) -> tuple[Prediction | None, bool]:
    """A look at one model well into its training, and whether the last look went back to an earlier state."""
    looks: dict[Fit | None, int] = {None: 0}
    passed: set[Fit | None] = set()
    at = None
    for prediction in held.predictions:
        if (fit := prediction.fit) and fit not in looks:
            earlier = fit.before
            while earlier and earlier not in looks:
                earlier = earlier.before
            looks[fit] = looks[earlier] + 1
            passed.add(earlier)
            at = at or (prediction if looks[fit] >= MIN_CHECKPOINTS else None)
    return at, held.predictions[-1].fit in passed


def _compared(held: HoldOut) -> Finding | None:
    if len(held.alternatives) < 2:
        return None
    at, last = (held.first_by(held.alternatives[index]) for index in (0, -1))
    cells = f"Cell {at.cell}" if at.cell == last.cell else f"Cells {at.cell} to {last.cell}"
    message = (
        f"{cells} scored {len(held.alternatives):,} models on {_rows(held)}, and kept no others for a test. "
        "That is sound as a report, but if the best was picked, its score flatters it."
    )
    return _finding("review", held.first_by(held.alternatives[1]), message, ADVICE)


def _never_tested(study: Study) -> Iterator[Finding]:
    """An outer fold tests a search's winner."""
    if any(p.fit and p.fit.search != p.search for held in study.scored for p in held.predictions):
        return
    held = next((held for held in study.scored if held.fold and held.sweep), None)
    if held and held.sweep and not study.is_validation(held):
        at = held.first_by(held.sweep.fits[0])
        message = (
            f"Cell {at.cell} cross-validated {held.sweep}, and no rows were kept for a final test. "
            "The best of these scores flatters its model."
        )
        yield _finding("review", at, message, NESTED_ADVICE)


def _chosen_on(study: Study, held: HoldOut, at: Prediction, did: str, finished: bool, advice: str) -> Finding:
    size = len(study.data.table)
    unused = size - len(held.rows) - len((at.fit and at.fit.seen) or ())
    if any(p.order > at.order for p in study.scorings.untraced):
        doubt = "That is sound if the other rows predicted later, which cannot be traced, are the test."
    elif not finished and unused >= STRAY_SHARE * size:
        doubt = "The notebook broke, perhaps before it tested on other rows."
    else:
        doubt = ""
    message = f"Cell {at.cell} {did} {_rows(held)}. {doubt or 'No other rows were kept for a test.'}"
    return _finding("review" if doubt else "fail", at, message, advice)


def _rows(held: HoldOut) -> str:
    return f"the {counted(len(held.rows), 'held-out row')}"


def _finding(status: Verdict, at: Prediction, message: str, advice: str) -> Finding:
    return Finding(id="test_once", status=status, message=message, cell=at.cell, advice=advice)
