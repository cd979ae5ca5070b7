"""The router of every page, which makes each change safe to send twice."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from fastapi import APIRouter, Response

from autograder.web.request import PageRequest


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
