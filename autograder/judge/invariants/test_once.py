"""One fitted state predicts the test rows, and not before the task that opens them."""

from autograder.course.invariants import TestOnce
from autograder.judge.case import Case
from autograder.judge.invariants.openings import (
    openings,
    possible_openings,
    searches_after_the_test,
    state_of,
)
from autograder.judge.invariants.wording import counted
from autograder.judge.results import Finding
from autograder.judge.steps import Prediction

ID = "test_once"
ADVICE = "Compare and tune on validation rows. Then let the one model that you chose predict the test rows."


def check(case: Case) -> list[Finding]:
    rule = case.assignment.invariants.test_once
    if rule is None or case.parts is None:
        return [Finding(id=ID, status="not_run", message="There are no test rows to watch.")]
    afterthoughts = searches_after_the_test(case)
    certain, possible = (
        [p for p in found if p.task not in rule.exempt and p.search not in afterthoughts]
        for found in (openings(case), possible_openings(case))
    )
    if finding := _breach(case, rule, certain):
        return [finding]
    everything = sorted([*certain, *possible], key=lambda prediction: prediction.order)
    if possible and (finding := _breach(case, rule, everything)):
        message = (
            f"Cell {possible[0].cell} predicted {counted(possible[0].size, 'row')} that cannot be traced. "
            "If they are the test rows, these were opened early or more than once."
        )
        return [finding.model_copy(update={"status": "review", "message": message})]
    if not everything:
        return [Finding(id=ID, status="not_run", message="No model predicted the test rows.")]
    first = next((p for p in everything if not case.is_baseline(p.fit)), everything[0])
    message = f"The test rows were opened once, by {first.name} in cell {first.cell}."
    return [Finding(id=ID, status="pass", message=message, cell=first.cell, task=first.task)]


def _breach(case: Case, rule: TestOnce, opened: list[Prediction]) -> Finding | None:
    def fail(at: Prediction, message: str) -> Finding:
        return Finding(
            id=ID,
            status="fail",
            message=message,
            cell=at.cell,
            task=case.task_of(at),
            cost=rule.cost,
            advice=ADVICE,
        )

    opens_at, frozen = _opening_cell(case, rule.opens), None
    for prediction in opened:
        rows = _rows_in_words(case, prediction)
        if prediction.cell < opens_at and not _opens_there(case, prediction, rule.opens):
            models = len({state_of(p) for p in opened if p.cell == prediction.cell})
            what = prediction.name if models == 1 else counted(models, "model")
            return fail(
                prediction,
                f"Cell {prediction.cell} ran {what} on {rows} before task {rule.opens} opened them.",
            )
        if prediction.watched:
            return fail(
                prediction,
                f"Cell {prediction.cell} scored {prediction.name} on {rows} at every round of its training.",
            )
        if case.is_baseline(prediction.fit):
            continue
        frozen = frozen or prediction
        if state_of(prediction) != state_of(frozen):
            models = len({state_of(p) for p in opened if not case.is_baseline(p.fit)})
            return fail(
                prediction,
                f"Cell {prediction.cell} ran a second fitted model, {prediction.name}, on {rows}, after "
                f"{frozen.name} in cell {frozen.cell}. In all, {models:,} models saw them.",
            )
    return None


def _opening_cell(case: Case, opens: str) -> int:
    """Where the test rows open. If that task's heading is gone, its code sits under the task before."""
    order = case.assignment.task_ids
    code = [cell for cell in case.evidence.log.cells if cell.number is not None and cell.task in order]
    for task in reversed(order[: order.index(opens) + 1]):
        if numbers := [cell.number or 0 for cell in code if cell.task == task]:
            return min(numbers) + 1
    return 0


def _opens_there(case: Case, prediction: Prediction, opens: str) -> bool:
    """One cell may hold several tasks, so in the opening cell itself the task decides."""
    order = case.assignment.task_ids
    if prediction.cell != _opening_cell(case, opens) - 1 or prediction.task not in order:
        return False
    has_cells = any(cell.task == opens and cell.number for cell in case.evidence.log.cells)
    return order.index(prediction.task) >= order.index(opens) or not has_cells


def _rows_in_words(case: Case, prediction: Prediction) -> str:
    if case.parts is None or prediction.rows is None or case.parts.test.within(prediction.rows):
        return f"the {counted(len(case.parts.test) if case.parts else 0, 'test row')}"
    return f"{case.parts.test_rows_in(prediction.rows):,} or more of the test rows"
