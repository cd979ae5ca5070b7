"""Held-out rows take no part in a fit that feeds a scored or selected model."""

import math

from autograder.judge.case import Case
from autograder.judge.invariants import leaks
from autograder.judge.invariants.openings import searches_after_the_test
from autograder.judge.invariants.wording import counted
from autograder.judge.results import Finding
from autograder.judge.steps import Fitting, Prediction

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
    for prediction in flow.predictions:
        if prediction.task not in rule.exempt and (doubt := _doubt(case, prediction)):
            step = prediction.fit or prediction
            return [
                Finding(
                    id=ID,
                    status="review",
                    message=doubt,
                    cell=step.cell,
                    task=case.task_of(step),
                    cost=rule.cost,
                )
            ]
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


def _doubt(case: Case, prediction: Prediction) -> str | None:
    fit = prediction.fit
    if fit is None and prediction.rows and prediction.method != "forward":
        return f"Cell {prediction.cell} used a {prediction.name} whose training the grader did not see."
    if (
        fit
        and fit.role == "model"
        and not fit.rows
        and prediction is fit.predictions[0]
        and _seems_ours(case, fit)
    ):
        return (
            f"Cell {fit.cell} fitted {fit.name} on {counted(fit.size, 'row')} that seem to come from the "
            "data set, but cannot be traced to it."
        )
    return None


def _seems_ours(case: Case, fit: Fitting) -> bool:
    if case.data is None or case.flow.tracer is None or fit.X is None or not fit.reads_features:
        return False
    sizes = {len(case.data.frame), *(len(rows) for rows in (case.parts.rows.values() if case.parts else ()))}
    if fit.size in sizes and fit.y is not None and case.data.target is not None:
        known = case.data.origin.column(case.data.target)
        if known.locate(fit.y.ravel()).min() >= 0:
            return True
    return case.flow.tracer.resembles(fit.X)
