"""One fitted state predicts the test rows, and not before the task that opens them."""

from autograder.analysis.steps import Prediction
from autograder.course.invariants import TestOnce
from autograder.judge.case import Case
from autograder.judge.invariants.openings import (
    openings,
    possible_openings,
    searches_after_the_test,
    state_of,
)
from autograder.model.counting import counted
from autograder.model.results import Finding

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

    early, frozen = _before_opening(case, rule.opens), None
    for prediction in opened:
        rows = _rows_in_words(case, prediction)
        if (prediction.cell, prediction.task) in early:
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
            aside = ", beside the baseline" * any(case.is_baseline(p.fit) for p in opened)
            return fail(
                prediction,
                f"Cell {prediction.cell} ran a second fitted model, {prediction.name}, on {rows}, after "
                f"{frozen.name} in cell {frozen.cell}. In all, {models:,} models saw them{aside}.",
            )
    return None


def _before_opening(case: Case, opens: str) -> set[tuple[int | None, str | None]]:
    """The cells above the opening task, by position: a cell copied below it may still name an earlier task.

    If the opening task's heading and labels are all gone, its code sits under the task before.
    """
    order, cells = case.assignment.task_ids, case.evidence.log.cells
    for task in reversed(order[: order.index(opens) + 1]):
        own = [at for at, cell in enumerate(cells) if cell.task == task]
        first_code = next((at for at in own if cells[at].kind == "code"), len(cells))
        # The nearest heading above its code, since a list of the tasks at the top opens nothing.
        if start := [at for at in own if at < first_code][-1:] or own[:1]:
            return {(cell.number, cell.task) for cell in cells[: start[0]]}
    return set()


def _rows_in_words(case: Case, prediction: Prediction) -> str:
    if case.parts is None or prediction.rows is None or case.parts.test.within(prediction.rows):
        return f"the {counted(len(case.parts.test) if case.parts else 0, 'test row')}"
    return f"{case.parts.test_rows_in(prediction.rows):,} or more of the test rows"
