"""What every request passes before a route sees it. A path that is not named here is closed."""

from datetime import UTC, datetime
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.gradebook.access import Role, User
from autograder.report.environment import STYLE_HASH, render_document
from autograder.web.site import Site

ROLES: dict[str, tuple[Role, ...]] = {
    "": ("staff", "student"),
    "static": ("staff", "student"),
    "staff": ("staff",),
    "me": ("student",),
}
"""Who may enter, by the first part of the path."""
STAFF_FORM_MB = 20
FORM_OVERHEAD = 64 << 10
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {STYLE_HASH}; img-src data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def notice(status: int, heading: str, text: str) -> Response:
    """A page that says nothing about the course."""
    return HTMLResponse(render_document("notice.html", heading=heading, text=text), status)


def closed() -> Response:
    text = "Open the link that the course staff gave you. If it no longer works, ask them for a new one."
    return notice(HTTPStatus.FORBIDDEN, "This page needs your personal link", text)


class AccessMiddleware:
    """It decides from the headers alone, so a stranger's upload is never stored or parsed."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        request.state.arrived = datetime.now(UTC)
        refusal = await run_in_threadpool(self._refusal, request)
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        area = request.scope["path"].removeprefix("/").partition("/")[0]
        reading = request.method in ("GET", "HEAD")
        if area == "link" and reading:
            return None
        if area == "signed-out":
            return notice(HTTPStatus.OK, "Signed out", "Open your personal link to come back.")
        access = self._site.access
        users = (
            access.user(role, request.cookies.get(access.cookie_name(role), ""))
            for role in ROLES.get(area, ())
        )
        user = request.state.user = next(filter(None, users), None)
        if user is None:
            return closed()
        if area != "static":
            self._site.grader.course.refresh()
        return None if reading else self._refusal_of_change(request, user)

    def _refusal_of_change(self, request: Request, user: User) -> Response | None:
        if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return notice(HTTPStatus.FORBIDDEN, "Nothing was changed", "The request came from another site.")
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            return notice(
                HTTPStatus.LENGTH_REQUIRED, "Nothing was changed", "The request must state its length."
            )
        limit = STAFF_FORM_MB if user.role == "staff" else self._site.book.assignment.limits.upload_mb
        if int(length) > (limit << 20) + FORM_OVERHEAD:
            text = f"The file is larger than the limit of {limit} MB. Go back and choose a smaller one."
            return notice(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "Nothing was received", text)
        return None
