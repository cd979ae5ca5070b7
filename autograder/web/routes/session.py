"""What every page offers, in an assignment or not: signing out, a section, held files and the history."""

from http import HTTPStatus
from typing import Annotated

from fastapi import HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from autograder.web.request import SignedIn, download
from autograder.web.routing import INSTRUCTORS_ONLY, PageRouter
from autograder.web.sessions import HELD_MINUTES, Download

router = PageRouter()
HISTORY_PAGE = 200


@router.post("/me/sign-out")
@router.post("/staff/sign-out")
def sign_out(request: SignedIn) -> Response:
    request.site.access.sign_out(request.user)
    request.site.sessions.pop(request.user.session, None)
    response = RedirectResponse("/signed-out", HTTPStatus.SEE_OTHER)
    response.delete_cookie(request.site.access.cookie_name(request.user.role))
    return response


@router.post("/staff/section")
def choose_section(request: SignedIn) -> Response:
    section, back = request.text("section"), request.text("back")
    request.site.access.choose_section(request.user, section if section in request.sections else "")
    return request.done(back if back.startswith("/staff") else "/staff")


@router.get("/staff/download", dependencies=INSTRUCTORS_ONLY)
def held_download(request: SignedIn, key: str = "") -> Response:
    """The file that a form of this session made."""
    if (file := request.session.held(Download).get(key)) is None:
        text = f"A file is kept for {HELD_MINUTES} minutes, and this one is gone. Load its page again."
        raise HTTPException(HTTPStatus.GONE, text)
    return download(*file)


@router.get("/staff/history")
def history(request: SignedIn, before: Annotated[int | None, Query(ge=0, lt=2**63)] = None) -> Response:
    database = request.book if request.base else request.term.database
    changes = database.history(limit=HISTORY_PAGE + 1, before=before)
    return request.page("history.html", changes=changes[:HISTORY_PAGE], more=len(changes) > HISTORY_PAGE)
