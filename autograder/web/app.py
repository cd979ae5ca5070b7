"""Puts the routes behind the middleware, and turns errors into pages."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from autograder.gradebook.database import Conflict
from autograder.model.errors import AutograderError, Refused
from autograder.web.middleware import HEADERS, AccessMiddleware, closed, notice
from autograder.web.request import PageRequest
from autograder.web.routes import (
    entry,
    exceptions,
    marking,
    overview,
    people,
    publish,
    regrade_requests,
    review,
    rubric,
    session,
    similarity,
    student,
    submission,
    term,
)
from autograder.web.site import ASSIGNMENT_PREFIX, Site

_OF_AN_ASSIGNMENT = (
    student,
    overview,
    submission,
    exceptions,
    rubric,
    marking,
    review,
    regrade_requests,
    similarity,
    publish,
)
_log = logging.getLogger(__name__)


def create_app(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = site
    app.add_middleware(AccessMiddleware, site=site)
    for module in (entry, session, people):
        app.include_router(module.router)
    prefix = "" if site.term.alone else ASSIGNMENT_PREFIX
    for module in _OF_AN_ASSIGNMENT:
        app.include_router(module.router, prefix=prefix)
    if prefix:
        app.include_router(term.router)
        app.include_router(session.router, prefix=prefix)
    for kind in (AutograderError, Refused, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _problem_page)
    app.add_exception_handler(Exception, _fault_page)
    return app


def _problem_page(request: Request, error: Exception) -> Response:
    user = getattr(request.state, "user", None)
    if user is None:
        return closed()
    code, text = int(HTTPStatus.NOT_FOUND), "There is no such page."
    if isinstance(error, HTTPException):
        code, text = error.status_code, text if error.detail == "Not Found" else error.detail
    elif isinstance(error, AutograderError | Refused):
        if user.role == "student" and not isinstance(error, Conflict | Refused):
            # These messages are written for staff, and can name a path or quote the solution.
            _log.error("A student's request failed: %s", error)
            return _fault_page(request, error)
        code = HTTPStatus.CONFLICT if isinstance(error, Conflict) else HTTPStatus.BAD_REQUEST
        text = str(error)
    sent = PageRequest(request)
    return sent.page(
        "problem.html",
        code,
        text=text,
        changing=request.method == "POST",
        typed=sent.text("why") or sent.text("comment"),
        renewed=sent.text("subject") if isinstance(error, Conflict) else "",
    )


def _fault_page(_request: Request, _error: Exception) -> Response:
    text = "The fault is the server's. An upload counts only once it has a receipt, so check yours."
    response = notice(HTTPStatus.INTERNAL_SERVER_ERROR, "Something went wrong", text)
    response.headers.update(HEADERS)  # This handler runs outside the middleware.
    return response
