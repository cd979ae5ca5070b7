"""One signed-in request: who made it, its form, and the ways to answer it."""

import hashlib
import hmac
import re
import secrets
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import FormData, UploadFile

from autograder.gradebook.access import User
from autograder.gradebook.book import Gradebook
from autograder.intake.sheets import parse_number
from autograder.model.errors import AutograderError
from autograder.web.messages import for_page
from autograder.web.rendering import templates
from autograder.web.sessions import Done, Download, Flash, Session
from autograder.web.site import Site
from autograder.web.stamps import stamp

LONGEST_FILE_NAME = 150
MOST_FILES = 50
MOST_FIELDS = {"staff": 20_000, "student": 10}
"""A review can tick every student of a large class."""


@dataclass(frozen=True)
class PageRequest:
    http: Request
    form: FormData

    @property
    def site(self) -> Site:
        site: Site = self.http.app.state.site
        return site

    @property
    def user(self) -> User:
        user: User = self.http.state.user
        return user

    @property
    def book(self) -> Gradebook:
        return self.site.book

    @property
    def who(self) -> str:
        return self.user.person

    @property
    def site_url(self) -> str:
        return self.site.url or str(self.http.base_url).rstrip("/")

    @property
    def session(self) -> Session:
        return self.site.sessions.setdefault(self.user.session, Session())

    @property
    def form_id(self) -> str:
        """Each form on each load of a page has its own. One without is never taken for a repeat."""
        return stamp(self.text("form") or secrets.token_hex())

    def entries_digest(self) -> str:
        parts = [str(self.http.url)]
        for name, value in self.form.multi_items():
            if isinstance(value, UploadFile):
                parts += [name, hashlib.sha256(value.file.read()).hexdigest()]
                value.file.seek(0)
            else:
                parts += [name, value.replace("\r\n", "\n")]
        return stamp(*parts)

    def texts(self, name: str) -> list[str]:
        return [value.replace("\r\n", "\n") for value in self.form.getlist(name) if isinstance(value, str)]

    def text(self, name: str) -> str:
        return "".join(self.texts(name)[:1])

    def number(self, name: str) -> float | None:
        """None for an empty field."""
        typed = self.text(name).strip().replace("−", "-")
        number = parse_number(typed)
        if typed and number is None:
            raise AutograderError(f"{typed!r} is not a number.")
        return number

    def files(self, name: str) -> dict[str, bytes]:
        """By their names, less folders and control characters."""
        files = {}
        for upload in self.form.getlist(name):
            if isinstance(upload, UploadFile) and upload.filename:
                shown = "".join(filter(str.isprintable, PureWindowsPath(upload.filename).name))
                files[shown[-LONGEST_FILE_NAME:] or name] = upload.file.read()
        return files

    @contextmanager
    def saved_sheet(self, name: str) -> Iterator[Path | None]:
        """For the readers of sheets, which take a path."""
        if (upload := next(iter(self.files(name).items()), None)) is None:
            yield None
            return
        with tempfile.TemporaryDirectory() as folder:
            # Under its own name as far as that is safe, since messages quote it.
            path = Path(folder, re.sub(r"[^\w .()-]|^\.", "_", upload[0][-60:]))
            path.write_bytes(upload[1])
            yield path

    def page(self, template: str, code: int = HTTPStatus.OK, /, **values: Any) -> Response:
        html = templates.get_template(template).render(
            user=self.user,
            assignment=self.book.assignment,
            path=self.http.scope["path"],
            # A page that refreshes itself in another tab must not take the message away.
            flash=Flash() if "x-refresh" in self.http.headers else self.session.take_flash(),
            for_page=partial(for_page, roots=(self.book.folder, self.book.setup.source)),
            **values,
        )
        return HTMLResponse(html.encode(errors="replace"), code)

    def done(self, address: str, flash: str = "") -> Response:
        return Done(address, Flash(flash))

    def done_with_file(self, name: str, content: bytes) -> Response:
        return self.done(f"/staff/download?key={self.session.hold(Download(name, content))}")


def download(name: str, content: bytes) -> Response:
    """Whatever it holds, no browser shows or runs it as part of this site."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        content, media_type="application/octet-stream", headers={"Content-Disposition": disposition}
    )


async def _read(http: Request) -> AsyncIterator[PageRequest]:
    if http.method != "POST":
        yield PageRequest(http, FormData())
        return
    async with http.form(max_files=MOST_FILES, max_fields=MOST_FIELDS[http.state.user.role]) as form:
        request = PageRequest(http, form)
        if not hmac.compare_digest(request.text("token").encode(), request.user.form_token.encode()):
            raise HTTPException(
                HTTPStatus.FORBIDDEN,
                "This form is from an earlier sign-in or another site. Load its page again.",
            )
        http.state.form = form
        yield request


SignedIn = Annotated[PageRequest, Depends(_read)]
"""The argument of every route. For a POST, it checks the form's token."""
