"""Every file handed in, and what the grader made of it."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Json

from autograder.gradebook.counted_attempt import make_counted
from autograder.gradebook.database import GRADER, STORE, Database, now
from autograder.gradebook.integrity import Damaged, stored_file_fault
from autograder.gradebook.students import Students
from autograder.model import evidence_file
from autograder.model.cells import Cell
from autograder.model.digests import digest
from autograder.model.errors import AutograderError
from autograder.model.evidence import Evidence
from autograder.model.files import write_whole
from autograder.model.results import Result, Status

Origin = Literal["upload", "intake"]
_IN_USE = "attempts JOIN students ON students.id = student AND shares_with IS NULL"
"""Leaves out a member's own attempts while their group's count in their place."""


class Attempt(BaseModel):
    """Its `received_at` and `sha256` are the student's receipt."""

    id: int
    student: str
    """For a group's, the member under whom its work is kept."""
    handed_in_by: str
    number: int
    """Its count among the student's attempts, from 1."""
    origin: Origin
    filename: str
    sha256: str
    size: int
    received_at: datetime
    submitted_at: datetime | None
    late: bool | None
    """The LMS's word on it, where that is all there is."""
    note: str
    """Which file was taken and why, when there were several."""
    refusal: str
    """Why intake could not take the file at all."""
    accepted: bool
    """A person said that it is this assignment's notebook, whatever it looks like."""
    given_back: bool
    """It does not count towards the limit on attempts."""
    notebook_sha256: str
    """Of the notebook in an upload, which may be a zip. Empty where that is not known."""
    status: Literal["pending"] | Status
    evidence: str | None
    """Its place, relative to the gradebook's folder."""
    run_key: str
    score_key: str
    rescored_at: datetime | None
    """When a regrade last changed its score or its findings."""
    code_digests: Json[dict[int, str]]
    """By code cell, of the code up to its end."""

    @property
    def is_spent(self) -> bool:
        """Whether it counts towards the limit on attempts."""
        return self.origin == "upload" and self.status != "grader_error" and not self.given_back

    def code_digest(self, cell: int | None) -> str:
        """With no cell, of all the code. Empty if it is not known."""
        return self.code_digests.get(cell or max(self.code_digests, default=0), "")

    def read_notebook(self, folder: Path) -> bytes:
        if damage := self.notebook_damage(folder):
            raise Damaged(damage)
        return _notebook_path(folder, self.sha256).read_bytes()

    def notebook_damage(self, folder: Path) -> str:
        remedy = "Run `grade` on the original file, or put the copy back from a backup."
        return self._damage("notebook", folder, _notebook_path(folder, self.sha256), remedy)

    def evidence_damage(self, folder: Path) -> str:
        remedy = "`regrade` makes it again."
        return self._damage("evidence", folder, folder / self.evidence, remedy) if self.evidence else ""

    def _damage(self, kind: str, folder: Path, path: Path, remedy: str) -> str:
        if not (fault := stored_file_fault(path)):
            return ""
        whose = f"attempt {self.number} of {self.student!r}"
        return f"The stored {kind} of {whose} is {fault}: {path.relative_to(folder)}. {remedy}"

    def load_evidence(self, folder: Path) -> Evidence | None:
        return evidence_file.load(folder / self.evidence) if self.evidence else None


@dataclass(frozen=True)
class GradedAttempt:
    """What grading an attempt came to. The evidence is on disk by now."""

    result: Result
    evidence: str | None = None
    run_key: str = ""
    cells: Sequence[Cell] = ()
    """The evidence's, which spares the feedback page from reading it again."""


def _notebook_path(folder: Path, sha256: str) -> Path:
    return folder / STORE / "notebooks" / f"{sha256}.ipynb"


def _code_digests(cells: Sequence[Cell]) -> dict[int, str]:
    files = [(cell.path, cell.source) for cell in cells if cell.kind == "file"]
    digests, so_far = {}, digest(files) if files else ""
    for cell in cells:
        if cell.kind == "code" and cell.number:
            so_far = digests[cell.number] = digest(so_far, cell.source)[:10]
    return digests


def _failed(result: Result) -> set[tuple[str, str | None]]:
    return {(finding.id, finding.task) for finding in result.invariants if finding.status == "fail"}


def keep_evidence(folder: Path, evidence: Evidence) -> str:
    """Named by content, so that a second run never overwrites what the stored result rests on."""
    data = evidence_file.dumps(evidence)
    place = f"{STORE}/evidence/{hashlib.sha256(data).hexdigest()}.zip"
    write_whole(folder / place, data, durable=True)
    return place


