"""The router of every page, which makes each change safe to send twice, and the guard against TAs."""

from collections.abc import Callable
from functools import partial, wraps
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from autograder.web.request import PageRequest


async def _require_instructor(request: Request) -> None:
    if not request.state.user.instructor:
        raise HTTPException(HTTPStatus.FORBIDDEN, "This is for instructors. Ask one of them.")


INSTRUCTORS_ONLY = [Depends(_require_instructor)]
"""As the `dependencies` of a route or a router. Other staff routes are open to TAs."""


class PageRouter(APIRouter):
    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        changes = "POST" in (options.get("methods") or ())
        super().add_api_route(path, _once(endpoint) if changes else endpoint, **options)


def _once(endpoint: Callable[..., Response]) -> Callable[..., Response]:
    @wraps(endpoint)
    def route(request: PageRequest, **parts: Any) -> Response:
        change = partial(endpoint, request=request, **parts)
        return request.session.once(request.form_id, request.entries_digest(), change)

    return route
