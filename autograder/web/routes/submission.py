"""One student's submission, and the scores that staff set by hand."""

from fastapi import Response

from autograder.gradebook import deadlines
from autograder.model.errors import AutograderError
from autograder.web import shown
from autograder.web.records import (
    StudentId,
    chosen_members,
    group_members,
    notebook_download,
    numbered_attempt,
)
from autograder.web.rendering import student_url
from autograder.web.request import SignedIn
from autograder.web.review import entries_of
from autograder.web.routing import PageRouter
from autograder.workflows import marking

router = PageRouter(prefix="/staff/student")


@router.get("")
def submission(student: StudentId, request: SignedIn, attempt: int | None = None) -> Response:
    """Shows the attempt that counts, or another as the grader alone scored it."""
    book = request.book
    # Taken first: a change that slips in after them is then met as a conflict.
    stamps, grade = shown.stamps(book, student), book.grade(student)
    chosen = grade.attempt if attempt is None else numbered_attempt(book, student, attempt)
    counts = chosen is None or chosen.id == grade.student.counted
    return request.page(
        "submission.html",
        grade=grade,
        attempt=chosen,
        counts=counts,
        result=book.attempts.result(chosen) if chosen and not counts else grade.result,
        entries=entries_of(grade) if counts else [],
        cells=book.attempts.cells(chosen),
        attempts=book.attempts.of(student),
        members=group_members(book, student),
        threads=book.requests.of(student),
        due=deadlines.due(book.assignment.deadline, grade.student),
        changes=book.history(student),
        stamps=stamps,
    )


@router.get("/notebook")
def notebook(student: StudentId, attempt: int, request: SignedIn) -> Response:
    return notebook_download(request.book, student, attempt)


@router.post("/override")
def override(student: StudentId, request: SignedIn) -> Response:
    with shown.unchanged(request, student, "overrides"):
        if (score := request.number("score")) is None:
            raise AutograderError("Give the new score.")
        members = chosen_members(request, student)
        marking.override(
            request.book, members, request.text("task"), score, who=request.who, why=request.text("why")
        )
    return request.done(student_url(student), f"Set the score{' of the whole group' * (len(members) > 1)}.")


@router.post("/override/withdraw")
def withdraw_override(student: StudentId, request: SignedIn) -> Response:
    with shown.unchanged(request, student, "overrides"):
        members = chosen_members(request, student)
        marking.override(request.book, members, request.text("task"), None, who=request.who, why="")
    return request.done(student_url(student), "Withdrew the override.")
