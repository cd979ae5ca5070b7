"""Regrade requests: a student asks on their feedback page, and staff answer from a queue."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Path, Response

from autograder.web.needs import threads_of
from autograder.web.rendering import student_url
from autograder.web.request import SignedIn
from autograder.web.routing import PageRouter
from autograder.web.stamps import require_unchanged, stamp, students_messages
from autograder.workflows import regrade_requests

router = PageRouter()


@router.post("/me/requests")
def ask(request: SignedIn) -> Response:
    book, student = request.book, request.student
    with book.transaction():
        now = "A message was sent from another page. Go back and read it before you send this one."
        require_unchanged(
            request.text("seen"), students_messages(book.requests.of(student)), "A request", now
        )
        regrade_requests.ask(book, student, request.text("about"), request.text("why"), datetime.now(UTC))
    return request.done("/me/feedback", "Your message is sent. The answer will appear on this page.")


@router.get("/staff/requests")
def queue(request: SignedIn, answered: bool = False) -> Response:
    grades = request.grades()
    threads = threads_of(request.book, grades)
    return request.page(
        "requests.html",
        threads=[thread for thread in threads if thread.open != answered],
        size=len(threads),
        answered=answered,
        grades={grade.student.id: grade for grade in grades},
    )


@router.post("/staff/requests/{thread}")
def answer(thread: Annotated[int, Path(ge=0, lt=2**63)], request: SignedIn) -> Response:
    close = not request.text("keep_open")
    with request.book.transaction():
        held = request.book.requests.get(thread)
        now = f'{held.messages[-1].who} wrote: "{held.messages[-1].text}"'
        require_unchanged(request.text("seen"), stamp(held), "The request", now)
        regrade_requests.answer(request.book, thread, request.text("why"), who=request.who, close=close)
    back = student_url(request.text("student")) if request.text("student") else "/staff/requests"
    return request.done(back, "Sent the answer." + " The request stays in the queue." * (not close))
