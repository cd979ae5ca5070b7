"""One assignment's class at a glance."""

from datetime import UTC, datetime

from fastapi import Response

from autograder.web.needs import needs_of
from autograder.web.overview import failed_check, matches, sorted_by, summarise
from autograder.web.request import SignedIn
from autograder.web.routing import INSTRUCTORS_ONLY, PageRouter
from autograder.workflows.publication import is_published

router = PageRouter(prefix="/staff")


@router.get("")
def class_page(request: SignedIn, sort: str = "name", descending: bool = False, only: str = "") -> Response:
    state = request.served.state
    grades = request.grades()
    shown = [grade for grade in grades if not only or matches(grade, only)]
    return request.page(
        "class.html",
        overview=summarise(request.book.assignment, grades),
        needs=needs_of(request.book, grades),
        grades=sorted_by(shown, sort, descending),
        size=len(grades),
        statuses=request.book.attempts.progress(),
        queue=request.served.queue,
        failed_check=failed_check,
        published=is_published(request.book),
        is_open=request.book.assignment.is_open(datetime.now(UTC)),
        state=state,
        sort=sort,
        descending=descending,
        only=only,
    )


@router.get("/progress")
def progress(request: SignedIn) -> dict[str, str]:
    return {"state": request.served.state}


@router.post("/regrade", dependencies=INSTRUCTORS_ONLY)
def regrade(request: SignedIn) -> Response:
    request.book.log(request.who, "Asked for what is pending, failed or out of date to be graded")
    request.served.queue.regrade()
    return request.done("/staff", "Grading has started. Marks and decisions stay as they are.")
