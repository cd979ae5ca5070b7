"""The totals that go to an LMS: nothing unfinished unless the user says so."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.intake.sheets import csv_bytes
from autograder.model.errors import AutograderError

Unfinished = Literal["refuse", "skip", "include"]
EXCUSED = "EX"
"""As Canvas writes it."""


@dataclass(frozen=True)
class ExportedTotal:
    """What an export does with one student's grade."""

    grade: StudentGrade
    withheld: bool

    @property
    def points(self) -> float | None:
        """None leaves the student's cell in the LMS as it is."""
        return None if self.withheld else self.grade.total


def class_totals(book: Gradebook, unfinished: Unfinished = "refuse") -> dict[str, ExportedTotal]:
    totals = {}
    waiting: dict[str, list[str]] = defaultdict(list)
    for grade in book.grades():
        totals[grade.student.id] = ExportedTotal(
            grade, withheld=bool(grade.blockers) and unfinished != "include"
        )
        for blocker in grade.blockers:
            waiting[blocker].append(grade.student.id)
    if unfinished == "refuse":
        refuse_unfinished(waiting)
    return totals


def refuse_unfinished(waiting: Mapping[str, list[str]]) -> None:
    """`waiting` has the students whom each blocker holds up."""
    if waiting:
        raise AutograderError(
            "Nothing was exported, as some totals are not final."
            + "".join(f"\n  {blocker}: {some(students)}" for blocker, students in waiting.items())
            + "\nFinish those, or choose what the export does with them "
            "(--skip-unfinished leaves them out, and --force sends them anyway)."
        )


def some(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def listed(names: Mapping[str, list[str]]) -> list[str]:
    """A sentence for each label that applies to anyone."""
    return [f"{label}: {some(found)}." for label, found in names.items() if found]


def totals_csv(totals: dict[str, ExportedTotal], max_score: float) -> bytes:
    header = ["student", "name", "status", "score", "days_late", "late_penalty", "total", "max_score", "note"]
    rows = []
    for total in totals.values():
        grade, late = total.grade, total.grade.late
        who = grade.student.id, grade.student.name, grade.status
        note = "excused" if grade.student.excused else "; ".join(grade.blockers)
        rows.append([*who, grade.earned, late.days, late.penalty, total.points, max_score, note])
    return csv_bytes([header, *rows])
