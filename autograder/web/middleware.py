"""What every request passes before a route sees it. A path that is not named here is closed."""

import re
from datetime import UTC, datetime
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.gradebook.access import Role, User
from autograder.model.counting import counted
from autograder.report.environment import STYLE_HASH, render_document
from autograder.web.site import ASSIGNMENT_PREFIX, Site

ROLES: dict[str, tuple[Role, ...]] = {
    "": ("staff", "student"),
    "static": ("staff", "student"),
    "staff": ("staff",),
    "me": ("student",),
}
"""Who may enter, by the first part of the path after any assignment's prefix."""
_PATH = re.compile(
    f"(?:{ASSIGNMENT_PREFIX.format(assignment_id='(?P<assignment>[^/]+)')}(?=/staff|/me))?"
    "(?P<path>/?(?P<area>[^/]*).*)",
    re.DOTALL,
)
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


def closed(status: int = HTTPStatus.FORBIDDEN) -> Response:
    text = "Open the link that the course staff gave you. If it no longer works, ask them for a new one."
    return notice(status, "This page needs your personal link", text)


def _too_many(seconds: int) -> Response:
    text = f"Nothing was changed or handed in. Try again in {counted(seconds, 'second')}."
    return _retry_after(seconds, notice(HTTPStatus.TOO_MANY_REQUESTS, "Too many requests", text))


def _retry_after(seconds: int, response: Response) -> Response:
    response.headers["Retry-After"] = str(seconds)
    return response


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
        parts = _PATH.fullmatch(request.scope["path"])
        assert parts
        area, reading = parts["area"], request.method in ("GET", "HEAD")
        access, limit = self._site.access, self._site.rate_limit
        if area == "signed-out":
            return notice(HTTPStatus.OK, "Signed out", "Open your personal link to come back.")
        if area == "link" and reading:
            if (link := access.find(parts["path"].removeprefix("/link/"))) is None:
                return self._refusal_of_stranger(request)
            wait = limit.request(link.role, link.person, reading=False)
            return _too_many(wait) if wait else None
        users = (
            access.user(role, request.cookies.get(access.cookie_name(role), ""))
            for role in ROLES.get(area, ())
        )
        user = request.state.user = next(filter(None, users), None)
        if user is None:
            return self._refusal_of_stranger(request)
        if wait := limit.request(user.role, user.person, reading=reading):
            return _too_many(wait)
        request.state.path, request.state.served = parts["path"], None
        if area in ("staff", "me") and not self._find_assignment(request, user, parts["assignment"]):
            text = "There is no such assignment, or it is not open yet."
            return notice(HTTPStatus.NOT_FOUND, "Nothing to show", text)
        return None if reading else self._refusal_of_change(request, user)

    def _refusal_of_stranger(self, request: Request) -> Response:
        wait = self._site.rate_limit.failure(request.client.host if request.client else "")
        return _retry_after(wait, closed(HTTPStatus.TOO_MANY_REQUESTS)) if wait else closed()

    def _find_assignment(self, request: Request, user: User, name: str | None) -> bool:
        """Whether the user may see what the address names. Until it opens, it is not there for a student."""
        site = self._site
        if site.term.alone and name is None:
            (name,) = site.term.books
        site.grader.refresh(site.term.books.get(name or ""))
        if name is None:
            return True
        served = request.state.served = site.assignments.get(name)
        return served is not None and (
            user.role == "staff" or served.book.assignment.is_open(request.state.arrived)
        )

    def _refusal_of_change(self, request: Request, user: User) -> Response | None:
        if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return notice(HTTPStatus.FORBIDDEN, "Nothing was changed", "The request came from another site.")
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            return notice(
                HTTPStatus.LENGTH_REQUIRED, "Nothing was changed", "The request must state its length."
            )
        upload_mb = request.state.served.book.assignment.limits.upload_mb if request.state.served else 0
        limit = STAFF_FORM_MB if user.role == "staff" else upload_mb
        if int(length) > (limit << 20) + FORM_OVERHEAD:
            text = f"The file is larger than the limit of {limit} MB. Go back and choose a smaller one."
            return notice(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "Nothing was received", text)
        return None
