"""The class at a glance, and the history of changes."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from autograder.gradebook.database import Change
from autograder.web.overview import matches, sorted_by, summarise
from autograder.web.visit import Admitted
from autograder.web.worker import last_change

router = APIRouter(prefix="/staff")
HISTORY_PAGE = 200


@router.get("")
def class_page(visit: Admitted, sort: str = "name", descending: bool = False, only: str = "") -> Response:
    state = progress(visit)["state"]
    grades = visit.site.roll.grades()
    shown = [grade for grade in grades if not only or matches(grade, only)]
    return visit.page(
        "class.html",
        overview=summarise(visit.book.assignment, grades),
        grades=sorted_by(shown, sort, descending),
        size=len(grades),
        queue=visit.book.attempts.progress(),
        problem=visit.site.worker.problem,
        published=visit.book.published,
        state=state,
        sort=sort,
        descending=descending,
        only=only,
    )


@router.get("/progress")
def progress(visit: Admitted) -> dict[str, str]:
    """Differs whenever the class page would. A regrade that moves no score leaves no history."""
    waiting, stuck = len(visit.book.attempts.outstanding()), bool(visit.site.worker.problem)
    return {"state": f"{last_change(visit.book)}-{waiting}-{stuck}"}


@router.post("/regrade")
def regrade(visit: Admitted) -> Response:
    visit.book.log(visit.who, "Asked for what is pending, failed or out of date to be graded")
    visit.site.worker.regrade()
    return visit.done("/staff", "Grading has started. Marks and decisions stay as they are.")


@router.get("/history")
def history(visit: Admitted, before: Annotated[int | None, Query(ge=0, lt=2**63)] = None) -> Response:
    query = "SELECT * FROM history WHERE ? IS NULL OR id < ? ORDER BY id DESC LIMIT ?"
    changes = [Change(**row) for row in visit.book.rows(query, before, before, HISTORY_PAGE + 1)]
    return visit.page("history.html", changes=changes[:HISTORY_PAGE], more=len(changes) > HISTORY_PAGE)
