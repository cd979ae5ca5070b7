"""Fetches a student's attempts for a page."""

from http import HTTPStatus

from fastapi import HTTPException, Response

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.web.request import download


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
