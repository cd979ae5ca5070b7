"""A term: a folder with one gradebook an assignment, and a file of its own for the people."""

import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from autograder.course.term import UNNAMED, TermRules
from autograder.gradebook.book import Gradebook, holds_gradebook
from autograder.gradebook.database import Database
from autograder.gradebook.enrolments import Enrolments
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.grade_cache import GradeCache
from autograder.gradebook.slip_days import share_out
from autograder.gradebook.students import Students
from autograder.gradebook.totals import some
from autograder.model.errors import AutograderError
from autograder.model.files import write_whole


class TermDatabase(Database):
    """It has a gradebook's schema and version, so that people, links and history work alike in both."""

    file_name, store_name = "term.sqlite", ".term"


def is_term(folder: Path) -> bool:
    return not holds_gradebook(folder) and (has_term_file(folder) or bool(_gradebook_folders(folder)))


def has_term_file(folder: Path) -> bool:
    return any((folder / name).exists() for name in (TermDatabase.file_name, TermDatabase.store_name))


def _gradebook_folders(folder: Path) -> list[Path]:
    """A hidden folder may be a backup in the making."""
    return [path for path in sorted(folder.glob("[!.]*")) if holds_gradebook(path)]


class Term:
    """Threads share it. A folder of one assignment is a term too, whose people are its students.

    Call none of its methods inside a gradebook's transaction.
    """

    def __init__(self, database: Database, opened: ExitStack, *, to_read: bool = False) -> None:
        self.database, self.folder, self.people = database, database.folder, Students(database)
        self.alone = isinstance(database, Gradebook)
        self.books: dict[str, Gradebook] = {}
        """By assignment, in the course's order."""
        self.enclosing: Term | None = None
        """The term that a lone assignment's folder lies in."""
        self._opened, self._to_read = opened, to_read
        self._enrolments = Enrolments(database)
        self._found: dict[Path, Gradebook] = {}
        self._caches: dict[Path, GradeCache] = {}
        self._first_seen: dict[Gradebook, int] = {}
        self._refreshing = threading.RLock()
        self._changes: object = None
        if isinstance(database, Gradebook):
            self.books = {database.assignment.id: database}
            self._first_seen[database] = database.last_change()

    @classmethod
    def open(cls, folder: Path, *, to_read: bool = False, create: bool = False) -> Self:
        """With `create`, a folder that holds nothing yet becomes a term."""
        with ExitStack() as opened:
            if holds_gradebook(folder) or not (create or is_term(folder)):
                book = opened.enter_context(Gradebook.open(folder, to_read=to_read))
                term = cls(book, opened)
                if around := cls.around(book):
                    term.enclosing = opened.enter_context(around)
            else:
                term = cls(opened.enter_context(_open_database(folder, to_read)), opened, to_read=to_read)
                term.refresh()
            term._opened = opened.pop_all()
            return term

    @classmethod
    def around(cls, book: Gradebook, *, create: bool = False) -> Self | None:
        """The term that the gradebook lies in, if that folder has been used as one, or with `create`."""
        parent = book.folder.parent
        if book.read_only or holds_gradebook(parent) or not (create or has_term_file(parent)):
            return None
        return cls.open(parent, to_read=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def title(self) -> str:
        return (
            self.database.assignment.title if self.alone else self.database.setting("title", self.folder.name)
        )

    @property
    def rules(self) -> TermRules:
        return TermRules(**self.database.setting("rules", {}))

    def configure(self, title: str, rules: TermRules, order: Sequence[str]) -> None:
        """Take over the course's name, its rules and the order of its assignments."""
        settings = {"title": title, "rules": rules.model_dump(mode="json"), "order": list(order)}
        with self.database.transaction():
            for name, value in settings.items():
                if self.database.setting(name) != value:
                    self.database.set(name, value)

    def book(self, assignment: str) -> Gradebook:
        if assignment not in self.books:
            raise AutograderError(
                f"The term has no {assignment}. It has: {', '.join(self.books) or 'nothing'}."
            )
        return self.books[assignment]

    def grades(self, book: Gradebook) -> list[StudentGrade]:
        return self._caches.setdefault(book.folder, GradeCache(book)).grades()

    def refresh(self) -> list[str]:
        """Find new gradebooks, join their students to the term's people, and share out slip days.

        Returns notes on where the roster's groups were used.
        """
        if self.alone:
            return self.enclosing.refresh() if self.enclosing else []
        with self._refreshing:
            self._find_books()
            books, rules = list(self.books.values()), self.rules
            # Taken first: a change that slips in after it is then seen next time, and never missed.
            changes = rules, self.database.last_change(), [(b.last_change(), b.assignment) for b in books]
            if changes == self._changes:
                return []
            with self.database.transaction():  # One process at a time.
                notes = self._enrolments.follow(books)
                share_out(rules.slip_days, {book: self.people_in(book) for book in books})
            self._changes = changes
            return notes

    def changed_books(self) -> list[Gradebook]:
        """Since the term was opened."""
        return [book for book in self.books.values() if book.last_change() != self._first_seen.get(book)]

    def people_in(self, book: Gradebook) -> dict[str, str]:
        """The person whom each of its students is."""
        if self.alone:
            return {student.id: student.id for student in book.students.all() if not student.is_group}
        return self._enrolments.of(book)

    def person_of(self, book: Gradebook, student: str) -> str | None:
        return student if self.alone else self._enrolments.person_of(book, student)

    def student_in(self, book: Gradebook, person: str) -> str:
        """Someone who is not on the roster gets a place in the gradebook now, if they have none."""
        return person if self.alone else self._enrolments.student_in(book, person)

    def join(self, book: Gradebook, student: str, person: str, *, who: str) -> None:
        """Say whose work it is that matches nobody on the roster."""
        if self.alone:
            raise AutograderError(f"{self.folder} is no term. A roster with more ids can join the two.")
        with self._refreshing:
            self._enrolments.join(list(self.books.values()), book, student, person, who=who)
            self.refresh()

    def remove_from_roster(self, people: Sequence[str], *, who: str) -> None:
        """They keep their work and marks."""
        with self._refreshing, self.database.transaction():
            for book in () if self.alone else self.books.values():
                leaving = [student for student, person in self.people_in(book).items() if person in people]
                book.students.remove_from_roster(leaving, who=who)
            self.people.remove_from_roster(people, who=who)
        self.refresh()

    def notices(self) -> list[str]:
        """What staff should put right."""
        notices = [
            f"{folder.name} is left out, as {used.folder.name} holds {_name(book)} too."
            for folder, book in self._found.items()
            if (used := self.books.get(_name(book), book)) is not book
        ]
        everyone = self.people.all()
        unlisted = {person.id for person in everyone if not person.on_roster}
        for name, book in self.books.items() if len(unlisted) < len(everyone) and not self.alone else ():
            if found := [
                s for s, p in self.people_in(book).items() if p in unlisted and book.students.has(s)
            ]:
                notices.append(f"In {name}, not matched to anyone on the roster: {some(sorted(found))}.")
        return notices

    def _find_books(self) -> None:
        folders = _gradebook_folders(self.folder)
        self._found = {folder: book for folder, book in self._found.items() if folder in folders}
        for folder in folders:
            if folder not in self._found and (book := self._open_book(folder)):
                self._found = self._found | {folder: self._opened.enter_context(book)}
                self._first_seen[book] = book.last_change()
        by_id = defaultdict(list)
        for folder, book in self._found.items():
            by_id[_name(book)].append(folder)
        order = [name for name in self.database.setting("order", []) if name in by_id]
        self.books = {name: self._found[_chosen(name, by_id[name])] for name in [*order, *sorted(by_id)]}

    def _open_book(self, folder: Path) -> Gradebook | None:
        """None for one that `grade` is only now making."""
        read_only = self.database.read_only or Gradebook.is_read_only(folder, allowed=self._to_read)
        book = Gradebook(folder.resolve(), read_only=read_only)
        if book.setting("assignment"):
            return book
        book.close()
        return None


def _name(book: Gradebook) -> str:
    """Its assignment's id, unless that cannot tell it from the others."""
    return re.sub(r"[^\w-]+", "-", book.folder.name) if book.assignment.id == UNNAMED else book.assignment.id


def _chosen(assignment: str, folders: Sequence[Path]) -> Path:
    named = [folder for folder in folders if folder.name == assignment]
    if len(named or folders) > 1:
        raise AutograderError(
            f"{' and '.join(map(str, folders))} each hold {assignment}. "
            f"Rename the one that counts to {assignment}, or move the rest out of the term's folder."
        )
    return (named or folders)[0]


def _open_database(folder: Path, to_read: bool) -> TermDatabase:
    read_only = TermDatabase.is_read_only(folder, allowed=to_read)
    folder.mkdir(parents=True, exist_ok=True)
    database = TermDatabase(folder.resolve(), read_only=read_only)
    # With it, a term whose file is lost is refused, and never starts anew without its links.
    if not read_only and not (marker := folder / database.store_name / "in-use").exists():
        write_whole(marker, b"")
    return database
