"""Fetches a student's attempts and group for a page."""

from http import HTTPStatus
from typing import Annotated

from fastapi import HTTPException, Query, Response

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.students import Student
from autograder.web.request import PageRequest, download

StudentId = Annotated[str, Query(alias="id")]


def group_members(book: Gradebook, student: str) -> dict[str, Student]:
    """By id. Empty for someone who works alone."""
    members = book.groups.members(student)
    return {member: book.students.get(member) for member in members} if len(members) > 1 else {}


def chosen_members(request: PageRequest, student: str) -> list[str]:
    """Those whom a form on this student's page acts on."""
    return list(request.book.groups.members(student)) if request.text("whole_group") else [student]


def numbered_attempt(book: Gradebook, student: str, number: int) -> Attempt:
    for attempt in book.attempts.of(student):
        if attempt.number == number:
            return attempt
    raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no attempt {number}.")


def notebook_download(book: Gradebook, student: str, number: int) -> Response:
    attempt = numbered_attempt(book, student, number)
    content = book.attempts.notebook(attempt)
    kind = "zip" if content.startswith(b"PK") else "ipynb"
    return download(f"{book.assignment.id}-attempt-{number}.{kind}", content)
