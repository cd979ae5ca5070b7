"""A student's pages. No address names a student: the session does, so there is no other's to ask for."""

from datetime import UTC, datetime
from http import HTTPStatus

from fastapi import HTTPException, Response

from autograder.gradebook import deadlines
from autograder.model.digests import digest
from autograder.model.errors import Refused
from autograder.report.feedback import with_rubric
from autograder.web.records import group_members, notebook_download, numbered_attempt
from autograder.web.request import PageRequest, SignedIn, download
from autograder.web.routing import PageRouter
from autograder.web.stamps import students_messages
from autograder.workflows import regrade_requests
from autograder.workflows.publication import is_published, preview, show_grade
from autograder.workflows.uploads import (
    UploadsClosed,
    UploadTooLarge,
    as_one_file,
    hand_in,
    lateness_on_receipt,
    upload_window,
)

router = PageRouter(prefix="/me")
_REFUSALS = {UploadsClosed: HTTPStatus.FORBIDDEN, UploadTooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE}


@router.get("")
def home(request: SignedIn) -> Response:
    return _home_page(request)


def _home_page(request: PageRequest, code: int = HTTPStatus.OK, refusal: str = "") -> Response:
    recogniser, state = request.served.queue.course.recogniser(), progress(request)["state"]
    window = upload_window(request.book, request.student, datetime.now(UTC))
    if not window.closed_because:
        request.served.queue.expect_upload()
    return request.page(
        "student_home.html",
        code,
        state=state,
        published=show_grade(request.book, request.student),
        student=request.book.students.get(request.student),
        attempts=request.book.attempts.of(request.student),
        window=window,
        refusal=refusal,
        members=group_members(request.book, request.student),
        required=list(recogniser.file_rules.required) if recogniser else [],
        has_handout=not request.book.assignment.source,
    )


@router.get("/assignment.zip")
def assignment(request: SignedIn) -> Response:
    if (content := request.served.queue.course.handout()) is None:
        raise HTTPException(
            HTTPStatus.SERVICE_UNAVAILABLE, "The download is not ready. Tell the course staff."
        )
    return download(f"{request.book.assignment.id}.zip", content)


@router.post("/attempts")
def upload(request: SignedIn) -> Response:
    try:
        chosen = as_one_file(request.book.assignment, request.files("notebook"))
        recogniser = request.served.queue.course.recogniser()
        attempt, new = hand_in(request.book, request.student, *chosen, request.http.state.arrived, recogniser)
    except Refused as refusal:
        return _home_page(request, _REFUSALS.get(type(refusal), HTTPStatus.BAD_REQUEST), str(refusal))
    request.served.queue.wake()
    again = f"This is the same file as attempt {attempt.number}, so that receipt stands."
    return request.done(f"/me/attempts/{attempt.number}", "Your notebook is handed in." if new else again)


@router.get("/attempts/{number}")
def receipt(number: int, request: SignedIn) -> Response:
    state = progress(request)["state"]
    attempt = numbered_attempt(request.book, request.student, number)
    student = request.book.students.get(request.student)
    return request.page(
        "student_attempt.html",
        state=state,
        student=student,
        attempt=attempt,
        due=deadlines.due(request.book.assignment.deadline, student),
        late=lateness_on_receipt(request.book, student, attempt),
        members=group_members(request.book, student.id),
        published=show_grade(request.book, request.student),
        **vars(preview(request.book, attempt)),
    )


@router.get("/attempts/{number}/notebook")
def notebook(number: int, request: SignedIn) -> Response:
    return notebook_download(request.book, request.student, number)


@router.get("/progress")
def progress(request: SignedIn) -> dict[str, str]:
    """Differs whenever the student's pages would, and says nothing of marks that are not published."""
    book, student = request.book, request.book.students.get(request.student)
    attempts = [(one.status, is_published(book, one.id)) for one in book.attempts.of(student.id)]
    window = upload_window(book, student.id, datetime.now(UTC))
    marking = student.changes if is_published(book, student.counted) else None
    return {"state": digest(attempts, student.counted, repr(window), marking)}


@router.get("/feedback")
def feedback(request: SignedIn) -> Response:
    grade = show_grade(request.book, request.student)
    if grade is None or grade.result is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "Your feedback is not published yet.")
    book, student, now = request.book, request.student, datetime.now(UTC)
    threads = book.requests.of(student)
    return request.page(
        "student_feedback.html",
        threads=threads,
        seen=students_messages(threads),
        subjects=regrade_requests.subjects(book, student),
        window=regrade_requests.window(book, student, now),
        may_write=[
            one.subject
            for one in threads
            if not regrade_requests.window(book, student, now, one).closed_because
        ],
        student=grade.student,
        grade=grade,
        result=with_rubric(grade),
        cells=request.book.attempts.cells(grade.attempt),
    )
