"""Publishing, and what a student may see before and after it."""

from dataclasses import dataclass, field
from typing import Any

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.judge.causes import early_causes
from autograder.model.cells import Cell
from autograder.model.results import Cause, CellActivity, Finding

_BEFORE_PUBLICATION: Any = {"id", "title", "skipped", "public_checks", "error", "error_cell"}
"""The fields of a task that say nothing of its graded checks or its score."""


def publish(book: Gradebook, *, who: str) -> None:
    """Covers the attempts received so far. A later one would otherwise show its score as soon as it ran."""
    book.publications.add(book.attempts.latest_id(), who=who)


def is_published(book: Gradebook, attempt: int | None = None) -> bool:
    """With no attempt, whether anything is."""
    return book.publications.first_with(attempt) is not None


def published_grade(book: Gradebook, student: str) -> StudentGrade | None:
    """The grade that the student may see. While a later attempt is unpublished, it is the earlier one's."""
    if not is_published(book):
        return None
    grade: StudentGrade | None = book.grade(student)
    if grade and not is_published(book, grade.student.counted):
        grade = book.replaced_grade(student, book.publications.latest_attempt())
    return grade if grade and (grade.total is not None or grade.result is not None) else None


def show_grade(book: Gradebook, student: str) -> StudentGrade | None:
    """The published grade, for the student's own eyes. Their uploads then stay closed if it is withdrawn."""
    grade = published_grade(book, student)
    if grade and grade.status == "graded" and not grade.student.saw_feedback:
        book.students.note_feedback_seen(student)
    return grade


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
        causes=early_causes(book.assignment, result, evidence.log) if evidence else result.causes,
        tasks=[task.model_dump(include=_BEFORE_PUBLICATION) for task in result.tasks],
        answered={task.id for task in result.tasks if task.answer and task.score is None},
        findings=[finding.early for finding in result.invariants],
        timeline=result.timeline,
        notes=evidence.log.notes if evidence else [],
        cells=evidence.log.cells if evidence else [],
    )
