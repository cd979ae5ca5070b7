"""No split or fold trains on rows later than those that it is scored on."""

from autograder.analysis.tracing.rows import Rows
from autograder.judge.case import Case
from autograder.judge.invariants.leaks import scorings
from autograder.model.counting import counted
from autograder.model.evidence import Array
from autograder.model.results import Finding

ID = "time_order"
ADVICE = "Train on the past and score on what follows: split in order, and use TimeSeriesSplit for folds."


def check(case: Case) -> list[Finding]:
    rule, parts = case.assignment.invariants.time_order, case.parts
    if rule is None or case.data is None:
        return [Finding(id=ID, status="not_run", message="The table was not built.")]

    def fail(cell: int, task: str | None, message: str) -> list[Finding]:
        return [
            Finding(
                id=ID, status="fail", message=message, cell=cell, task=task, cost=rule.cost, advice=ADVICE
            )
        ]

    times, ordered = case.data.times, list(parts.rows.items()) if parts else []
    for (earlier, past), (later, future) in zip(ordered, ordered[1:], strict=False):
        if parts and (count := _from_the_future(past, future, times)):
            late = counted(count, f"{'training' if earlier == 'train' else earlier} row")
            message = f"After cell {parts.cell}, {late} came later than the first {later} row."
            return fail(parts.cell, parts.task, message)
    held_out = [p for p in scorings(case.flow) if p.task not in rule.exempt and p.held_out]
    for prediction in held_out:
        fit, rows = prediction.fit, prediction.rows
        if fit and fit.seen and rows and fit.task not in rule.exempt:
            unseen = rows.take(~rows.may_be(fit.seen)) if rows.distinctive else rows
            if count := _from_the_future(fit.seen, unseen, times):
                message = (
                    f"Cell {fit.cell} trained {fit.name} on {counted(count, 'row')} later than the first row "
                    f"that cell {prediction.cell} scored it on."
                )
                return fail(fit.cell, case.task_of(fit), message)
    if not ordered and not held_out:
        return [Finding(id=ID, status="not_run", message="The table was not split.")]
    return [Finding(id=ID, status="pass", message="Every split and fold trained on the past.")]


def _from_the_future(training: Rows, scored: Rows, times: Array) -> int:
    """Equal rows get the benefit of the doubt: the earliest time for training, the latest for scoring."""
    latest = scored.most(times)
    return int((training.least(times) > latest.min()).sum()) if len(latest) else 0
