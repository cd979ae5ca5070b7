"""Personal links, and the sessions that opening one starts."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import GRADER, now
from autograder.gradebook.students import IN_CLASS
from autograder.intake.sheets import csv_bytes
from autograder.model.errors import AutograderError

Role = Literal["staff", "student"]
SESSION_SECONDS = 30 * 24 * 3600
LONGEST_NAME = 80
_ADMITTED = f"(role = 'staff' OR person IN (SELECT id FROM students WHERE {IN_CLASS}))"


class Link(BaseModel):
    role: Role
    person: str
    made_at: datetime
    opened_at: datetime | None
    revoked: bool


@dataclass(frozen=True)
class User:
    role: Role
    person: str
    """A student's id, or the name that the history gives a member of staff."""
    hide_names: bool
    session: str
    """The session's digest."""
    form_token: str
    """Proves that a form came from one of this session's own pages."""


def link_address(site_url: str, secret: str) -> str:
    return f"{site_url}/link/{secret}"


def staff_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or name.casefold() == GRADER:
        raise AutograderError(
            f"A staff link needs a name of up to {LONGEST_NAME} characters, other than {GRADER!r}."
        )
    return name


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Access:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._site_id = book.setting("web_id")

    def cookie_name(self, role: Role) -> str:
        """Cookies ignore ports, so each gradebook has its own. With one a role, a TA can hold both."""
        return f"autograder-{role}-{self._site_id}"

    def links(self, role: Role) -> dict[str, Link]:
        query = "SELECT *, digest IS NULL AS revoked FROM web_links WHERE role = ? ORDER BY person"
        return {row["person"]: Link(**row) for row in self._book.rows(query, role)}

    def issue(
        self, role: Role, person: str, *, who: str, sign_out: bool = True, except_session: str = ""
    ) -> str:
        """Returns the new link's secret, which cannot be had again. The person's earlier link ends."""
        secret = secrets.token_urlsafe(32)
        with self._book.transaction():
            if sign_out:
                self._end_sessions(role, person, except_session)
            self._book.rows(
                """INSERT INTO web_links (role, person, digest, made_at) VALUES (?, ?, ?, ?)
                ON CONFLICT (role, person)
                DO UPDATE SET digest = excluded.digest, made_at = excluded.made_at, opened_at = NULL""",
                *(role, person, _digest(secret), now()),
            )
            self._log(who, "Made", role, person)
        return secret

    def student_sheet(self, students: Iterable[str], site_url: str, *, who: str) -> bytes:
        """Issues a link for each of the students, as a CSV for a mail merge."""
        rows = [["student", "name", "email", "link"]]
        with self._book.transaction():
            for student in map(self._book.students.get, students):
                address = link_address(site_url, self.issue("student", student.id, who=who))
                rows.append([student.id, student.name, student.email, address])
        return csv_bytes(rows, encoding="utf-8-sig")

    def unlinked_students(self) -> list[str]:
        """Those who never had a link. Someone whose link was revoked gets another only by name."""
        had = self.links("student")
        return [student.id for student in self._book.students.all() if student.id not in had]

    def linked_students(self) -> list[str]:
        links = self.links("student")
        return [one.id for one in self._book.students.all() if one.id in links and not links[one.id].revoked]

    def revoke(self, role: Role, person: str, *, who: str) -> None:
        """Ends the link and every session that it started."""
        with self._book.transaction():
            if person not in self.links(role):
                raise AutograderError(f"{person} has no {role} link.")
            self._book.rows("UPDATE web_links SET digest = NULL WHERE role = ? AND person = ?", role, person)
            self._end_sessions(role, person)
            self._log(who, "Revoked", role, person)

    def sign_in(self, secret: str) -> tuple[Role, str] | None:
        """The link's role and the secret of a new session, if the link is valid."""
        query = f"SELECT role, person FROM web_links WHERE digest = ? AND {_ADMITTED}"
        with self._book.transaction():
            for role, person in self._book.rows(query, _digest(secret)):
                session = secrets.token_urlsafe(32)
                ends_at = time.time() + SESSION_SECONDS
                self._book.rows("DELETE FROM web_sessions WHERE ends_at < ?", time.time())
                self._book.put(
                    "web_sessions", digest=_digest(session), role=role, person=person, ends_at=ends_at
                )
                self._book.rows("UPDATE web_links SET opened_at = ? WHERE digest = ?", now(), _digest(secret))
                return role, session
        return None

    def user(self, role: Role, session: str) -> User | None:
        query = f"""SELECT person, hide_names FROM web_sessions JOIN web_links USING (role, person)
            WHERE web_sessions.digest = ? AND role = ? AND ends_at > ? AND {_ADMITTED}"""
        for person, hide_names in self._book.rows(query, _digest(session), role, time.time()):
            token = hmac.new(session.encode(), b"form", "sha256").hexdigest()
            return User(role, person, bool(hide_names), _digest(session), token)
        return None

    def sign_out(self, user: User) -> None:
        self._book.rows("DELETE FROM web_sessions WHERE digest = ?", user.session)

    def hide_names(self, user: User, hidden: bool) -> None:
        query = "UPDATE web_links SET hide_names = ? WHERE role = ? AND person = ?"
        self._book.rows(query, hidden, user.role, user.person)

    def _end_sessions(self, role: Role, person: str, except_session: str = "") -> None:
        query = "DELETE FROM web_sessions WHERE role = ? AND person = ? AND digest != ?"
        self._book.rows(query, role, person, except_session)

    def _log(self, who: str, verb: str, role: Role, person: str) -> None:
        student = person if role == "student" else None
        self._book.log(who, f"{verb} the {role} link of {person}", student=student)
