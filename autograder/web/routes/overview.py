"""The class at a glance, and the history of changes."""

from typing import Annotated

from fastapi import Query, Response

from autograder.model.digests import digest
from autograder.web.overview import failed_check, matches, sorted_by, summarise
from autograder.web.request import SignedIn
from autograder.web.routing import PageRouter
from autograder.workflows.publication import is_published

router = PageRouter(prefix="/staff")
HISTORY_PAGE = 200


@router.get("")
def class_page(request: SignedIn, sort: str = "name", descending: bool = False, only: str = "") -> Response:
    state = progress(request)["state"]
    grades = request.site.cache.grades()
    shown = [grade for grade in grades if not only or matches(grade, only)]
    return request.page(
        "class.html",
        overview=summarise(request.book.assignment, grades),
        grades=sorted_by(shown, sort, descending),
        size=len(grades),
        queue=request.book.attempts.progress(),
        problem=request.site.grader.problem,
        course_problem=request.site.grader.course.problem,
        regrading=request.site.grader.regrading,
        failed_check=failed_check,
        published=is_published(request.book),
        state=state,
        sort=sort,
        descending=descending,
        only=only,
    )


@router.get("/progress")
def progress(request: SignedIn) -> dict[str, str]:
    """Differs whenever the class page would. A regrade that moves no score leaves no history."""
    book, grader = request.book, request.site.grader
    grading = len(book.attempts.outstanding()), grader.regrading, grader.problem
    return {"state": digest(book.last_change(), grading, grader.course.version, grader.course.problem)}


@router.post("/regrade")
def regrade(request: SignedIn) -> Response:
    request.book.log(request.who, "Asked for what is pending, failed or out of date to be graded")
    request.site.grader.regrade()
    return request.done("/staff", "Grading has started. Marks and decisions stay as they are.")


@router.get("/history")
def history(request: SignedIn, before: Annotated[int | None, Query(ge=0, lt=2**63)] = None) -> Response:
    changes = request.book.history(limit=HISTORY_PAGE + 1, before=before)
    return request.page("history.html", changes=changes[:HISTORY_PAGE], more=len(changes) > HISTORY_PAGE)
