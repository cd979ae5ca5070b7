"""Fetches a student's attempts and runs for a page."""

from contextlib import suppress
from http import HTTPStatus

from fastapi import HTTPException, Response

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.model.cells import Cell
from autograder.model.evidence import Evidence
from autograder.model.evidence_file import EvidenceError
from autograder.web.visit import download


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


def evidence_of(book: Gradebook, attempt: Attempt | None) -> Evidence | None:
    """Scores and answers stand without the run, so a page does not fail for a lost file."""
    with suppress(EvidenceError):
        return book.attempts.evidence(attempt) if attempt else None
    return None


def cells_of(evidence: Evidence | None) -> list[Cell]:
    return evidence.log.cells if evidence else []
