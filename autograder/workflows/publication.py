"""Publishing, and what a student may see before and after it."""

from dataclasses import dataclass, field
from typing import Any

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.model.cells import Cell
from autograder.model.results import Cause, CellActivity, CheckResult, Finding, Result, TaskResult

_BEFORE_PUBLICATION: Any = {"id", "title", "skipped", "public_checks", "error", "error_cell"}
"""The fields of a task that say nothing of its graded checks or its score."""


def publish(book: Gradebook, *, who: str) -> None:
    """Covers the attempts received so far. A later one would otherwise show its score as soon as it ran."""
    with book.transaction():
        book.set("web_published_through", book.attempts.latest_id())
        book.set("published", True)
        book.log(who, "Published the scores")


def withdraw(book: Gradebook, *, who: str) -> None:
    with book.transaction():
        book.set("published", False)
        book.log(who, "Withdrew the scores")


def is_published(book: Gradebook, attempt: int | None = None) -> bool:
    """With no attempt, whether anything is."""
    through = int(book.setting("web_published_through", attempt or 0))
    return bool(book.setting("published")) and (attempt or 0) <= through


def published_grade(book: Gradebook, student: str) -> StudentGrade | None:
    """The student's grade, if there is one and they may see it."""
    grade = book.grade(student)
    exists = grade.total is not None or grade.result is not None
    return grade if exists and is_published(book, grade.student.counted) else None


@dataclass(frozen=True)
class Preview:
    """All that a student may see of an attempt before publication."""

    reason: str = ""
    causes: list[Cause] = field(default_factory=list)
    tasks: list[dict[str, Any]] = field(default_factory=list)
    answered: set[str] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)
    timeline: list[CellActivity] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)


def preview(book: Gradebook, attempt: Attempt) -> Preview:
    result = book.attempts.result(attempt)
    if result is None or result.status != "graded":
        return Preview(reason="" if result is None or result.status == "grader_error" else result.reason)
    evidence = book.attempts.evidence(attempt)
    return Preview(
        causes=result.causes,
        tasks=[task.model_dump(include=_BEFORE_PUBLICATION) for task in result.tasks],
        answered={task.id for task in result.tasks if task.answer and task.score is None},
        findings=result.invariants,
        timeline=result.timeline,
        notes=evidence.log.notes if evidence else [],
        cells=evidence.log.cells if evidence else [],
    )


def with_rubric(book: Gradebook, grade: StudentGrade, result: Result) -> Result:
    """The result, with each written task's rubric listed as its checks."""
    tasks = [
        task.model_copy(update={"checks": [*task.checks, *_rubric_lines(book, grade, task)]})
        for task in result.tasks
    ]
    return result.model_copy(update={"tasks": tasks})


def _rubric_lines(book: Gradebook, grade: StudentGrade, task: TaskResult) -> list[CheckResult]:
    mark = grade.marks.get(task.id)
    if mark is None or not mark.items or task.id in grade.overrides:
        return []
    # What a marker added for one student, or a deduction, is listed only where it applies.
    lines = [
        (item.text, item.points if item.id in mark.items else 0, max(item.points, 0))
        for item in book.rubric.items(task.id)
        if item.id in mark.items or (item.configured_points is not None and item.points > 0)
    ]
    if mark.adjustment:
        lines.append(("The marker's adjustment", mark.adjustment, 0))
    return [
        CheckResult(title=title, passed=score >= most, score=score, max_score=most)
        for title, score, most in lines
    ]
