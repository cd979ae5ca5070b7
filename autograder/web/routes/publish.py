"""Publishing feedback, and the exports."""

import tempfile
from collections import Counter
from pathlib import Path

from fastapi import Response

from autograder.gradebook.totals import Unfinished
from autograder.model.archive import zip_bytes
from autograder.model.errors import AutograderError
from autograder.report.outputs import SCORES, scores_csv
from autograder.web.request import SignedIn, download
from autograder.web.routing import PageRouter
from autograder.workflows import publication
from autograder.workflows.export import export_class
from autograder.workflows.marks_sheet import marks_csv

router = PageRouter(prefix="/staff/publish")
_UNFINISHED: dict[str, Unfinished] = {"skip": "skip", "include": "include"}


@router.get("")
def publish_page(request: SignedIn) -> Response:
    book = request.book
    grades = request.site.cache.grades()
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
    publication.withdraw(request.book, who=request.who)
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
    book, unfinished = request.book, _UNFINISHED.get(request.text("unfinished"), "refuse")
    if unfinished == "refuse" and any(grade.blockers for grade in book.grades()):
        raise AutograderError(
            "Some totals are not final. Finish them, or choose what the export does with them."
        )
    with request.saved_sheet("sheet") as sheet, tempfile.TemporaryDirectory() as out:
        column = request.text("column").strip() or None
        exported = export_class(book, Path(out), sheet, column=column, unfinished=unfinished, who=request.who)
        files = {path.name: path.read_bytes() for path in exported.files}
    if exported.notes:
        files["READ-ME-FIRST.txt"] = "\n".join([*exported.notes, ""]).encode()
    return request.done_with_file(f"{book.assignment.id}-export.zip", zip_bytes(files))
