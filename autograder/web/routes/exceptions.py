"""The exceptions that instructors make for a student: deadlines, attempts, excuses and groups."""

from datetime import UTC, datetime

from fastapi import Response

from autograder.intake.times import parse_time
from autograder.model.errors import AutograderError
from autograder.web.records import StudentId, chosen_members
from autograder.web.rendering import student_url
from autograder.web.request import SignedIn
from autograder.web.routing import INSTRUCTORS_ONLY, PageRouter
from autograder.web.shown import unchanged
from autograder.workflows.uploads import upload_window

router = PageRouter(prefix="/staff/student", dependencies=INSTRUCTORS_ONLY)


@router.post("/extension")
def extension(student: StudentId, request: SignedIn) -> Response:
    deadline, typed = request.book.assignment.deadline, request.text("until").strip()
    waive = bool(request.text("waive"))
    with unchanged(request, student, "extension"):
        if not typed and not waive:
            raise AutograderError('Give a time, or tick "No deadline at all".')
        until = None if waive else parse_time(typed, deadline.due.tzinfo if deadline else UTC)
        for member in chosen_members(request, student):
            request.book.students.extend(member, until, waive=waive, who=request.who, why=request.text("why"))
    return request.done(student_url(student), "Saved the extension.")


@router.post("/extension/withdraw")
def withdraw_extension(student: StudentId, request: SignedIn) -> Response:
    with unchanged(request, student, "extension"):
        for member in chosen_members(request, student):
            request.book.students.extend(member, None, who=request.who, why="")
    return request.done(student_url(student), "Withdrew the extension.")


@router.post("/count")
def count_attempt(student: StudentId, attempt: int, request: SignedIn) -> Response:
    with unchanged(request, student, "counted"):
        request.book.attempts.choose(student, attempt, who=request.who, why=request.text("why"))
    return request.done(student_url(student), f"Attempt {attempt} now counts.")


@router.post("/give-back")
def give_back(student: StudentId, attempt: int, request: SignedIn) -> Response:
    request.book.attempts.give_back(student, attempt, who=request.who, why=request.text("why"))
    closed = upload_window(request.book, student, datetime.now(UTC)).closed_because
    still = f' They still cannot upload, and read: "{closed}"' if closed else ""
    return request.done(student_url(student), f"Gave attempt {attempt} back.{still}")


@router.post("/excuse")
def excuse(student: StudentId, request: SignedIn) -> Response:
    excused = bool(request.text("excused"))
    with unchanged(request, student, "excuse"):
        request.book.students.excuse(student, excused, who=request.who, why=request.text("why"))
    return request.done(student_url(student), "They are excused." if excused else "Withdrew the excuse.")


@router.post("/group")
def set_group(student: StudentId, request: SignedIn) -> Response:
    name = request.text("group").strip()
    with unchanged(request, student, "group"):
        request.book.groups.set(student, name, who=request.who, why=request.text("why"))
    return request.done(student_url(student), f"They are now in {name}." if name else "They now work alone.")
