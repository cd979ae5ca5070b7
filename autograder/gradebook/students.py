"""The class: who is in it, what other systems call them, and their extensions."""

from collections.abc import Sequence
from datetime import datetime
from itertools import count

from pydantic import BaseModel

from autograder.gradebook.aliases import Aliases
from autograder.gradebook.database import Database
from autograder.gradebook.folders import folder_key, free_folder
from autograder.intake.identity import Identity
from autograder.model.errors import AutograderError

IN_CLASS = "(on_roster OR counted IS NOT NULL OR id IN (SELECT student FROM overrides))"
"""Leaves out those who left the roster with nothing to their name."""


class Student(BaseModel):
    id: str
    name: str
    email: str
    on_roster: bool
    folder: str | None
    """Holds their result and feedback, from their first attempt on."""
    counted: int | None
    """The id of the attempt that counts."""
    extended_to: datetime | None
    lateness_waived: bool
    changes: int
    written: int


class Students:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.aliases = Aliases(database)

    def all(self) -> list[Student]:
        return [
            Student(**row) for row in self._db.rows(f"SELECT * FROM students WHERE {IN_CLASS} ORDER BY id")
        ]

    def has(self, student: str) -> bool:
        return bool(self._db.rows(f"SELECT 1 FROM students WHERE id = ? AND {IN_CLASS}", student))

    def get(self, student: str) -> Student:
        for row in self._db.rows("SELECT * FROM students WHERE id = ?", student):
            return Student(**row)
        raise AutograderError(f"The gradebook has no student {student!r}. scores.csv lists them.")

    def named(self, text: str) -> Student:
        """The one student whom a person means by this id, name, address or folder."""
        if self.has(text):
            return self.get(text)
        in_folder = self._db.rows("SELECT id FROM students WHERE folder = ?", text)
        found = {row[0] for row in in_folder} or self.aliases.called(text)
        if len(found) > 1:
            raise AutograderError(f"{text!r} could be {' or '.join(sorted(found))}. Give one of those ids.")
        return self.get(found.pop() if found else text)

    def enrol(self, people: Sequence[Identity], *, on_roster: bool = False) -> list[str]:
        """Each person's id, adding those who are new."""
        with self._db.transaction():
            students = []
            for person, known in zip(people, self.aliases.match(people), strict=True):
                student = known or self.aliases.by_id(person) or self._add(person.key)
                self._describe(self.get(student), person, on_roster)
                students.append(student)
            return students

    def set_roster(self, people: Sequence[Identity], *, who: str) -> None:
        """Replace the roster. Someone who leaves it keeps their attempts and marks."""
        with self._db.transaction():
            self._db.rows("UPDATE students SET on_roster = 0")
            # Otherwise a placeholder from the last roster would compete with the student's own submission.
            self._db.rows(
                f"DELETE FROM handles WHERE student IN (SELECT id FROM students WHERE NOT {IN_CLASS})"
            )
            self.enrol(people, on_roster=True)
            self._db.log(who, f"Set the roster: {len(people)} students")

    def give_folder(self, student: str) -> None:
        if self.get(student).folder is None:
            stems = sorted(value for kind, value in self.aliases.of(student) if kind == "file")
            folder = free_folder(
                stems[0] if stems else student,
                lambda key: bool(self._db.rows("SELECT 1 FROM students WHERE folder_key = ?", key)),
            )
            query = "UPDATE students SET folder = ?, folder_key = ? WHERE id = ?"
            self._db.rows(query, folder, folder_key(folder), student)

    def extend(
        self, student: str, until: datetime | None, *, waive: bool = False, who: str, why: str
    ) -> None:
        """Move one student's deadline, or with `waive` lift it. With neither, the extension is withdrawn."""
        if until and until.tzinfo is None:
            raise AutograderError("An extension needs a time zone, as in 2027-03-03T23:59-05:00.")
        moment = until.isoformat() if until else None
        what = "Waived lateness" if waive else f"Extended to {moment}" if until else "Withdrew the extension"
        with self._db.transaction():
            query = "UPDATE students SET extended_to = ?, lateness_waived = ? WHERE id = ?"
            self._db.rows(query, moment, waive, self.get(student).id)
            self._db.log(who, what, student=student, why=why)
            self._db.touch(student)

    def _add(self, key: str) -> str:
        options = (key if number == 1 else f"{key}~{number}" for number in count(1))
        student = next(option for option in options if not self.aliases.of(option))
        self._db.rows("INSERT OR IGNORE INTO students (id) VALUES (?)", student)
        self._db.put("handles", kind="id", value=student, student=student)
        return student

    def _describe(self, student: Student, person: Identity, on_roster: bool) -> None:
        """The roster's spelling of a name wins over a download's."""
        name, email = (
            (person.name or student.name, person.email or student.email)
            if on_roster
            else (student.name or person.name, student.email or person.email)
        )
        query = "UPDATE students SET name = ?, email = ?, on_roster = on_roster OR ? WHERE id = ?"
        self._db.rows(query, name, email, on_roster, student.id)
        self.aliases.add(student.id, person)
        if name != student.name:
            self._db.touch(student.id)
