"""Personal links, and the sessions that opening one starts."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import GRADER, Database, now
from autograder.gradebook.students import Student
from autograder.gradebook.term import Term
from autograder.intake.sheets import csv_bytes
from autograder.model.errors import AutograderError

Role = Literal["staff", "student"]
SESSION_SECONDS = 30 * 24 * 3600
LONGEST_NAME = 80


class Link(BaseModel):
    role: Role
    person: str
    made_at: datetime
    opened_at: datetime | None
    revoked: bool
    instructor: bool
    """Of staff, whether they are an instructor and not a TA."""


@dataclass(frozen=True)
class User:
    role: Role
    person: str
    """A student's id in the term, or the name that the history gives a member of staff."""
    instructor: bool
    hide_names: bool
    section: str
    """The one that a member of staff has chosen to see, if any."""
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
    """A folder that was moved into the term keeps its links, which stand for the same people here."""

    def __init__(self, term: Term) -> None:
        self._term, self._db = term, term.database
        self._site_id = self._db.setting("web_id")

    def cookie_name(self, role: Role) -> str:
        """Cookies ignore ports, so each term has its own. With one a role, a TA can hold both."""
        return f"autograder-{role}-{self._site_id}"

    def links(self, role: Role) -> dict[str, Link]:
        """By person. Of several, it is the term's own, or else one that works."""
        own = {link.person: link for _, _, link in self._stored([self._db], "role = ?", role)}
        brought = (link for _, _, link in self._stored(self._folders(), "role = ?", role))
        links = {link.person: link for link in sorted(brought, key=lambda link: not link.revoked)} | own
        return dict(sorted(links.items()))

    def issue(
        self,
        role: Role,
        person: str,
        *,
        who: str,
        instructor: bool | None = None,
        sign_out: bool = True,
        except_session: str = "",
    ) -> str:
        """Returns the new link's secret, which cannot be had again. The person's earlier link ends.

        Unless `instructor` is given, staff keep their role, and a new member is an instructor.
        """
        secret = secrets.token_urlsafe(32)
        with self._db.transaction():
            if role == "staff" and (held := self.links(role).get(person)):
                self._adopt(held)
            if sign_out:
                self._end_access([person], role, except_session)
            self._store(role, person, secret, who)
            if instructor is not None:
                self.set_instructor(person, instructor, who=who)
        return secret

    def student_sheet(self, students: Sequence[str], site_url: str, *, who: str) -> bytes:
        """Issues a link for each of the students, as a CSV for a mail merge."""
        rows = [["student", "name", "email", "link"]]
        with self._db.transaction():
            self._end_access(students, "student")
            for student in map(self._term.people.get, students):
                self._store("student", student.id, secret := secrets.token_urlsafe(32), who)
                rows.append([student.id, student.name, student.email, link_address(site_url, secret)])
        return csv_bytes(rows, encoding="utf-8-sig")

    def students(self) -> list[Student]:
        """Those who can have a link."""
        return [student for student in self._term.people.all() if not student.is_group]

    def unlinked_students(self) -> list[str]:
        """Those who never had a link. Someone whose link was revoked gets another only by name."""
        had = self.links("student")
        return [student.id for student in self.students() if student.id not in had]

    def linked_students(self) -> list[str]:
        links = self.links("student")
        return [one.id for one in self.students() if one.id in links and not links[one.id].revoked]

    def revoke(self, role: Role, person: str, *, who: str) -> None:
        """Ends each of their links, and every session that one started."""
        with self._db.transaction():
            self._adopt(self._link_of(role, person))
            self._db.update("web_links", {"role": role, "person": person}, digest=None)
            self._end_access([person], role)
            self._log(who, "Revoked", role, person)

    def set_instructor(self, person: str, instructor: bool, *, who: str) -> None:
        """It holds at once, in sessions that are open too."""
        with self._db.transaction():
            if (link := self._link_of("staff", person)).instructor != instructor:
                self._adopt(link)
                self._db.update("web_links", {"role": "staff", "person": person}, instructor=instructor)
                self._db.log(who, f"Made {person} {'an instructor' if instructor else 'a TA'}")

    def find(self, secret: str) -> Link | None:
        """The link, if it is valid."""
        for _, _, link in self._stored([self._db, *self._folders()], "digest = ?", _digest(secret)):
            own = self._stored([self._db], "role = ? AND person = ?", link.role, link.person)
            if self._is_admitted(link.role, link.person) and not any(held.revoked for _, _, held in own):
                return link
        return None

    def sign_in(self, secret: str) -> tuple[Role, str] | None:
        """The link's role and the secret of a new session, if the link is valid."""
        with self._db.transaction():
            if (link := self.find(secret)) is None:
                return None
            self._adopt(link)
            session, ends_at = secrets.token_urlsafe(32), time.time() + SESSION_SECONDS
            self._db.rows("DELETE FROM web_sessions WHERE ends_at < ?", time.time())
            self._db.put(
                "web_sessions", digest=_digest(session), role=link.role, person=link.person, ends_at=ends_at
            )
            self._db.update("web_links", {"role": link.role, "person": link.person}, opened_at=now())
            return link.role, session

    def user(self, role: Role, session: str) -> User | None:
        query = """SELECT person, instructor, hide_names, section
            FROM web_sessions JOIN web_links USING (role, person)
            WHERE web_sessions.digest = ? AND role = ? AND ends_at > ?"""
        for person, instructor, hide_names, section in self._db.rows(
            query, _digest(session), role, time.time()
        ):
            if self._is_admitted(role, person):
                token = hmac.new(session.encode(), b"form", "sha256").hexdigest()
                instructs = role == "staff" and bool(instructor)
                return User(role, person, instructs, bool(hide_names), section, _digest(session), token)
        return None

    def sign_out(self, user: User) -> None:
        self._db.rows("DELETE FROM web_sessions WHERE digest = ?", user.session)

    def hide_names(self, user: User, hidden: bool) -> None:
        self._db.update("web_links", {"role": user.role, "person": user.person}, hide_names=hidden)

    def choose_section(self, user: User, section: str) -> None:
        self._db.update("web_links", {"role": user.role, "person": user.person}, section=section)

    def _folders(self) -> list[Gradebook]:
        return [] if self._term.alone else list(self._term.books.values())

    def _stored(
        self, databases: Iterable[Database], where: str, *values: str
    ) -> Iterator[tuple[Database, str, Link]]:
        """Each link with the term's id for its person, after where it is stored and under what id."""
        query = f"SELECT *, digest IS NULL AS revoked FROM web_links WHERE {where}"
        for database in databases:
            for row in database.rows(query, *values):
                person = row["person"]
                if row["role"] == "student" and database is not self._db and isinstance(database, Gradebook):
                    person = self._term.person_of(database, person)
                if person:
                    yield database, row["person"], Link(**{**row, "person": person})

    def _link_of(self, role: Role, person: str) -> Link:
        if (link := self.links(role).get(person)) is None:
            raise AutograderError(f"{person} has no {role} link.")
        return link

    def _is_admitted(self, role: Role, person: str) -> bool:
        return role == "staff" or self._term.people.has(person)

    def _adopt(self, link: Link) -> None:
        """Sessions and settings need a row in the term. Its digest is of no secret that anyone holds."""
        self._db.rows(
            """INSERT OR IGNORE INTO web_links (role, person, digest, made_at, instructor)
            VALUES (?, ?, ?, ?, ?)""",
            *(link.role, link.person, None if link.revoked else secrets.token_hex(32)),
            *(link.made_at.isoformat(), link.instructor),
        )

    def _store(self, role: Role, person: str, secret: str, who: str) -> None:
        self._db.rows(
            """INSERT INTO web_links (role, person, digest, made_at) VALUES (?, ?, ?, ?)
            ON CONFLICT (role, person)
            DO UPDATE SET digest = excluded.digest, made_at = excluded.made_at, opened_at = NULL""",
            *(role, person, _digest(secret), now()),
        )
        self._log(who, "Made", role, person)

    def _end_access(self, people: Sequence[str], role: Role, except_session: str = "") -> None:
        """Ends their sessions, and the links that they have from folders."""
        sessions = "DELETE FROM web_sessions WHERE role = ? AND person = ? AND digest != ?"
        for person in people:
            self._db.rows(sessions, role, person, except_session)
        for folder, known_as, link in self._stored(self._folders(), "role = ? AND digest NOT NULL", role):
            if link.person in people:
                folder.update("web_links", {"role": role, "person": known_as}, digest=None)
                folder.rows(sessions, role, known_as, "")

    def _log(self, who: str, verb: str, role: Role, person: str) -> None:
        student = person if role == "student" else None
        self._db.log(who, f"{verb} the {role} link of {person}", student=student)
