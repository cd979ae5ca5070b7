"""One student's submission, and what staff can change about it."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Query, Response

from autograder.gradebook import deadlines
from autograder.gradebook.grade import StudentGrade
from autograder.intake.times import parse_time
from autograder.model.errors import AutograderError
from autograder.web.records import notebook_download, numbered_attempt
from autograder.web.rendering import student_url
from autograder.web.request import PageRequest, SignedIn
from autograder.web.review import entries_of
from autograder.web.routing import PageRouter
from autograder.web.stamps import require_unchanged, stamp
from autograder.workflows.uploads import upload_window, uses_an_attempt

router = PageRouter(prefix="/staff/student")
StudentId = Annotated[str, Query(alias="id")]


def _overrides_stamp(grade: StudentGrade) -> str:
    return stamp(grade.attempt.sha256 if grade.attempt else None, *grade.overrides.values())


def _extension_stamp(grade: StudentGrade) -> str:
    return stamp(f"{grade.student.extended_to} {grade.student.lateness_waived}")


def _require_overrides_as_shown(request: PageRequest, student: str) -> None:
    grade = request.book.grade(student)
    held = [
        f"{override.who} set {f'task {task}' if task else 'the total'} to {override.score:g}."
        for task, override in grade.overrides.items()
    ]
    now = " ".join([*(held or ["Nothing is overridden now."]), _counting(grade)])
    require_unchanged(request.text("seen"), _overrides_stamp(grade), "The submission or an override", now)


def _require_extension_as_shown(request: PageRequest, student: str) -> None:
    grade = request.book.grade(student)
    until = grade.student.extended_to
    now = f"It now ends on {until:%d %b %Y, %H:%M %Z}." if until else "There is none now."
    now = "They now have no deadline." if grade.student.lateness_waived else now
    require_unchanged(request.text("seen"), _extension_stamp(grade), "The extension", now)


def _counting(grade: StudentGrade) -> str:
    return f"Attempt {grade.attempt.number} counts." if grade.attempt else ""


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
        uses_an_attempt=uses_an_attempt,
        overrides_stamp=_overrides_stamp(grade),
        extension_stamp=_extension_stamp(grade),
    )


@router.get("/notebook")
def notebook(student: StudentId, attempt: int, request: SignedIn) -> Response:
    return notebook_download(request.book, student, attempt)


@router.post("/override")
def override(student: StudentId, request: SignedIn) -> Response:
    with request.book.transaction():
        _require_overrides_as_shown(request, student)
        if (score := request.number("score")) is None:
            raise AutograderError("Give the new score.")
        request.book.rulings.override(
            student, request.text("task"), score, who=request.who, why=request.text("why")
        )
    return request.done(student_url(student), "Set the score.")


@router.post("/override/withdraw")
def withdraw_override(student: StudentId, request: SignedIn) -> Response:
    with request.book.transaction():
        _require_overrides_as_shown(request, student)
        request.book.rulings.override(student, request.text("task"), None, who=request.who, why="")
    return request.done(student_url(student), "Withdrew the override.")


@router.post("/extension")
def extension(student: StudentId, request: SignedIn) -> Response:
    deadline, typed = request.book.assignment.deadline, request.text("until").strip()
    waive = bool(request.text("waive"))
    with request.book.transaction():
        _require_extension_as_shown(request, student)
        if not typed and not waive:
            raise AutograderError('Give a time, or tick "No deadline at all".')
        until = None if waive else parse_time(typed, deadline.due.tzinfo if deadline else UTC)
        request.book.students.extend(student, until, waive=waive, who=request.who, why=request.text("why"))
    return request.done(student_url(student), "Saved the extension.")


@router.post("/extension/withdraw")
def withdraw_extension(student: StudentId, request: SignedIn) -> Response:
    with request.book.transaction():
        _require_extension_as_shown(request, student)
        request.book.students.extend(student, None, who=request.who, why="")
    return request.done(student_url(student), "Withdrew the extension.")


@router.post("/count")
def count_attempt(student: StudentId, attempt: int, request: SignedIn) -> Response:
    with request.book.transaction():
        grade = request.book.grade(student)
        counted = stamp(str(grade.student.counted))
        require_unchanged(request.text("seen"), counted, "The attempt that counts", _counting(grade))
        request.book.attempts.choose(student, attempt, who=request.who, why=request.text("why"))
    return request.done(student_url(student), f"Attempt {attempt} now counts.")


@router.post("/give-back")
def give_back(student: StudentId, attempt: int, request: SignedIn) -> Response:
    request.book.attempts.give_back(student, attempt, who=request.who, why=request.text("why"))
    closed = upload_window(request.book, student, datetime.now(UTC)).closed_because
    still = f' They still cannot upload, and read: "{closed}"' if closed else ""
    return request.done(student_url(student), f"Gave attempt {attempt} back.{still}")
