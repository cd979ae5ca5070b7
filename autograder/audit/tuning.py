"""Choices made on the rows that also give the final score."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from autograder.audit.holdouts import HoldOut, Study
from autograder.judge.configurations import configuration
from autograder.judge.invariants.test_once import ADVICE
from autograder.judge.invariants.wording import counted
from autograder.judge.results import Finding, Verdict
from autograder.judge.steps import Fitting, Prediction

SWEEP = 3
"""Settings of one kind of model. A default and a tuned model side by side are not a sweep."""
SEARCH_ADVICE = "Split first, and search on the training rows alone."
NESTED_ADVICE = "Hold out test rows before the search, or put the search inside an outer cross-validation."


def findings(study: Study) -> Iterator[Finding]:
    final = [held for held in study.hold_outs if held.models and not study.is_validation(held)]
    tests, folds = [held for held in final if not held.fold], [held for held in final if held.fold]
    for held in tests:
        yield from _searched_before(held, folds) or _looked_at_again(held)
    if not tests and (held := next((held for held in folds if _sweep(held)), None)):
        at = _first_on(held, _sweep(held)[0])
        message = (
            f"Cell {at.cell} compared {counted(len(held.configurations), 'configuration')} by cross-validation, "
            "and no rows were kept for a final test. The best of these scores flatters its model."
        )
        yield Finding(id="test_once", status="review", message=message, cell=at.cell, advice=NESTED_ADVICE)


def _looked_at_again(held: HoldOut) -> list[Finding]:
    def finding(status: Verdict, at: Prediction, did: str) -> list[Finding]:
        message = f"Cell {at.cell} {did} the same {counted(len(held.rows), 'held-out row')}, and no others were kept for a test."
        return [Finding(id="test_once", status=status, message=message, cell=at.cell, advice=ADVICE)]

    if sweep := _sweep(held):
        return finding(
            "fail", _first_on(held, sweep[SWEEP - 1]), f"scored {len(sweep):,} settings of {sweep[0].name} on"
        )
    if watched := next((p for p in held.predictions if p.watched), None) or _watched_in_training(held):
        return finding("fail", watched, f"scored {watched.name}, round after round of its training, on")
    if len(held.models) > 1:
        return finding(
            "review", _first_on(held, held.models[1]), f"brought to {len(held.models):,} the models scored on"
        )
    return []


def _searched_before(test: HoldOut, folds: list[HoldOut]) -> list[Finding]:
    """Cross-validation over all rows that chose the settings, before a split that then tested them."""
    tested = [p for p in test.predictions if p.fit]
    for fold in folds:
        if len(fold.configurations) < 2 or not fold.rows.shared_with(test.rows):
            continue
        chosen = {(fit.name, _own_settings(fit)) for fit in fold.models}
        start = fold.predictions[0]
        if at := next(
            (
                p
                for p in tested
                if p.fit and p.order > start.order and (p.name, _own_settings(p.fit)) in chosen
            ),
            None,
        ):
            status: Verdict = "fail" if start.search or _sweep(fold) else "review"
            message = (
                f"Cell {start.cell} compared {counted(len(fold.configurations), 'configuration')} on folds that "
                f"include the {counted(len(test.rows), 'test row')}, and cell {at.cell} then tested one of them."
            )
            rules = ("no_leakage", "test_once") if status == "fail" else ("test_once",)
            return [
                Finding(id=rule, status=status, message=message, cell=start.cell, advice=SEARCH_ADVICE)
                for rule in rules
            ]
    return []


def _sweep(held: HoldOut) -> list[Fitting]:
    """The most settings of one kind of pipeline. A search's winner was chosen elsewhere, so it is not one."""
    searched = {p.fit for p in held.predictions if p.search}
    kinds: dict[Hashable, dict[Hashable, Fitting]] = defaultdict(dict)
    for fit in held.models:
        if fit.search is None or fit in searched:
            kinds[(*(step.name for step in fit.steps), fit.name)].setdefault(fit.configuration, fit)
    largest = max((list(settings.values()) for settings in kinds.values()), key=len, default=[])
    return largest if len(largest) >= SWEEP else []


def _watched_in_training(held: HoldOut) -> Prediction | None:
    """A look at one model at several points of its training."""
    looked_at = set(held.models)
    for prediction in held.predictions[:200]:
        looks, fit = 0, prediction.fit
        while fit and looks < SWEEP:
            looks, fit = looks + (fit in looked_at), fit.before
        if looks == SWEEP:
            return prediction
    return None


def _own_settings(fit: Fitting) -> Hashable:
    return configuration([fit.model])


def _first_on(held: HoldOut, fit: Fitting) -> Prediction:
    return next(
        prediction for prediction in held.predictions if prediction.fit and prediction.fit.state == fit.state
    )
