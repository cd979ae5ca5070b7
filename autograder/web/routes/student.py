"""A student's pages. No address names a student: the session does, so there is no other's to ask for."""

from datetime import UTC, datetime
from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Response

from autograder.integrations.otter.archive import is_otter_zip
from autograder.web.records import notebook_download, numbered_attempt
from autograder.web.request import PageRequest, SignedIn, download
from autograder.workflows.publication import preview, published_grade, with_rubric
from autograder.workflows.uploads import Refused, TooLarge, UploadsClosed, hand_in, upload_window

router = APIRouter(prefix="/me")
_REFUSALS = {UploadsClosed: HTTPStatus.FORBIDDEN, TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE}


@router.get("")
def home(request: SignedIn) -> Response:
    return _home_page(request)


def _home_page(request: PageRequest, code: int = HTTPStatus.OK, refusal: str = "") -> Response:
    return request.page(
        "student_home.html",
        code,
        student=request.book.students.get(request.who),
        attempts=request.book.attempts.of(request.who),
        window=upload_window(request.book, request.who, datetime.now(UTC)),
        published=published_grade(request.book, request.who),
        refusal=refusal,
        has_handout=not is_otter_zip(request.book.setup.source),
    )


@router.get("/assignment.zip")
def assignment(request: SignedIn) -> Response:
    if (content := request.site.handout.zip(request.book)) is None:
        raise HTTPException(
            HTTPStatus.SERVICE_UNAVAILABLE, "The download is not ready. Tell the course staff."
        )
    return download(f"{request.book.assignment.id}.zip", content)


@router.post("/attempts")
def upload(request: SignedIn) -> Response:
    try:
        if (chosen := request.file("notebook")) is None:
            raise Refused("Choose a file first.")
        attempt, new = hand_in(request.book, request.who, *chosen, begun=request.http.state.arrived)
    except Refused as refusal:
        return _home_page(request, _REFUSALS.get(type(refusal), HTTPStatus.BAD_REQUEST), str(refusal))
    again = f"This is the same file as attempt {attempt.number}, so that receipt stands."
    return request.done(f"/me/attempts/{attempt.number}", "Your notebook is handed in." if new else again)


@router.get("/attempts/{number}")
def receipt(number: int, request: SignedIn) -> Response:
    attempt = numbered_attempt(request.book, request.who, number)
    student = request.book.students.get(request.who)
    return request.page(
        "student_attempt.html", student=student, attempt=attempt, **vars(preview(request.book, attempt))
    )


@router.get("/attempts/{number}/notebook")
def notebook(number: int, request: SignedIn) -> Response:
    return notebook_download(request.book, request.who, number)


@router.get("/progress")
def progress(request: SignedIn) -> dict[str, str]:
    return {
        "state": str(sum(attempt.status == "pending" for attempt in request.book.attempts.of(request.who)))
    }


@router.get("/feedback")
def feedback(request: SignedIn) -> Response:
    grade = published_grade(request.book, request.who)
    if grade is None or grade.result is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "Your feedback is not published yet.")
    return request.page(
        "student_feedback.html",
        student=grade.student,
        grade=grade,
        result=with_rubric(request.book, grade, grade.result),
        cells=request.book.attempts.cells(grade.attempt),
    )
