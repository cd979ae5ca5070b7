"""Canvas's gradebook export: a row a student, a column an assignment, and a row of points possible."""

import re

from autograder.course.config import Assignment
from autograder.gradebook.totals import EXCUSED
from autograder.intake.identity import Identity
from autograder.intake.people import people_in
from autograder.intake.sheets import Sheet, SheetRow, heading
from autograder.integrations.lms_sheet import LmsSheet, named_column
from autograder.model.errors import AutograderError

ANONYMOUS = "anon_"
"""How the id of a student from an anonymous download starts."""
HEADINGS = {"id", "section"}
_ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)\s*$")
_IDENTITY = re.compile("student|(last|first)name|(sisuser|sislogin|integration)?id|rootaccount|section")


class NoColumn(AutograderError):
    """No one column of the sheet is the assignment's."""


def canvas_people(sheet: Sheet) -> list[tuple[SheetRow, Identity]] | None:
    """A registrar's list may have a name, an id and a section too, but not under these very headings."""
    named = "lastname" if "LastName" in sheet.header else "student"
    return list(people_in(sheet, "canvas")) if {named, *HEADINGS} <= set(map(heading, sheet.header)) else None


class CanvasSheet(LmsSheet):
    name = "canvas"

    def __init__(self, sheet: Sheet, assignment: Assignment, column: str | None) -> None:
        self.sheet, self.people = sheet, canvas_people(sheet) or []
        self.possible = next((row for row in sheet.rows if "pointspossible" in map(heading, row.cells)), None)
        self.grade = named_column(sheet, column, _title) if column else self._column_of(assignment)

    def _column_of(self, assignment: Assignment) -> int:
        titles = {
            position: _title(cell)
            for position, cell in enumerate(self.sheet.header)
            if not _IDENTITY.fullmatch(heading(cell))
            and not (self.possible and "read only" in self.possible[position])
        }
        names = {heading(assignment.title), heading(assignment.id)} - {""}
        exact = [position for position, title in titles.items() if title in names]
        # "Lab 1" is not in "Lab 10".
        partly = [
            p for p, title in titles.items() if any(re.search(rf"{name}(?!\d)", title) for name in names)
        ]
        if len(found := exact or partly) == 1:
            return found[0]
        listed = ", ".join(repr(self.sheet.header[position]) for position in titles) or "none"
        raise NoColumn(
            f"Which column of {self.sheet.name} is {assignment.id}? Name it (--column). It has: {listed}."
        )

    def maximum(self, row: SheetRow) -> float | None:
        return self.maximum_in(self.possible, self.grade) if self.possible else None

    def remedy(self, student: str) -> str:
        if not student.startswith(ANONYMOUS):
            return super().remedy(student)
        return (
            "The download was anonymous. Turn off anonymous grading in Canvas, download the submissions "
            "again, and grade them into the same folder. The marks stay."
        )

    def refusal(self, row: SheetRow) -> str:
        return "Left excused" if row[self.grade].upper() == EXCUSED else ""

    def excuse(self, row: SheetRow) -> str:
        row.cells[self.grade] = EXCUSED
        return "Excused"

    def fill(self, row: SheetRow, points: float) -> list[str]:
        self.write(row, points, like=self.possible[self.grade] if self.possible else "")
        return []


def _title(cell: str) -> str:
    return heading(_ASSIGNMENT_ID.sub("", cell))
