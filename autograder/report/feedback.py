"""`feedback.html`: what one student reads about their submission."""

from collections.abc import Sequence

from autograder.gradebook.grade import StudentGrade
from autograder.model.cells import Cell
from autograder.model.results import CheckResult, Result
from autograder.report.environment import render_document


def render_feedback(grade: StudentGrade, cells: Sequence[Cell]) -> str:
    """It leaves out the notes for the marker, and the reason for a grader error, which can quote a check."""
    assignment = grade.settings.assignment
    return render_document(
        "feedback.html", grade=grade, assignment=assignment, result=with_rubric(grade), cells=cells
    )


def with_rubric(grade: StudentGrade) -> Result | None:
    """The result, with each written task's rubric listed as its checks."""
    if grade.result is None:
        return None
    tasks = [
        task.model_copy(update={"checks": [*task.checks, *_rubric_lines(grade, task.id)]})
        for task in grade.result.tasks
    ]
    return grade.result.model_copy(update={"tasks": tasks})


def _rubric_lines(grade: StudentGrade, task: str) -> list[CheckResult]:
    mark = grade.marks.get(task)
    if mark is None or not mark.items or task in grade.overrides:
        return []
    # What a marker added for one student, or a deduction, is listed only where it applies.
    lines = [
        (item.text, item.points if item.id in mark.items else 0, max(item.points, 0))
        for item in grade.settings.rubric.values()
        if item.id in mark.items
        or (item.task == task and item.configured_points is not None and item.points > 0 and not item.removed)
    ]
    if mark.adjustment:
        lines.append(("The marker's adjustment", mark.adjustment, 0))
    return [
        CheckResult(title=title, passed=score >= most, score=score, max_score=most)
        for title, score, most in lines
    ]
