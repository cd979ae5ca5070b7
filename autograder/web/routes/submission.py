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
from autograder.web.review import cases_of
from autograder.web.stamps import require_unchanged, stamp
from autograder.web.visit import Admitted

router = APIRouter(prefix="/staff/student")
StudentId = Annotated[str, Query(alias="id")]


def _overrides_stamp(grade: StudentGrade) -> str:
    return stamp(grade.attempt.sha256 if grade.attempt else None, *grade.overrides.values())


def _extension_stamp(grade: StudentGrade) -> str:
    return stamp(f"{grade.student.extended_to} {grade.student.lateness_waived}")


@router.get("")
def submission(student: StudentId, visit: Admitted, attempt: int | None = None) -> Response:
    """Shows the attempt that counts, or another as the grader alone scored it."""
    book = visit.book
    grade = book.grade(student)
    shown = grade.attempt if attempt is None else numbered_attempt(book, student, attempt)
    counts = shown is None or shown.id == grade.student.counted
    return visit.page(
        "submission.html",
        grade=grade,
        attempt=shown,
        counts=counts,
        result=book.attempts.result(shown) if shown and not counts else grade.result,
        cases=list(cases_of(grade)) if counts else [],
        cells=book.attempts.cells(shown),
        attempts=book.attempts.of(student),
        due=deadlines.due(book.assignment.deadline, grade.student),
        changes=book.history(student),
        overrides_stamp=_overrides_stamp(grade),
        extension_stamp=_extension_stamp(grade),
    )


@router.get("/notebook")
def notebook(student: StudentId, attempt: int, visit: Admitted) -> Response:
    return notebook_download(visit.book, student, attempt)


@router.post("/override")
def override(student: StudentId, visit: Admitted) -> Response:
    score = visit.number("score")
    with visit.book.transaction():
        grade = visit.book.grade(student)
        require_unchanged(visit.text("seen"), _overrides_stamp(grade), "The submission or an override")
        if score is None and visit.text("task") not in grade.overrides:
            raise AutograderError("Give the new score.")
        visit.book.rulings.override(student, visit.text("task"), score, who=visit.who, why=visit.text("why"))
    return visit.done(student_url(student), "Withdrew the override." if score is None else "Set the score.")


@router.post("/extension")
def extension(student: StudentId, visit: Admitted) -> Response:
    deadline, typed = visit.book.assignment.deadline, visit.text("until").strip()
    until = parse_time(typed, deadline.due.tzinfo if deadline else UTC) if typed else None
    with visit.book.transaction():
        require_unchanged(visit.text("seen"), _extension_stamp(visit.book.grade(student)), "The extension")
        waive = bool(visit.text("waive"))
        visit.book.students.extend(student, until, waive=waive, who=visit.who, why=visit.text("why"))
    return visit.done(student_url(student), "Saved the extension." if until or waive else "No extension now.")


@router.post("/count")
def count_attempt(student: StudentId, attempt: int, visit: Admitted) -> Response:
    visit.book.attempts.choose(student, attempt, who=visit.who, why=visit.text("why"))
    return visit.done(student_url(student), f"Attempt {attempt} now counts.")
