"""A term's own pages: the student's home, what needs a person, and the table of totals."""

from datetime import UTC, datetime
from functools import partial

from fastapi import Response

from autograder.gradebook.term_total import TermEntry, TermTotal
from autograder.model.digests import digest
from autograder.web.exports import export_zip
from autograder.web.needs import needs_of
from autograder.web.overview import sorted_rows
from autograder.web.records import group_members
from autograder.web.request import SignedIn
from autograder.web.routing import INSTRUCTORS_ONLY, PageRouter
from autograder.web.site import ServedAssignment
from autograder.workflows.publication import is_published, show_grade
from autograder.workflows.term_export import export_term
from autograder.workflows.term_totals import class_table, shown_total
from autograder.workflows.uploads import upload_window

router = PageRouter()


@router.get("/me")
def student_home(request: SignedIn) -> Response:
    now = datetime.now(UTC)
    total, assignments = shown_total(request.term, request.who, now), request.site.assignments
    rows = [
        _students_row(assignments[name], entry.student.id, entry, now)
        for name, entry in total.entries.items()
        if entry.student
    ]
    return request.page("term_student.html", total=total, rows=rows)


def _students_row(
    served: ServedAssignment, student: str, entry: TermEntry, now: datetime
) -> dict[str, object]:
    book = served.book
    published = show_grade(book, student)
    return {
        "entry": entry,
        "base": served.base,
        "attempt": book.attempts.counted(student),
        "window": upload_window(book, student, now),
        "members": group_members(book, student),
        "published": published,
        "threads": book.requests.of(student) if published else [],
    }


@router.get("/staff")
def staff_home(request: SignedIn) -> Response:
    state = progress(request)["state"]
    return request.page(
        "term.html",
        state=state,
        now=datetime.now(UTC),
        rows=[
            (served, needs_of(served.book, request.grades(served.book)), is_published(served.book))
            for served in request.site.assignments.values()
        ],
        notices=[*filter(None, [request.site.grader.problem]), *request.term.notices()],
    )


@router.get("/staff/progress")
def progress(request: SignedIn) -> dict[str, str]:
    """Differs whenever the staff's home page would."""
    now, served = datetime.now(UTC), request.site.assignments.values()
    states = [(one.state, one.book.assignment.is_open(now)) for one in served]
    return {"state": digest(request.term.database.last_change(), request.site.grader.problem, states)}


@router.get("/staff/totals")
def totals(request: SignedIn, sort: str = "name", descending: bool = False) -> Response:
    section, table = request.section, class_table(request.term, datetime.now(UTC))
    shown = [total for total in table if total.person.section == section] if section else table
    return request.page(
        "term_totals.html",
        assignments=request.site.assignments,
        totals=sorted_rows(shown, lambda total: total.person, partial(_points, sort), sort, descending),
        sort=sort,
        descending=descending,
    )


def _points(column: str, total: TermTotal) -> float | None:
    entry = total.entries.get(column.removeprefix("assignment-"))
    return total.total if column == "total" else entry.points if entry else None


@router.post("/staff/totals/export", dependencies=INSTRUCTORS_ONLY)
def export(request: SignedIn) -> Response:
    columns = list(filter(None, map(str.strip, request.text("columns").splitlines())))
    export = partial(export_term, request.term, columns=columns)
    return export_zip(request, request.term.folder.name, export)
