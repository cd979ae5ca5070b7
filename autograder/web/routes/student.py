"""A student's pages. No address names a student: the session does, so there is no other's to ask for."""

from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from autograder.gradebook.attempts import Attempt
from autograder.integrations.otter.archive import is_otter_zip
from autograder.web.handin import Refused, hand_in, window
from autograder.web.publication import is_published, with_rubric
from autograder.web.records import notebook_download, numbered_attempt
from autograder.web.visit import Admitted, Visit, download

router = APIRouter(prefix="/me")
_BEFORE_PUBLICATION: Any = {"id", "title", "skipped", "public_checks", "error", "error_cell"}
"""The fields of a task that say nothing of its graded checks or its score."""


@router.get("")
def home(visit: Admitted) -> Response:
    return _home_page(visit)


def _home_page(visit: Visit, code: int = HTTPStatus.OK, refusal: str = "") -> Response:
    grade = visit.book.grade(visit.who)
    published = grade.total is not None or grade.result is not None
    return visit.page(
        "student_home.html",
        code,
        student=grade.student,
        attempts=visit.book.attempts.of(visit.who),
        window=window(visit.book, visit.who, datetime.now(UTC)),
        published=grade if published and is_published(visit.book, grade.student.counted) else None,
        refusal=refusal,
        has_handout=not is_otter_zip(visit.book.setup.source),
    )


@router.get("/assignment.zip")
def assignment(visit: Admitted) -> Response:
    if (content := visit.site.handout.zip(visit.book)) is None:
        raise HTTPException(
            HTTPStatus.SERVICE_UNAVAILABLE, "The download is not ready. Tell the course staff."
        )
    return download(f"{visit.book.assignment.id}.zip", content)


@router.post("/attempts")
def upload(visit: Admitted) -> Response:
    try:
        if (chosen := visit.file("notebook")) is None:
            raise Refused("Choose a file first.")
        attempt, new = hand_in(visit.book, visit.who, *chosen, begun=visit.request.state.arrived)
    except Refused as refusal:
        return _home_page(visit, refusal.status, str(refusal))
    again = f"This is the same file as attempt {attempt.number}, so that receipt stands."
    return visit.done(f"/me/attempts/{attempt.number}", "Your notebook is handed in." if new else again)


@router.get("/attempts/{number}")
def receipt(number: int, visit: Admitted) -> Response:
    attempt = numbered_attempt(visit.book, visit.who, number)
    student = visit.book.students.get(visit.who)
    return visit.page("student_attempt.html", student=student, attempt=attempt, **_preview(visit, attempt))


def _preview(visit: Visit, attempt: Attempt) -> dict[str, Any]:
    """The template is given only what a student may see, so that no edit to it can show more."""
    result = visit.book.attempts.result(attempt)
    if result is None or result.status != "graded":
        reason = "" if result is None or result.status == "grader_error" else result.reason
        return {"reason": reason}
    evidence = visit.book.attempts.evidence(attempt)
    return {
        "tasks": [task.model_dump(include=_BEFORE_PUBLICATION) for task in result.tasks],
        "answered": {task.id for task in result.tasks if task.answer and task.score is None},
        "findings": result.invariants,
        "timeline": result.timeline,
        "notes": evidence.log.notes if evidence else [],
        "cells": evidence.log.cells if evidence else [],
    }


@router.get("/attempts/{number}/notebook")
def notebook(number: int, visit: Admitted) -> Response:
    return notebook_download(visit.book, visit.who, number)


@router.get("/progress")
def progress(visit: Admitted) -> dict[str, str]:
    return {"state": str(sum(attempt.status == "pending" for attempt in visit.book.attempts.of(visit.who)))}


@router.get("/feedback")
def feedback(visit: Admitted) -> Response:
    grade = visit.book.grade(visit.who)
    if grade.result is None or not is_published(visit.book, grade.student.counted):
        raise HTTPException(HTTPStatus.NOT_FOUND, "Your feedback is not published yet.")
    return visit.page(
        "student_feedback.html",
        student=grade.student,
        grade=grade,
        result=with_rubric(visit.book, grade, grade.result),
        cells=visit.book.attempts.cells(grade.attempt),
    )
