"""One signed-in request: who made it, its form, and the ways to answer it."""

import hashlib
import hmac
import re
import secrets
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from http import HTTPStatus
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import FormData, UploadFile

from autograder.gradebook.access import User
from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.term import Term
from autograder.intake.sheets import parse_number
from autograder.model.errors import AutograderError
from autograder.web.messages import for_page
from autograder.web.rendering import templates
from autograder.web.sessions import BrowserSession, Download, Flash, FormAccepted
from autograder.web.site import ServedAssignment, Site
from autograder.web.stamps import stamp

LONGEST_FILE_NAME = 150
MOST_FILES = 50
MOST_FIELDS = {"staff": 20_000, "student": 10}
"""A review can tick every student of a large class."""


class PageRequest:
    def __init__(self, http: Request) -> None:
        self.http = http
        self.form: FormData = getattr(http.state, "form", FormData())
        self.site: Site = http.app.state.site
        self.term: Term = self.site.term
        self.user: User = http.state.user
        self.who: str = self.user.person
        self.served: ServedAssignment = http.state.served
        """The assignment that the address names. On the term's own pages it is None."""
        self.base: str = self.served.base if self.served else ""
        """What routes and templates put before an address, to stay within the assignment."""

    @property
    def book(self) -> Gradebook:
        return self.served.book

    @cached_property
    def student(self) -> str:
        """The signed-in student's id in this assignment's gradebook."""
        return self.term.student_in(self.book, self.who)

    @cached_property
    def sections(self) -> list[str]:
        return sorted({person.section for person in self.term.people.all()} - {""})

    @property
    def section(self) -> str:
        """The one that this member of staff has chosen, while it has students."""
        return self.user.section if self.user.section and self.user.section in self.sections else ""

    def grades(self, book: Gradebook | None = None) -> list[StudentGrade]:
        """Of the chosen section, or else of the whole class."""
        section = self.section
        grades = self.term.grades(book or self.book)
        return [grade for grade in grades if grade.student.section == section] if section else grades

    @property
    def site_url(self) -> str:
        return self.site.url or str(self.http.base_url).rstrip("/")

    @property
    def session(self) -> BrowserSession:
        return self.site.sessions.setdefault(self.user.session, BrowserSession())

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
        served, is_staff = self.served, self.user.role == "staff"
        books = [served.book] if served else self.term.books.values()
        roots = {self.term.folder, *(root for book in books for root in (book.folder, book.setup.source))}
        html = templates.get_template(template).render(
            user=self.user,
            term=self.term,
            assignment=served and served.book.assignment,
            base=self.base,
            path=self.http.state.path,
            here_again=self._here_again(),
            sections=self.sections if is_staff else [],
            section=self.section,
            # A page that refreshes itself in another tab must not take the message away.
            flash=Flash() if "x-refresh" in self.http.headers else self.session.take_flash(),
            for_page=cache(partial(for_page, roots=list(roots))),
            **values,
        )
        return HTMLResponse(html.encode(errors="replace"), code)

    def _here_again(self) -> str:
        """The address that loads this page again. The answer to a form has none."""
        if self.http.method == "POST":
            return "/staff"
        return f"{self.http.state.path}?{self.http.url.query}".removesuffix("?")

    def done(self, address: str, flash: str = "") -> Response:
        return FormAccepted(self.base + address, Flash(flash))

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
        yield PageRequest(http)
        return
    async with http.form(max_files=MOST_FILES, max_fields=MOST_FIELDS[http.state.user.role]) as form:
        if not hmac.compare_digest(str(form.get("token")).encode(), http.state.user.form_token.encode()):
            raise HTTPException(
                HTTPStatus.FORBIDDEN,
                "This form is from an earlier sign-in or another site. Load its page again.",
            )
        http.state.form = form
        yield PageRequest(http)


SignedIn = Annotated[PageRequest, Depends(_read)]
"""The argument of every route. For a POST, it checks the form's token."""
