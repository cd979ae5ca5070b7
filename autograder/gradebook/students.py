"""The class: who is in it, what other systems call them, and their extensions."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

from pydantic import BaseModel

from autograder.gradebook.aliases import Aliases
from autograder.gradebook.database import Database
from autograder.gradebook.folders import folder_key, free_folder
from autograder.intake.identity import Identity, name_spellings, team_key
from autograder.model.errors import AutograderError

_HAS_WORK = "(counted IS NOT NULL OR id IN (SELECT student FROM overrides))"
IN_CLASS = f"(on_roster OR {_HAS_WORK})"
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
    saw_feedback: bool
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

    def graded_as(self, people: Sequence[Identity]) -> list[str | None]:
        """The id under which each person's grade is kept: their team's, unless they have one of their own."""
        teams, with_work = self.aliases.teams(), self._ids(_HAS_WORK)
        return [
            own if own in with_work else teams.get(team_key(person.team), own)
            for person, own in zip(people, self.aliases.match(people), strict=True)
        ]

    def add_to_roster(self, people: Sequence[Identity], *, who: str) -> int:
        """Add people and update those who are there. Nobody is removed. Returns how many are new."""
        with self._db.transaction():
            self._join_submissions(people)
            before = self._ids("on_roster")
            # With a name alone, nothing says which of several namesakes a row is. They are there already.
            wanted = [
                person
                for person, known in zip(people, self.aliases.match(people), strict=True)
                if known or not self._namesakes(person) & before
            ]
            self.enrol(wanted, on_roster=True)
            self.replace_members_by_teams()
            added = len(self._ids("on_roster") - before)
            self._db.log(who, f"Read a roster of {len(people)}, and added {added}")
            return added

    def not_listed(self, people: Sequence[Identity]) -> list[Student]:
        """Those on the roster whom `people` leaves out. Show them before `remove_from_roster`."""
        listed = {*self.graded_as(people), *self.aliases.match(people)}.union(*map(self._namesakes, people))
        return [student for student in self.all() if student.on_roster and student.id not in listed]

    def remove_from_roster(self, students: Sequence[str], *, who: str) -> None:
        """They keep their attempts and marks."""
        with self._db.transaction():
            for student in sorted(self._ids("on_roster") & set(students)):
                self._set_on_roster(student, False)
                self._db.log(who, "Removed from the roster", student=student)
                if not self.has(student):  # Otherwise they would be taken for a namesake who is in the class.
                    self.aliases.forget(student)

    def replace_members_by_teams(self) -> None:
        """A team that has handed in takes the place of its members on the roster, so they are not missing."""
        with self._db.transaction():
            waiting = self._ids(f"on_roster AND NOT {_HAS_WORK}")
            for name, team in self.aliases.teams().items():
                for member in sorted(self.aliases.members(name) & waiting):
                    self._set_on_roster(member, False)
                    self._set_on_roster(team, True)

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
        deadline = self._db.assignment.deadline
        if until and until <= (deadline.due if deadline else datetime.now(UTC)):
            limit = f"the deadline, {deadline.due:%d %b %Y, %H:%M %Z}" if deadline else "the present time"
            raise AutograderError(f"An extension must end after {limit}. This one would change nothing.")
        moment = until.isoformat() if until else None
        what = "Waived lateness" if waive else f"Extended to {moment}" if until else "Withdrew the extension"
        with self._db.transaction():
            query = "UPDATE students SET extended_to = ?, lateness_waived = ? WHERE id = ?"
            self._db.rows(query, moment, waive, self.get(student).id)
            self._db.log(who, what, student=student, why=why)
            self._db.touch(student)

    def note_feedback_seen(self, student: str) -> None:
        self._db.rows("UPDATE students SET saw_feedback = 1 WHERE id = ?", student)

    def _ids(self, condition: str) -> set[str]:
        return {row[0] for row in self._db.rows(f"SELECT id FROM students WHERE {condition}")}

    def _set_on_roster(self, student: str, listed: bool) -> None:
        self._db.rows("UPDATE students SET on_roster = ? WHERE id = ?", listed, student)

    def _namesakes(self, person: Identity) -> set[str]:
        """Of someone who is known by name alone."""
        return set() if person.ids or person.email else self.aliases.called(person.name)

    def _join_submissions(self, people: Sequence[Identity]) -> None:
        """A new id or spelling may show that someone who was missing handed in under another name."""
        on_roster, missing = self._ids("on_roster"), self._ids(f"NOT {_HAS_WORK}")
        entries = Aliases(self._db, leaving_out=self._ids("NOT on_roster") | on_roster - missing).match(
            people
        )
        # A name that was known before has already failed to tell.
        news = [
            replace(person, name="")
            if entry and {("name", s) for s in name_spellings(person.name)} & self.aliases.of(entry)
            else person
            for person, entry in zip(people, entries, strict=True)
        ]
        submitters = Aliases(self._db, leaving_out=on_roster | missing).match(news)
        for entry, submitter in zip(entries, submitters, strict=True):
            if entry and submitter:
                old = self.get(entry)
                self.aliases.put(submitter, {alias for alias in self.aliases.of(entry) if alias[0] != "id"})
                self._describe(self.get(submitter), Identity(entry, old.name, old.email), on_roster=True)
                self.aliases.forget(entry)
                self._set_on_roster(entry, False)
                self._db.rows(
                    """UPDATE students SET extended_to = coalesce(extended_to, ?),
                        lateness_waived = lateness_waived OR ? WHERE id = ?""",
                    *(old.extended_to and old.extended_to.isoformat(), old.lateness_waived, submitter),
                )
                self._db.touch(submitter)

    def _add(self, key: str) -> str:
        options = (key if number == 1 else f"{key}~{number}" for number in count(1))
        student = next(option for option in options if not self.aliases.of(option))
        self._db.rows("INSERT OR IGNORE INTO students (id) VALUES (?)", student)
        self.aliases.put(student, [("id", student)])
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
