"""One student's submission, and what staff can change about it."""

from datetime import UTC
from typing import Annotated

from fastapi import APIRouter, Query, Response

from autograder.gradebook import deadlines
from autograder.gradebook.grade import StudentGrade
from autograder.intake.times import parse_time
from autograder.model.errors import AutograderError
from autograder.web.records import notebook_download, numbered_attempt
from autograder.web.rendering import student_url
from autograder.web.request import SignedIn
from autograder.web.review import entries_of
from autograder.web.stamps import require_unchanged, stamp

router = APIRouter(prefix="/staff/student")
StudentId = Annotated[str, Query(alias="id")]


def _overrides_stamp(grade: StudentGrade) -> str:
    return stamp(grade.attempt.sha256 if grade.attempt else None, *grade.overrides.values())


def _extension_stamp(grade: StudentGrade) -> str:
    return stamp(f"{grade.student.extended_to} {grade.student.lateness_waived}")


@router.get("")
def submission(student: StudentId, request: SignedIn, attempt: int | None = None) -> Response:
    """Shows the attempt that counts, or another as the grader alone scored it."""
    book = request.book
    grade = book.grade(student)
    shown = grade.attempt if attempt is None else numbered_attempt(book, student, attempt)
    counts = shown is None or shown.id == grade.student.counted
    return request.page(
        "submission.html",
        grade=grade,
        attempt=shown,
        counts=counts,
        result=book.attempts.result(shown) if shown and not counts else grade.result,
        entries=entries_of(grade) if counts else [],
        cells=book.attempts.cells(shown),
        attempts=book.attempts.of(student),
        due=deadlines.due(book.assignment.deadline, grade.student),
        changes=book.history(student),
        overrides_stamp=_overrides_stamp(grade),
        extension_stamp=_extension_stamp(grade),
    )


@router.get("/notebook")
def notebook(student: StudentId, attempt: int, request: SignedIn) -> Response:
    return notebook_download(request.book, student, attempt)


@router.post("/override")
def override(student: StudentId, request: SignedIn) -> Response:
    score = request.number("score")
    with request.book.transaction():
        grade = request.book.grade(student)
        require_unchanged(request.text("seen"), _overrides_stamp(grade), "The submission or an override")
        if score is None and request.text("task") not in grade.overrides:
            raise AutograderError("Give the new score.")
        request.book.rulings.override(
            student, request.text("task"), score, who=request.who, why=request.text("why")
        )
    return request.done(student_url(student), "Withdrew the override." if score is None else "Set the score.")


@router.post("/extension")
def extension(student: StudentId, request: SignedIn) -> Response:
    deadline, typed = request.book.assignment.deadline, request.text("until").strip()
    until = parse_time(typed, deadline.due.tzinfo if deadline else UTC) if typed else None
    with request.book.transaction():
        require_unchanged(
            request.text("seen"), _extension_stamp(request.book.grade(student)), "The extension"
        )
        waive = bool(request.text("waive"))
        request.book.students.extend(student, until, waive=waive, who=request.who, why=request.text("why"))
    return request.done(
        student_url(student), "Saved the extension." if until or waive else "No extension now."
    )


@router.post("/count")
def count_attempt(student: StudentId, attempt: int, request: SignedIn) -> Response:
    request.book.attempts.choose(student, attempt, who=request.who, why=request.text("why"))
    return request.done(student_url(student), f"Attempt {attempt} now counts.")
