"""The class: who is in it, what other systems call them, and their extensions."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

from pydantic import BaseModel

from autograder.gradebook.aliases import Aliases
from autograder.gradebook.database import GRADER, Database
from autograder.gradebook.folders import folder_key, free_folder
from autograder.gradebook.groups import Groups
from autograder.intake.identity import Identity, group_key, name_spellings
from autograder.model.errors import AutograderError

_HAS_OWN_WORK = "(counted IS NOT NULL OR id IN (SELECT student FROM overrides))"
IN_CLASS = f"(on_roster OR takes_part OR shares_with IS NOT NULL OR {_HAS_OWN_WORK})"
"""Leaves out those who left the roster with nothing to their name."""
STUDENTS = """(SELECT me.id, me.name, me.email, me.section, me.on_roster, me.takes_part, me.folder,
        me.group_name, me.is_group, me.shares_with, me.excused, me.slip_days, me.changes, me.written,
        coalesce(holder.counted, me.counted) AS counted,
        coalesce(me.extended_to, iif(holder.is_group, holder.extended_to, NULL)) AS extended_to,
        me.lateness_waived OR coalesce(holder.is_group AND holder.lateness_waived, 0) AS lateness_waived,
        me.saw_feedback OR coalesce(holder.saw_feedback, 0) AS saw_feedback
    FROM students AS me LEFT JOIN students AS holder ON holder.id = me.shares_with)"""
"""The table, with what each student has from their group."""


class Student(BaseModel):
    id: str
    name: str
    email: str
    section: str = ""
    on_roster: bool
    folder: str | None
    """Holds their result and feedback, from their first attempt on."""
    counted: int | None
    """The id of the attempt that counts."""
    extended_to: datetime | None
    lateness_waived: bool
    excused: bool = False
    slip_days: int = 0
    """The most that they may spend here."""
    group_name: str = ""
    is_group: bool = False
    """No person: it stands for work that was handed in under a group's name."""
    shares_with: str | None = None
    """The member of their group under whom its work is kept, if that is another."""
    saw_feedback: bool
    changes: int
    written: int

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


