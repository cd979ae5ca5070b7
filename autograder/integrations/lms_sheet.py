"""Fills in the sheet that the instructor's LMS exported. All else in it stays as it is."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.gradebook.book import Gradebook
from autograder.gradebook.totals import Total, some
from autograder.intake.identity import Identity
from autograder.intake.sheets import Row, Sheet, csv_bytes, heading, parse_number
from autograder.model.errors import AutograderError


class LmsSheet(ABC):
    name: str
    sheet: Sheet
    people: list[tuple[Row, Identity]]
    grade: int
    """The column to fill."""

    @abstractmethod
    def maximum(self, row: Row) -> float | None: ...

    @abstractmethod
    def fill(self, row: Row, points: float, total: Total) -> list[str]:
        """Returns what the instructor should know of this row."""

    def refusal(self, row: Row) -> str:
        """Why the row must stay as it is, if so."""
        return ""

    def write(self, row: Row, points: float, like: str) -> None:
        """With the decimal mark of `like`, one of the sheet's own numbers."""
        row.cells[self.grade] = f"{points:.2f}".replace(".", "," if "," in like else ".")

    def maximum_in(self, row: Row, column: int | None) -> float | None:
        most = parse_number(row[column])
        if most is None and row[column]:
            raise AutograderError(f"{self.sheet.at(row)}: the maximum, {row[column]!r}, is not a number.")
        return most


@dataclass
class Filled:
    lms: str
    column: str
    data: bytes = b""
    people: dict[str, Identity] = field(default_factory=dict)
    """Whom the sheet holds, by student."""
    count: int = 0
    notes: list[str] = field(default_factory=list)


def fill_sheet(book: Gradebook, lms: LmsSheet, totals: dict[str, Total]) -> Filled:
    sheet, rows = lms.sheet, lms.people
    filled = Filled(lms.name, sheet.header[lms.grade])
    students = book.students.aliases.match([person for _, person in rows])
    _require_one_row_each(sheet, rows, students)
    remarks: dict[str, list[str]] = defaultdict(list)
    for (row, person), student in zip(rows, students, strict=True):
        if student not in totals or student is None:
            continue
        filled.people[student] = person
        if (points := totals[student].points) is None:
            continue
        if refusal := lms.refusal(row):
            remarks[refusal].append(student)
            continue
        most, ours = lms.maximum(row), book.assignment.max_score
        if most and ours and most != ours:
            points *= most / ours
            remarks[f"Scaled from {ours:g} points to the sheet's {most:g}"].append(student)
        for remark in lms.fill(row, round(points, 2), totals[student]):
            remarks[remark].append(student)
        filled.count += 1
    absent = [t.student for t in totals.values() if t.points is not None and t.student not in filled.people]
    if absent and not filled.people:
        raise AutograderError(
            f"No row of {sheet.name} matches a student here, such as {absent[0]}. A roster can join them."
        )
    if absent:
        remarks[f"Not found in {sheet.name}, so their totals must be entered by hand"] = absent
    filled.notes = [f"{remark}: {some(students)}." for remark, students in remarks.items()]
    filled.data = csv_bytes([sheet.header, *(row.cells for row in sheet.rows)], sheet.delimiter)
    return filled


def _require_one_row_each(sheet: Sheet, rows: list[tuple[Row, Identity]], students: list[str | None]) -> None:
    distinct = {
        (student, frozenset(person.aliases)) for (_, person), student in zip(rows, students, strict=True)
    }
    for student, count in Counter(student for student, _ in distinct).items():
        if student and count > 1:
            raise AutograderError(f"{count} different rows of {sheet.name} match {student}. Check their ids.")


def named_column(sheet: Sheet, name: str, loosely: Callable[[str], str] = heading) -> int:
    for spell in (str.strip, heading, loosely):
        if len(found := [n for n, cell in enumerate(sheet.header) if spell(cell) == spell(name)]) == 1:
            return found[0]
    raise AutograderError(f"{sheet.name} has no one column {name!r}. It has: {', '.join(sheet.header)}.")
