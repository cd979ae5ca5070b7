"""Where a person overrules the grader: a score set by hand, or a finding upheld or dismissed."""

from datetime import datetime

from pydantic import BaseModel

from autograder.gradebook.attempts import Attempts
from autograder.gradebook.cases import cases_of
from autograder.gradebook.database import Database, now
from autograder.gradebook.marks import graded_attempt, known_task
from autograder.model.errors import AutograderError

TOTAL = ""
"""The task of an override of the whole score."""


class Override(BaseModel):
    student: str
    task: str
    score: float
    out_of: float
    sha256: str
    """Of the notebook that the person looked at."""
    who: str
    at: datetime
    why: str


class Rulings:
    def __init__(self, database: Database, attempts: Attempts) -> None:
        self._db, self._attempts = database, attempts

    def override(self, student: str, task: str, score: float | None, *, who: str, why: str) -> None:
        """Set one person's score of a task, or of `TOTAL`. A score of None withdraws the override."""
        with self._db.transaction():
            assignment = self._db.assignment
            if task == TOTAL:
                subject, out_of = "the total", assignment.max_score
                most = sum(known.points for known in assignment.tasks)
            else:
                declared = known_task(assignment, task)
                task, subject = declared.id, f"task {declared.id}"
                out_of = most = declared.points
            if score is None:
                self._withdraw(student, task, subject, who, why)
                return
            ruling = self._ruling(student, who, why)
            if not 0 <= score <= most:
                raise AutograderError(f"The score of {subject} must be from 0 to {most:g}, not {score:g}.")
            if task != TOTAL:
                graded_attempt(self._attempts, student)
            self._db.put("overrides", task=task, score=score, out_of=out_of, **ruling)
            self._db.log(who, f"Overrode {subject}: {score:g} of {out_of:g}", student=student, why=why)

    def decide(self, student: str, key: str, *, upheld: bool, who: str, why: str) -> None:
        """Uphold or dismiss the finding with this `Case.key`, whether it failed or is up for review."""
        with self._db.transaction():
            attempt, result = graded_attempt(self._attempts, student)
            student = attempt.student
            found = next((c.finding for c in cases_of(attempt, result.invariants, []) if c.key == key), None)
            if found is None:
                raise AutograderError(f"{student} has no finding {key} to decide.")
            self._db.put(
                "decisions",
                rule=found.id,
                task=found.task,
                cell=found.cell,
                message=found.message,
                code_digest=attempt.code_digest(found.cell),
                upheld=upheld,
                **self._ruling(student, who, why),
            )
            what = f"{'Upheld' if upheld else 'Dismissed'} {key}: {found.message}"
            self._db.log(who, what, student=student, why=why)

    def _withdraw(self, student: str, task: str, subject: str, who: str, why: str) -> None:
        found = self._db.rows("SELECT score FROM overrides WHERE student = ? AND task = ?", student, task)
        if not found:
            raise AutograderError(f"{student} has no override of {subject}.")
        self._db.rows("DELETE FROM overrides WHERE student = ? AND task = ?", student, task)
        self._db.log(
            who, f"Withdrew the override of {subject}. Was: {found[0][0]:g}", student=student, why=why
        )
        self._db.touch(student)

    def _ruling(self, student: str, who: str, why: str) -> dict[str, str]:
        if not why.strip():
            raise AutograderError("Give a reason. It goes into the history.")
        attempt = self._attempts.counted(student)
        self._db.touch(student)
        return {
            "student": student,
            "sha256": attempt.sha256 if attempt else "",
            "who": who,
            "at": now(),
            "why": why,
        }
