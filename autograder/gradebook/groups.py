"""Groups. Their attempts, marks and decisions are kept under one member, with whom the others share them."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from autograder.gradebook.counted_attempt import count_copy, make_counted
from autograder.gradebook.database import GRADER, Database
from autograder.intake.identity import group_key
from autograder.model.errors import AutograderError

LONGEST_NAME = 200
_HAS_OWN_WORK = "shares_with IS NULL AND counted IS NOT NULL"


@dataclass(frozen=True)
class Group:
    name: str
    members: list[str]
    """The people, in order of id."""
    undecided: bool
    """Members handed in different work. Each keeps their own until staff choose one."""


class Groups:
    def __init__(self, database: Database, give_folder: Callable[[str], None]) -> None:
        self._db, self._give_folder = database, give_folder

    @property
    def allowed(self) -> bool:
        query = "SELECT json_extract(value, '$.groups') FROM settings WHERE name = 'assignment'"
        return all(allowed != 0 for (allowed,) in self._db.rows(query))

    def holder(self, student: str) -> str:
        """Under whom the work that counts for the student is kept."""
        rows = self._db.rows("SELECT shares_with FROM students WHERE id = ?", student)
        return rows[0][0] if rows and rows[0][0] else student

    def of(self, students: Sequence[str]) -> dict[str, Group]:
        """For those of them who are in one."""
        slots = ", ".join("?" * len(students))
        query = f"""SELECT id, group_key, group_name, is_group, {_HAS_OWN_WORK} AS holds FROM students
            WHERE group_key IN (SELECT group_key FROM students WHERE id IN ({slots})) ORDER BY id"""
        found: dict[str, Group] = {}
        for rows in _by_group(self._db.rows(query, *students) if self.allowed else []):
            people = [row["id"] for row in rows if not row["is_group"]]
            group = Group(rows[0]["group_name"], people, sum(row["holds"] for row in rows) > 1)
            found |= dict.fromkeys((row["id"] for row in rows if len(rows) > 1), group)
        return found

    def members(self, student: str) -> list[str]:
        """Only the student, if they work alone."""
        group = self.of([student]).get(student)
        return group.members if group else [student]

    def set(self, student: str, name: str, *, who: str, why: str = "") -> None:
        """Move one student to the group of this name. An empty name takes them out of theirs."""
        if not self.allowed:
            raise AutograderError(f"{self._db.assignment.id} has `groups: false` in the config.")
        if len(name) > LONGEST_NAME:
            raise AutograderError(f"A group's name may have up to {LONGEST_NAME} characters.")
        with self._db.transaction():
            self._db.set("own_groups", True)
            self.assign({student: " ".join(name.split())}, who=who, why=why)

    def assign(self, names: Mapping[str, str], *, who: str, why: str = "") -> None:
        """All move at once, so that two who change places never count as one group."""
        with self._db.transaction():
            for student, name in names.items():
                key = group_key(name) or None
                if self._db.rows("SELECT 1 FROM students WHERE id = ? AND group_key IS NOT ?", student, key):
                    self._touch_group(student)
                    self._db.update("students", student, group_name=name if key else "", group_key=key)
                    self._touch_group(student)
                    what = f"Joined the group {name}" if key else "Left their group"
                    self._db.log(who, what, student=student, why=why)
            self.settle()

    def settle(self) -> None:
        """Bring the sharing of work in line with who is in which group, so that nobody loses a result."""
        with self._db.transaction():
            if not self.allowed:
                self._dissolve()
                return
            self._recognise_group_rows()
            self._follow_leavers()
            for rows in _by_group(self._db.rows("SELECT * FROM students WHERE group_key IS NOT NULL")):
                self._unite(rows)

    def share_new_work(self, holder: str) -> None:
        if self.allowed and (rows := self._group_rows(holder)):
            self._unite(rows)
            self._touch_group(holder)

    def decide_for(self, holder: str) -> None:
        """The work that is kept under this member counts for the whole group."""
        for row in self._group_rows(holder) if self.allowed else ():
            if holder not in (row["id"], row["shares_with"]):
                self._share(row["id"], holder)
        self._touch_group(holder)

    def stop_sharing(self, student: str) -> None:
        self._db.update("students", student, shares_with=None)
        self._db.touch(student)

    def _group_rows(self, student: str) -> list[sqlite3.Row]:
        query = "SELECT * FROM students WHERE group_key = (SELECT group_key FROM students WHERE id = ?)"
        return self._db.rows(query, student)

    def _touch_group(self, student: str) -> None:
        for member in {student, *(row["id"] for row in self._group_rows(student))}:
            self._db.touch(member)

    def _recognise_group_rows(self) -> None:
        """Moodle names a team's submission after the team, and a group may name its file so."""
        names = dict(
            map(tuple, self._db.rows("SELECT group_key, group_name FROM students WHERE group_key != ''"))
        )
        query = """SELECT id, kind, iif(kind = 'file', value, name) FROM students JOIN aliases ON student = id
            WHERE kind IN ('file', 'moodle') AND group_key IS NULL AND NOT on_roster"""
        found: dict[str, set[str]] = defaultdict(set)
        for student, kind, name in self._db.rows(query) if names else ():
            # A file that is called by a number is likelier a student's id.
            if (key := group_key(name)) in names and not (kind == "file" and key.isdigit()):
                found[key].add(student)
        for key, students in found.items():
            if len(students) == 1:
                self._db.update(
                    "students", min(students), is_group=True, group_key=key, group_name=names[key]
                )

    def _follow_leavers(self) -> None:
        """Those who share with someone of another group take a copy, unless their new group has work."""
        leavers = self._db.rows(
            """SELECT me.id, me.group_key, me.shares_with, holder.counted AS attempt,
                attempts.handed_in_by = me.id OR (me.counted IS NOT NULL AND attempts.id > me.shares_since)
                    AS is_their_latest
            FROM students AS me JOIN students AS holder ON holder.id = me.shares_with
                JOIN attempts ON attempts.id = holder.counted
            WHERE me.group_key IS NULL OR me.group_key IS NOT holder.group_key ORDER BY me.id"""
        )
        for leaver in leavers:
            self.stop_sharing(leaver["id"])
            if leaver["is_their_latest"]:
                self._give_copy(leaver["id"], leaver["attempt"], leaver["shares_with"])
        query = f"SELECT 1 FROM students WHERE (id = ? OR group_key = ?) AND {_HAS_OWN_WORK}"
        for leaver in [one for one in leavers if not self._db.rows(query, one["id"], one["group_key"])]:
            self._give_copy(leaver["id"], leaver["attempt"], leaver["shares_with"])

    def _dissolve(self) -> None:
        """Each is left with the last attempt that they handed in themselves."""
        sharing = self._db.rows("SELECT id, shares_with FROM students WHERE shares_with IS NOT NULL")
        query = "SELECT max(id) FROM attempts WHERE student = ? AND handed_in_by = ?"
        for student, holder in sharing:
            self.stop_sharing(student)
            if own := self._db.rows(query, holder, student)[0][0]:
                self._give_copy(student, own, holder)
        for holder in {holder for _, holder in sharing}:
            if own := self._db.rows(query, holder, holder)[0][0]:
                make_counted(self._db, holder, own)

    def _give_copy(self, student: str, attempt: int, holder: str) -> None:
        self._give_folder(student)
        count_copy(self._db, attempt, student)
        query = """SELECT overrides.* FROM overrides JOIN students ON id = student
            WHERE id = ? AND is_group AND task NOT IN (SELECT task FROM overrides WHERE student = ?)"""
        for override in self._db.rows(query, holder, student):
            self._db.put("overrides", **dict(override) | {"student": student})
        self._db.log(GRADER, f"Kept a copy of the work that they shared with {holder}", student=student)

    def _unite(self, members: Sequence[sqlite3.Row]) -> None:
        """The same file from several members is one piece of work, unless they were marked differently."""
        holders = sorted(
            (self._work(row) for row in members if row["counted"] and not row["shares_with"]),
            key=lambda work: work.rank,
        )
        distinct: list[_HeldWork] = []
        for work in holders:
            if same := next((kept for kept in distinct if kept.covers(work)), None):
                self._share(work.holder, same.holder)
            else:
                distinct.append(work)
        for row in members if len(distinct) == 1 else ():
            if not row["counted"] and not row["shares_with"]:
                self._share(row["id"], distinct[0].holder)

    def _work(self, row: sqlite3.Row) -> "_HeldWork":
        query = "SELECT sha256, julianday(submitted_at), coalesce(late, 0) FROM attempts WHERE id = ?"
        ((sha256, day, late),) = self._db.rows(query, row["counted"])
        marking = self._db.rows(
            """SELECT task, items, adjustment, comment FROM marks WHERE student = ?1
            UNION SELECT task, rule, upheld, message FROM decisions WHERE student = ?1""",
            row["id"],
        )
        rank = not marking, day is None, day or 0, late, row["counted"]
        return _HeldWork(row["id"], sha256, set(map(tuple, marking)), rank)

    def _share(self, student: str, holder: str) -> None:
        """Those who shared with the student come along. The student's own attempts and marks stay stored."""
        self._give_folder(student)
        self._db.touch(student)
        self._db.rows(
            """UPDATE students SET shares_with = ?1, shares_since = (SELECT max(id) FROM attempts)
            WHERE id = ?2 OR shares_with = ?2""",
            *(holder, student),
        )


@dataclass(frozen=True)
class _HeldWork:
    holder: str
    sha256: str
    marking: set[tuple[object, ...]]
    rank: tuple[float, ...]
    """Marked work comes first, then what was handed in first."""

    def covers(self, other: "_HeldWork") -> bool:
        return self.sha256 == other.sha256 and self.marking >= other.marking


def _by_group(rows: Sequence[sqlite3.Row]) -> list[list[sqlite3.Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["group_key"]].append(row)
    return list(groups.values())
