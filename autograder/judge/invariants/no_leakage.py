"""Held-out rows take no part in a fit that feeds a scored or selected model."""

import math
from collections.abc import Iterator

from autograder.analysis.steps import Fit, Prediction, Step
from autograder.judge.case import Case
from autograder.judge.invariants import leaks
from autograder.judge.invariants.openings import searches_after_the_test
from autograder.model.counting import counted
from autograder.model.results import Finding

ID = "no_leakage"


def check(case: Case) -> list[Finding]:
    rule, flow, parts = case.assignment.invariants.no_leakage, case.flow, case.parts
    if rule is None:
        return []
    afterthoughts = searches_after_the_test(case)
    scorings = [
        p for p in leaks.scorings(flow) if p.task not in rule.exempt and p.search not in afterthoughts
    ]
    scorings = _without_later_use(case, scorings)
    found = [
        *(leaks.leaks_of_test_rows(flow, scorings, parts.test_rows_in) if parts else ()),
        *leaks.leaks_of_validation_rows(scorings),
    ]
    found = [leak for leak in found if leak.culprit.task not in rule.exempt]
    found.sort(key=lambda leak: (leak.culprit.order, case.is_baseline(leak.prediction.fit)))
    if leak := next(iter(found), None):
        cell, task = leak.culprit.cell, case.task_of(leak.culprit)
        return [
            Finding(
                id=ID,
                status="fail",
                message=leak.message,
                cell=cell,
                task=task,
                cost=rule.cost,
                advice=leak.advice,
            )
        ]
    for step, doubt in _doubts(case):
        if step.task not in rule.exempt:
            task = case.task_of(step)
            return [Finding(id=ID, status="review", message=doubt, cell=step.cell, task=task, cost=rule.cost)]
    if not scorings:
        return [Finding(id=ID, status="not_run", message="No model was scored on this data set.")]
    return [
        Finding(id=ID, status="pass", message="No held-out row took part in a fit that fed a scored model.")
    ]


def _without_later_use(case: Case, scorings: list[Prediction]) -> list[Prediction]:
    """Once the test is over, a refit on everything may be tried on a few known rows. That scores nothing."""
    if (parts := case.parts) is None:
        return scorings
    on_test = (p for p in scorings if not case.is_baseline(p.fit) and parts.test_rows_in(p.rows))
    opened = next((prediction.order for prediction in on_test), math.inf)
    return [
        p
        for p in scorings
        if not (p.fit and p.fit.order > opened) or p.scored or p.held_out or parts.test_rows_in(p.rows)
    ]


def _doubts(case: Case) -> Iterator[tuple[Step, str]]:
    for p in case.flow.predictions:
        if p.fit is None and p.rows and p.method != "forward":
            yield p, f"Cell {p.cell} used a {p.name} whose training the grader did not see."
    untraced = [fit for fit in case.flow.fits if fit.role == "model" and not fit.rows and fit.predictions]
    for fit in {(fit.table, fit.task): fit for fit in untraced}.values():
        if _seems_ours(case, fit):
            rows = f"{counted(fit.size, 'row')} that seem to come from the data set"
            yield fit, f"Cell {fit.cell} fitted {fit.name} on {rows}, but cannot be traced to it."


def _seems_ours(case: Case, fit: Fit) -> bool:
    if case.data is None or case.flow.tracer is None or fit.X is None or not fit.reads_features:
        return False
    sizes = {len(case.data.frame), *(len(rows) for rows in (case.parts.rows.values() if case.parts else ()))}
    if fit.size in sizes and fit.y is not None and case.data.target is not None:
        known = case.data.origin.column(case.data.target)
        if known.locate(fit.y.ravel()).min() >= 0:
            return True
    return case.flow.tracer.resembles(fit.X)
