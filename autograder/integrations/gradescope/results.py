"""A result as Gradescope's `results.json`. All output is plain text, since some of it is the student's."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent
from typing import Any

from autograder.course.config import Assignment
from autograder.integrations.gradescope.visibility import Visibility
from autograder.model.cells import Cell, CellError
from autograder.model.counting import counted
from autograder.model.pasted_images import without_images
from autograder.model.results import CheckResult, Finding, Result, Status, TaskResult
from autograder.report.wording import VERDICTS, points, rule

Json = dict[str, Any]


def results(
    assignment: Assignment, result: Result, cells: Sequence[Cell], visibility: Visibility, note: str
) -> Json:
    """Public checks, errors and the method are shown at once, and scores when `visibility` says."""
    written = {task.id for task in assignment.tasks if task.written}
    automatic = [task for task in result.tasks if task.id not in written]
    tests = [
        _public_checks(result.tasks, written, cells),
        *(_finding(finding.early) for finding in result.invariants),
        *(_finding(f) | {"visibility": visibility} for f in result.invariants if f.without_points),
        *(
            _written(task, visibility) if task.id in written else _task(task, result.invariants, visibility)
            for task in result.tasks
        ),
    ]
    score = round(sum(task.score or 0 for task in automatic), 2)
    needs_review = any(finding.status == "review" for finding in result.invariants)
    return _document("graded", score, [note, *result.notes], tests, needs_review)


def not_graded(status: Status, reason: str) -> Json:
    advice = "Nothing was scored. Hand in this assignment's notebook, or tell the course staff if you did."
    return _document(status, 0, [], [_test("Your submission", [reason, advice], passed=False)], False)


def grader_fault(details: str) -> Json:
    """Gradescope requires a score. The details can quote a graded check, so only staff see them."""
    apology = "The fault is the grader's, not yours, and this 0 is not your grade. Tell the course staff."
    tests = [
        _test("The grader failed", [apology], passed=False),
        _test("For the course staff", [details], passed=False, visibility=Visibility.HIDDEN),
    ]
    return _document("grader_error", 0, [], tests, True)


def _document(status: Status, score: float, notes: list[str], tests: list[Json], needs_review: bool) -> Json:
    return {
        "score": score,
        "output": "\n".join(filter(None, notes)),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": Visibility.VISIBLE,
        "stdout_visibility": Visibility.HIDDEN,
        "extra_data": {"status": status, "needs_review": needs_review},
        "tests": tests,
    }


def _test(name: str, lines: Iterable[str], passed: bool, visibility: Visibility = Visibility.VISIBLE) -> Json:
    output = "\n".join(filter(None, lines))
    return {
        "name": name,
        "status": "passed" if passed else "failed",
        "visibility": visibility,
        "output": output,
    }


def _public_checks(tasks: Sequence[TaskResult], written: set[str], cells: Sequence[Cell]) -> Json:
    lines = [line for cell in cells if cell.task is None for line in _error(cell.error, cell.number)][:1]
    passed = not lines
    for task in (task for task in tasks if not task.skipped):
        own = [*_error(task.error, task.error_cell), *_checks(task.public_checks)]
        if task.id in written:
            own.append("Your answer was found." if task.answer else "No written answer was found.")
        lines += [_title(task), indent("\n".join(own), "  ")] if own else []
        unanswered = task.id in written and not task.answer
        passed &= not task.error and not unanswered and all(check.passed for check in task.public_checks)
    return _test("Public checks, which carry no points", lines, passed)


def _finding(finding: Finding) -> Json:
    lines = [finding.message]
    if finding.status == "fail":
        lines += [rule(finding.id).why, finding.advice]
    if finding.status == "review":
        lines += ["This could not be settled from the run. It costs nothing unless staff find a fault."]
    name = f"Method: {rule(finding.id).title}{f', task {finding.task}' * bool(finding.task)}"
    test = _test(f"{name} ({VERDICTS[finding.status].lower()})", lines, finding.status == "pass")
    if finding.status in ("review", "not_run"):
        del test["status"]  # Gradescope would show either as a failure.
    return test | {"tags": [finding.id, finding.status]}


def _task(task: TaskResult, findings: Sequence[Finding], visibility: Visibility) -> Json:
    lines = ["Optional, and skipped."] * task.skipped + [
        *_error(task.error, task.error_cell),
        *_checks(task.checks),
    ]
    if task.penalty:
        lines.append(f"Broken rules cost {counted(task.penalty, 'point')}:")
        lines += [f"  {f.message}" for f in findings if f.status == "fail" and f.task == task.id]
    test = _test(_title(task), lines, task.skipped or (task.score or 0) >= task.max_score, visibility)
    return test | {"score": task.score or 0, "max_score": 0 if task.optional else task.max_score}


def _written(task: TaskResult, visibility: Visibility) -> Json:
    """Its points belong to a manually graded question in Gradescope's outline."""
    lines = [f"A person marks this, out of {points(task.max_score)}."]
    lines += [without_images(task.answer.text)] if task.answer else ["No written answer was found."]
    test = _test(_title(task), lines, task.skipped or bool(task.answer), visibility)
    return test | {"score": 0, "max_score": 0}


def _title(task: TaskResult) -> str:
    return f"Task {task.id}: {task.title}{' (extra credit)' * task.optional}"


def _error(error: CellError | None, cell: int | None) -> Iterator[str]:
    if error:
        yield f"Cell {cell} stopped with {error.name}: {error.message[:600]} {error.hint}".strip()


def _checks(checks: Iterable[CheckResult]) -> Iterator[str]:
    for check in checks:
        worth = f" ({points(check.score)} / {points(check.max_score)})" * bool(check.max_score)
        yield f"{'✓' if check.passed else '~' if check.partial_credit else '✕'} {check.title}{worth}"
        if check.message:
            yield indent(check.message, "    ")