class Students:
    def __init__(self, database: Database, leaving_out: Collection[str] = ()) -> None:
        """Nobody is matched to a student in `leaving_out`."""
        self._db = database
        self.aliases = Aliases(database, leaving_out)
        self.groups = Groups(database, self.give_folder)

    def all(self, *, left_too: bool = False) -> list[Student]:
        query = f"SELECT * FROM {STUDENTS} WHERE ? OR {IN_CLASS} ORDER BY id"
        return [Student(**row) for row in self._db.rows(query, left_too)]

    def has(self, student: str) -> bool:
        return bool(self._db.rows(f"SELECT 1 FROM students WHERE id = ? AND {IN_CLASS}", student))

    def get(self, student: str) -> Student:
        for row in self._db.rows(f"SELECT * FROM {STUDENTS} WHERE id = ?", student):
            return Student(**row)
        raise AutograderError(f"The gradebook has no student {student!r}. `autograder status` lists them.")

    def named(self, text: str) -> Student:
        """The one student whom a person means by this id, name, address or folder."""
        if self.has(text):
            return self.get(text)
        in_folder = self._db.column("SELECT id FROM students WHERE folder = ?", text)
        found = set(in_folder) or self.aliases.called(text)
        if len(found) > 1:
            raise AutograderError(f"{text!r} could be {' or '.join(sorted(found))}. Give one of those ids.")
        return self.get(found.pop() if found else text)

    def enrol(self, people: Sequence[Identity], *, on_roster: bool = False, who: str = GRADER) -> list[str]:
        """Each person's id, adding those who are new, and moving them to the groups that they name."""
        with self._db.transaction():
            students, groups = [], {}
            for person, known in zip(people, self.aliases.match(people), strict=True):
                student = known or self.aliases.by_id(person) or self.add(person.key)
                self.describe(student, person, on_roster=on_roster)
                students.append(student)
                if person.group is not None:
                    groups[student] = person.group
            if groups and on_roster and not self._db.setting("own_groups"):
                # The term's groups give way: its "Team 1" is not this sheet's.
                groups = dict.fromkeys(self._ids("group_key NOT NULL AND NOT is_group"), "") | groups
            if groups:
                self._db.set("own_groups", True)
            self.groups.assign(groups, who=who)
            return students

    def enrol_team_members(self, people: Sequence[Identity]) -> None:
        """Of the teams that have handed in. Only Moodle's worksheet says who they are."""
        teams = self.aliases.teams()
        with self._db.transaction():
            known = [student and self.get(student).group_name for student in self.aliases.match(people)]
            new = [one for one, group in zip(people, known, strict=True) if not group]
            if members := [person for person in new if group_key(person.team) in teams]:
                self.enrol(members)

    def graded_as(self, people: Sequence[Identity]) -> list[str | None]:
        """The id under which each person's work is kept."""
        self.enrol_team_members(people)
        return [student and self.groups.holder(student) for student in self.aliases.match(people)]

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
            self.enrol(wanted, on_roster=True, who=who)
            added = len(self._ids("on_roster") - before)
            self._db.log(who, f"Read a roster of {len(people)}, and added {added}")
            return added

    def not_listed(self, people: Sequence[Identity]) -> list[Student]:
        """Those on the roster whom `people` leaves out. Show them before `remove_from_roster`."""
        listed = set(self.aliases.match(people)).union(*map(self._namesakes, people))
        return [student for student in self.all() if student.on_roster and student.id not in listed]

    def remove_from_roster(self, students: Sequence[str], *, who: str) -> None:
        """They keep their attempts and marks."""
        with self._db.transaction():
            for student in sorted(self._ids("on_roster") & set(students)):
                self._db.update("students", student, on_roster=False)
                self._db.log(who, "Removed from the roster", student=student)
                if not self.has(student):  # Otherwise they would be taken for a namesake who is in the class.
                    self.aliases.forget(student)
                    self.groups.assign({student: ""}, who=who)

    def give_folder(self, student: str) -> None:
        if self.get(student).folder is None:
            stems = sorted(value for kind, value in self.aliases.of(student) if kind == "file")
            folder = free_folder(
                stems[0] if stems else student,
                lambda key: bool(self._db.rows("SELECT 1 FROM students WHERE folder_key = ?", key)),
            )
            self._db.update("students", student, folder=folder, folder_key=folder_key(folder))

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
            self._db.update("students", self.get(student).id, extended_to=moment, lateness_waived=waive)
            self._db.log(who, what, student=student, why=why)
            self._db.touch(student)

    def excuse(self, student: str, excused: bool, *, who: str, why: str) -> None:
        """Excused work is left out of the term's total, whatever its score."""
        with self._db.transaction():
            if self.get(student).excused != excused:
                self._db.update("students", student, excused=excused)
                self._db.log(who, "Excused" if excused else "No longer excused", student=student, why=why)
                self._db.touch(student)

    def part_from_earlier_deadlines(self, student: str, moment: datetime) -> None:
        """Before an upload on one member's extension, which must not make the others' work late."""
        members = [self.get(member) for member in self.groups.members(student)]
        if not members[1:] or not (deadline := self._db.assignment.deadline) or not members[0].counted:
            return
        moment -= timedelta(minutes=deadline.grace_minutes)
        until = {
            one.id: moment if one.lateness_waived else one.extended_to or deadline.due for one in members
        }
        extended = [member for member in until if until[member] >= min(moment, until.get(student, moment))]
        if len(extended) < len(members):
            why = "They handed in on an extension that the others do not have."
            name = f"{self.get(student).group_name} (with {student})"
            self._db.set("own_groups", True)
            self.groups.assign(dict.fromkeys(extended, name), who=GRADER, why=why)

    def note_feedback_seen(self, student: str) -> None:
        """What one member has read, the group knows."""
        query = "UPDATE students SET saw_feedback = 1 WHERE ? IN (id, shares_with)"
        self._db.rows(query, self.groups.holder(student))

    def give_way(self, entry: str, submitter: str) -> None:
        """An entry of the roster with no work turns out to be someone who handed in under another name."""
        old = self.get(entry)
        self.aliases.put(submitter, {alias for alias in self.aliases.of(entry) if alias[0] != "id"})
        known_as = Identity(entry, old.name, old.email, section=old.section)
        self.describe(submitter, known_as, on_roster=old.on_roster)
        self.aliases.forget(entry)
        self._db.update("students", entry, on_roster=False)
        self._db.rows(
            """UPDATE students SET extended_to = coalesce(extended_to, ?),
                lateness_waived = lateness_waived OR ?, excused = excused OR ? WHERE id = ?""",
            *(old.extended_to and old.extended_to.isoformat(), old.lateness_waived, old.excused, submitter),
        )
        self._db.touch(submitter)
        self._db.touch(entry)
        self.pass_link(entry, submitter)
        if old.group_name:
            self.groups.stop_sharing(entry)
            self.groups.assign({entry: "", submitter: old.group_name}, who=GRADER)

    def pass_link(self, old: str, new: str) -> None:
        """The link of a student who turns out to be another opens that one's pages, unless they have one."""
        self._db.rows("DELETE FROM web_sessions WHERE role = 'student' AND person = ?", old)
        self._db.rows(
            "UPDATE OR IGNORE web_links SET person = ? WHERE role = 'student' AND person = ?", new, old
        )
        self._db.rows("DELETE FROM web_links WHERE role = 'student' AND person = ?", old)

    def has_own_work(self, student: str) -> bool:
        return bool(self._db.rows(f"SELECT 1 FROM students WHERE id = ? AND {_HAS_OWN_WORK}", student))

    def _ids(self, condition: str) -> set[str]:
        return set(self._db.column(f"SELECT id FROM students WHERE {condition}"))

    def _namesakes(self, person: Identity) -> set[str]:
        """Of someone who is known by name alone."""
        return set() if person.ids or person.email else self.aliases.called(person.name)

    def _join_submissions(self, people: Sequence[Identity]) -> None:
        """A new id or spelling may show that someone who was missing handed in under another name."""
        on_roster, missing = self._ids("on_roster"), self._ids(f"NOT {_HAS_OWN_WORK}")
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
                self.give_way(entry, submitter)

    def add(self, key: str) -> str:
        """A new student, with `key` as their id if that is free."""
        options = (key if number == 1 else f"{key}~{number}" for number in count(1))
        student = next(option for option in options if not self.aliases.of(option))
        self._db.rows("INSERT OR IGNORE INTO students (id) VALUES (?)", student)
        self.aliases.put(student, [("id", student)])
        return student

    def describe(self, student: str, person: Identity, *, on_roster: bool) -> None:
        """The roster's spelling of a name wins over a download's."""
        old = self.get(student)
        first, second = (person, old) if on_roster else (old, person)
        name = first.name or second.name
        email, section = first.email or second.email, first.section or second.section
        self._db.update("students", student, name=name, email=email, section=section)
        if on_roster:
            self._db.update("students", student, on_roster=True, is_group=False)
        self.aliases.add(student, person)
        if name != old.name:
            self._db.touch(student)
