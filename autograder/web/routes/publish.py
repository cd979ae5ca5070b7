"""Publishing feedback, and the exports."""

from collections import Counter
from functools import partial

from fastapi import Response

from autograder.report.outputs import SCORES, scores_csv
from autograder.web.exports import export_zip
from autograder.web.request import SignedIn, download
from autograder.web.routing import INSTRUCTORS_ONLY, PageRouter
from autograder.workflows import publication
from autograder.workflows.export import export_class
from autograder.workflows.marks_sheet import marks_csv

router = PageRouter(prefix="/staff/publish", dependencies=INSTRUCTORS_ONLY)


@router.get("")
def publish_page(request: SignedIn) -> Response:
    book = request.book
    grades = request.term.grades(book)
    handed_in = [student.counted for student in book.students.all() if student.counted]
    return request.page(
        "publish.html",
        published=publication.is_published(book),
        handed_in=len(handed_in),
        since=sum(not publication.is_published(book, attempt) for attempt in handed_in),
        unfinished=sum(bool(grade.blockers) for grade in grades),
        blockers=Counter(blocker for grade in grades for blocker in grade.blockers),
    )


@router.post("")
def publish(request: SignedIn) -> Response:
    publication.publish(request.book, who=request.who)
    return request.done("/staff/publish", "Published. Students now see their scores and feedback.")


@router.post("/withdraw")
def withdraw(request: SignedIn) -> Response:
    request.book.publications.withdraw(who=request.who)
    return request.done(
        "/staff/publish",
        "Withdrawn. Students no longer see scores. Uploads stay closed for those who saw theirs.",
    )


@router.get("/scores.csv")
def scores(request: SignedIn) -> Response:
    return download(SCORES, scores_csv(request.book))


@router.get("/marks.csv")
def marks(request: SignedIn) -> Response:
    return download("marks.csv", marks_csv(request.book))


@router.post("/export")
def export(request: SignedIn) -> Response:
    book, column = request.book, request.text("column").strip() or None
    return export_zip(request, book.assignment.id, partial(export_class, book, column=column))
