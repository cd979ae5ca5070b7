"""The totals that go out: late penalties applied, and nothing unfinished unless the user says so."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from autograder.gradebook.book import Gradebook
from autograder.gradebook.deadlines import Lateness, lateness
from autograder.gradebook.grade import StudentGrade
from autograder.intake.sheets import csv_bytes
from autograder.model.errors import AutograderError

Unfinished = Literal["refuse", "skip", "include"]
_UNDATED = "no submission time is known, and lateness costs points (see `autograder times`)"


@dataclass(frozen=True)
class Total:
    student: str
    name: str
    status: str
    before_penalty: float | None
    late: Lateness
    holds: list[str]
    withheld: bool
    comments: dict[str, str]

    @property
    def points(self) -> float | None:
        """None leaves the student's cell in the LMS as it is."""
        if self.withheld or self.before_penalty is None:
            return None
        return round(self.before_penalty - self.late.penalty, 2)

    @property
    def late_note(self) -> str:
        if not self.late.penalty:
            return ""
        days = f"{self.late.days} day{'s' * (self.late.days != 1)}"
        return f"Handed in {days} late, which costs {self.late.penalty:g} of {self.before_penalty:g} points."


def class_totals(book: Gradebook, unfinished: Unfinished = "refuse") -> dict[str, Total]:
    totals = {grade.student.id: _total(grade, unfinished) for grade in book.grades()}
    waiting: dict[str, list[str]] = defaultdict(list)
    for total in totals.values():
        for hold in total.holds:
            waiting[hold].append(total.student)
    if waiting and unfinished == "refuse":
        raise AutograderError(
            "Nothing was exported, as some totals are not final."
            + "".join(f"\n  {hold}: {some(students)}" for hold, students in waiting.items())
            + "\nFinish those, leave them out with --skip-unfinished, or send them anyway with --force."
        )
    return totals


def _total(grade: StudentGrade, unfinished: Unfinished) -> Total:
    late, student = lateness(grade), grade.student
    holds = grade.holds + [_UNDATED] * late.unknown
    withheld = bool(holds) and unfinished != "include"
    return Total(student.id, student.name, grade.status, grade.total, late, holds, withheld, grade.comments)


def some(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def totals_csv(totals: dict[str, Total], max_score: float) -> bytes:
    header = ["student", "name", "status", "score", "days_late", "late_penalty", "total", "max_score", "note"]
    rows = (
        [
            t.student,
            t.name,
            t.status,
            t.before_penalty,
            t.late.days,
            t.late.penalty,
            t.points,
            max_score,
            "; ".join(t.holds),
        ]
        for t in totals.values()
    )
    return csv_bytes([header, *rows])