class Attempts:
    def __init__(self, database: Database, students: Students) -> None:
        self._db, self._students, self._groups = database, students, students.groups

    def add(
        self,
        student: str,
        filename: str,
        data: bytes,
        submitted_at: datetime | None = None,
        *,
        origin: Origin = "upload",
        late: bool | None = None,
        note: str = "",
        refusal: str = "",
        superseded: bool = False,
        notebook_sha256: str = "",
    ) -> Attempt:
        """Store a pending attempt, safe from a crash. It counts unless the last was handed in later."""
        sha256 = hashlib.sha256(data).hexdigest()
        self.restore(data)
        write_whole(_notebook_path(self._db.folder, sha256), data, durable=True)
        with self._db.transaction():
            sender, student = student, self._kept_under(student, sha256, submitted_at, origin, superseded)
            self._students.give_folder(student)
            number = len(self.of(student)) + 1
            added = self._db.put(
                "attempts",
                student=student,
                handed_in_by=sender,
                number=number,
                origin=origin,
                filename=filename,
                sha256=sha256,
                size=len(data),
                received_at=now(),
                submitted_at=submitted_at.isoformat() if submitted_at else None,
                late=late,
                note=note,
                refusal=refusal,
                notebook_sha256=notebook_sha256,
            )
            counted = self.counted(student)
            if counted and counted.submitted_at and submitted_at:
                superseded = superseded or submitted_at < counted.submitted_at
            if not superseded:
                make_counted(self._db, student, added)
                self._groups.share_new_work(student)
            who = sender if origin == "upload" else GRADER
            self._db.log(who, f"Received attempt {number}: {filename}", student=student, why=note)
            return self.get(added)

    def _kept_under(
        self, student: str, sha256: str, submitted_at: datetime | None, origin: Origin, superseded: bool
    ) -> str:
        if origin == "upload" and submitted_at:
            self._students.part_from_earlier_deadlines(student, submitted_at)
        counted = self.counted(student)
        if counted and counted.student != student and not superseded:
            is_dated = origin == "upload" or (submitted_at and counted.submitted_at)
            if not is_dated and counted.sha256 != sha256 and counted.handed_in_by != student:
                # Nothing says which member's file is the later, so staff choose.
                self._groups.stop_sharing(student)
        return self._groups.holder(student)

    def restore(self, data: bytes) -> None:
        """If an attempt's stored copy of this file is damaged or gone, put it back and grade it again."""
        sha256 = hashlib.sha256(data).hexdigest()
        path = _notebook_path(self._db.folder, sha256)
        if not stored_file_fault(path):
            return
        with self._db.transaction():
            rows = self._db.rows("SELECT * FROM attempts WHERE sha256 = ?", sha256)
            if not rows:
                return
            for row in rows:
                self._db.update("attempts", row["id"], score_key="restored")
                what = f"Put back the stored copy of attempt {row['number']}, which was damaged or missing"
                self._db.log(GRADER, what, student=row["student"])
            if path.exists():
                path.rename(path.with_suffix(f".damaged-{time.time_ns()}"))
            write_whole(path, data, durable=True)

    def get(self, attempt: int) -> Attempt:
        for row in self._db.rows("SELECT * FROM attempts WHERE id = ?", attempt):
            return Attempt(**row)
        raise AutograderError(f"The gradebook has no attempt {attempt}.")

    def of(self, student: str) -> list[Attempt]:
        """Theirs or their group's, oldest first."""
        return self._kept(self._groups.holder(student))

    def from_downloads(self, student: str) -> list[Attempt]:
        """Their group's, and then any of their own that were set aside for the group's."""
        holders = dict.fromkeys([self._groups.holder(student), student])
        return [attempt for holder in holders for attempt in self._kept(holder) if attempt.origin == "intake"]

    def _kept(self, holder: str) -> list[Attempt]:
        rows = self._db.rows("SELECT * FROM attempts WHERE student = ? ORDER BY number", holder)
        return [Attempt(**row) for row in rows]

    def counted(self, student: str) -> Attempt | None:
        counted = self._students.get(student).counted
        return None if counted is None else self.get(counted)

    def choose(self, student: str, number: int, *, who: str, why: str) -> None:
        """Make this attempt the one that counts: for their whole group too, if a person chooses it."""
        with self._db.transaction():
            attempt = self._numbered(student, number)
            make_counted(self._db, attempt.student, attempt.id)
            if who != GRADER:
                self._groups.decide_for(attempt.student)
            self._db.log(who, f"Made attempt {number} the one that counts", student=attempt.student, why=why)

    def give_back(self, student: str, number: int, *, who: str, why: str) -> None:
        """Let the student upload once more. The attempt itself stays as it is."""
        with self._db.transaction():
            if (attempt := self._numbered(student, number)).origin != "upload":
                raise AutograderError(f"Attempt {number} was no upload, so it used none of their attempts.")
            if not attempt.given_back:
                self._db.update("attempts", attempt.id, given_back=True)
                self._db.log(who, f"Gave attempt {number} back", student=student, why=why)

    def accept(self, attempt: Attempt, *, who: str) -> None:
        with self._db.transaction():
            self._db.update("attempts", attempt.id, accepted=True)
            self._db.log(
                who, f"Accepted attempt {attempt.number} as this assignment's", student=attempt.student
            )

    def set_time(
        self, attempt: Attempt, submitted_at: datetime | None, late: bool | None, *, who: str
    ) -> None:
        if (submitted_at, late) == (attempt.submitted_at, attempt.late):
            return
        moment = submitted_at.isoformat() if submitted_at else None
        with self._db.transaction():
            self._db.update("attempts", attempt.id, submitted_at=moment, late=late)
            when = moment or ("late" if late else "on time")
            self._db.log(who, f"Attempt {attempt.number} was handed in {when}", student=attempt.student)
            self._db.touch(attempt.student)

    def notebook(self, attempt: Attempt) -> bytes:
        return attempt.read_notebook(self._db.folder)

    def evidence(self, attempt: Attempt | None) -> Evidence | None:
        """None too for a lost file: scores and answers stand without it, and `regrade` makes it again."""
        with suppress(evidence_file.EvidenceError):
            return attempt.load_evidence(self._db.folder) if attempt else None
        return None

    def cells(self, attempt: Attempt | None) -> list[Cell]:
        evidence = self.evidence(attempt)
        return evidence.log.cells if evidence else []

    def result(self, attempt: Attempt) -> Result | None:
        """The automatic result, with nothing of people's in it. None while pending."""
        found = self._db.rows("SELECT result FROM results WHERE attempt = ?", attempt.id)
        return Result.model_validate_json(found[0][0]) if found else None

    def record(self, attempt: Attempt, outcome: GradedAttempt, score_key: str) -> None:
        result = outcome.result
        with self._db.transaction():
            before = self.result(attempt)
            self._db.update(
                "attempts",
                attempt.id,
                status=result.status,
                evidence=outcome.evidence,
                run_key=outcome.run_key,
                score_key=score_key,
                code_digests=json.dumps(_code_digests(outcome.cells)),
            )
            self._db.put("results", attempt=attempt.id, result=result.model_dump_json())
            if before is None or (before.status, before.score) != (result.status, result.score):
                verdict = result.status if result.score is None else f"{result.score:g} automatic points"
                what = f"{'Regraded' if before else 'Graded'} attempt {attempt.number}: {verdict}"
                self._db.log(GRADER, what, student=attempt.student, why=result.reason)
            if before and (before.score, _failed(before)) != (result.score, _failed(result)):
                self._db.update("attempts", attempt.id, rescored_at=now())
            if before != result or attempt.evidence != outcome.evidence:
                self._db.touch(attempt.student)

    def outstanding(self, *, retry: bool = False) -> list[int]:
        """Ids, oldest first: those pending, and those that count and were scored under other checks.

        With `retry`, also those that count and met a fault of the grader.
        """
        query = f"""SELECT attempts.id FROM {_IN_USE} WHERE status = 'pending'
                OR counted = attempts.id AND (score_key != ? OR ? AND status = 'grader_error')
            ORDER BY attempts.id"""
        return self._db.column(query, self._db.setting("score_key", ""), retry)

    def all_counted(self) -> list[Attempt]:
        query = f"SELECT attempts.* FROM {_IN_USE} WHERE counted = attempts.id ORDER BY student"
        return [Attempt(**row) for row in self._db.rows(query)]

    def damage(self, *, evidence_too: bool = True) -> list[str]:
        """What is wrong with the stored files of the attempts that count."""
        checks = [Attempt.notebook_damage, *[Attempt.evidence_damage] * evidence_too]
        return [
            fault for one in self.all_counted() for check in checks if (fault := check(one, self._db.folder))
        ]

    def pending(self) -> list[int]:
        """Ids, oldest first."""
        query = f"SELECT attempts.id FROM {_IN_USE} WHERE status = 'pending' ORDER BY attempts.id"
        return self._db.column(query)

    def latest_id(self) -> int:
        return int(self._db.rows("SELECT coalesce(max(id), 0) FROM attempts")[0][0])

    def progress(self) -> Counter[str]:
        """How many attempts have each status, whichever process is grading."""
        return Counter(
            dict(map(tuple, self._db.rows(f"SELECT status, count(*) FROM {_IN_USE} GROUP BY status")))
        )

    def _numbered(self, student: str, number: int) -> Attempt:
        attempts = self.of(student)
        if not 1 <= number <= len(attempts):
            raise AutograderError(f"{student} has no attempt {number}, as they made {len(attempts)}.")
        return attempts[number - 1]
