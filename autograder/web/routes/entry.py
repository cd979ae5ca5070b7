"""Coming in through a link, and the static files."""

from http import HTTPStatus

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from autograder.gradebook.access import SESSION_SECONDS
from autograder.web.middleware import closed
from autograder.web.rendering import STATIC
from autograder.web.request import SignedIn
from autograder.web.routing import PageRouter
from autograder.web.site import Site

router = PageRouter()
HOMES = {"staff": "/staff", "student": "/me"}


@router.get("/link/{secret}")
def open_link(secret: str, request: Request) -> Response:
    """Trades the link for a cookie, and takes its secret out of the address bar."""
    site: Site = request.app.state.site
    if not (signed_in := site.access.sign_in(secret)):
        return closed()
    role, session = signed_in
    response = RedirectResponse(HOMES[role], HTTPStatus.SEE_OTHER)
    response.set_cookie(
        site.access.cookie_name(role),
        session,
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",  # With `strict`, a link opened from web mail would arrive without its cookie.
        secure=(site.url or request.url.scheme).startswith("https"),
    )
    return response


@router.get("/")
def home(request: SignedIn) -> Response:
    return RedirectResponse(HOMES[request.user.role], HTTPStatus.SEE_OTHER)


@router.get("/static/{name}")
def static_file(name: str) -> Response:
    if name not in STATIC:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    content, media_type = STATIC[name]
    return Response(content, media_type=media_type, headers={"Cache-Control": "private, max-age=86400"})
