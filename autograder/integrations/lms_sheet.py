"""Fills in the instructor's own Canvas gradebook or Moodle worksheet. All else in it stays as it is."""

import html
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.config import Assignment
from autograder.gradebook.book import Gradebook
from autograder.gradebook.totals import Total, some
from autograder.intake.identity import Identity
from autograder.intake.people import is_canvas_sheet, people_in
from autograder.intake.sheets import Row, Sheet, csv_bytes, heading, parse_number, read_sheet
from autograder.model.errors import AutograderError

_CANVAS_ID = re.compile(r"\s*\(\d+\)\s*$")
_CANVAS_IDENTITY = {
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
}


@dataclass
class Filled:
    lms: str
    column: str
    data: bytes = b""
    people: dict[str, Identity] = field(default_factory=dict)
    """Whom the sheet holds, by student."""
    count: int = 0
    notes: list[str] = field(default_factory=list)


def fill_sheet(book: Gradebook, path: Path, totals: dict[str, Total], column: str | None = None) -> Filled:
    def is_header(headings: set[str]) -> bool:
        named = column is not None and heading(column) in headings and len(headings) > 1
        return named or {"identifier", "grade"} <= headings or {"id", "section"} <= headings

    needs = "Canvas's `Student`, `ID` and `Section`, or Moodle's `Identifier` and `Grade`"
    sheet = read_sheet(
        path, is_header, f"{needs}. For a Moodle in another language, name the grade with --column"
    )
    lms = _Canvas(sheet, book.assignment, column) if is_canvas_sheet(sheet) else _Moodle(sheet, column)
    filled = Filled(lms.name, sheet.header[lms.grade])
    rows = lms.people()
    students = book.students.aliases.match([person for _, person in rows])
    _refuse_twins(sheet, rows, students)
    remarks: dict[str, list[str]] = {}
    for (row, person), student in zip(rows, students, strict=True):
        if student not in totals or student is None:
            continue
        filled.people[student] = person
        if (points := totals[student].points) is None:
            continue
        most, ours = lms.maximum(row), book.assignment.max_score
        if most and ours and most != ours:
            points *= most / ours
            remarks.setdefault(f"Scaled from {ours:g} points to the sheet's {most:g}", []).append(student)
        if remark := lms.fill(row, round(points, 2), totals[student]):
            remarks.setdefault(remark, []).append(student)
        filled.count += remark not in (_Canvas.EXCUSED,)
    absent = [t.student for t in totals.values() if t.points is not None and t.student not in filled.people]
    if absent and not filled.people:
        raise AutograderError(
            f"No row of {path.name} matches a student here, such as {absent[0]}. A roster can join them."
        )
    if absent:
        remarks[f"Not found in {path.name}, so their totals must be entered by hand"] = absent
    filled.notes = [f"{remark}: {some(students)}." for remark, students in remarks.items()]
    filled.data = csv_bytes([sheet.header, *(row.cells for row in sheet.rows)], sheet.delimiter)
    return filled


def _refuse_twins(sheet: Sheet, rows: list[tuple[Row, Identity]], students: list[str | None]) -> None:
    distinct = {
        (student, frozenset(person.aliases)) for (_, person), student in zip(rows, students, strict=True)
    }
    for student, count in Counter(student for student, _ in distinct).items():
        if student and count > 1:
            raise AutograderError(f"{count} different rows of {sheet.name} match {student}. Check their ids.")


def _number(points: float, like: str) -> str:
    """With the decimal mark that the sheet's own numbers have."""
    text = f"{points:.2f}"
    return text.replace(".", ",") if "," in like else text


def _maximum(sheet: Sheet, row: Row, column: int | None) -> float | None:
    most = parse_number(row[column])
    if most is None and row[column]:
        raise AutograderError(f"{sheet.at(row)}: the maximum, {row[column]!r}, is not a number.")
    return most


def _named_column(sheet: Sheet, name: str) -> int:
    for spell in (str.strip, heading, lambda text: heading(_CANVAS_ID.sub("", text))):
        if len(found := [n for n, cell in enumerate(sheet.header) if spell(cell) == spell(name)]) == 1:
            return found[0]
    raise AutograderError(f"{sheet.name} has no one column {name!r}. It has: {', '.join(sheet.header)}.")


class _Canvas:
    name = "canvas"
    EXCUSED = "Left excused"

    def __init__(self, sheet: Sheet, assignment: Assignment, column: str | None) -> None:
        self.sheet = sheet
        self.possible = next((row for row in sheet.rows if "pointspossible" in map(heading, row.cells)), None)
        self.grade = _named_column(sheet, column) if column else self._column_of(assignment)

    def _column_of(self, assignment: Assignment) -> int:
        titles = {
            position: heading(_CANVAS_ID.sub("", cell))
            for position, cell in enumerate(self.sheet.header)
            if heading(cell) not in _CANVAS_IDENTITY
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
        raise AutograderError(
            f"Which column of {self.sheet.name} is {assignment.id}? Pass --column. It has: {listed}."
        )

    def people(self) -> list[tuple[Row, Identity]]:
        return list(people_in(self.sheet))

    def maximum(self, row: Row) -> float | None:
        return _maximum(self.sheet, self.possible, self.grade) if self.possible else None

    def fill(self, row: Row, points: float, total: Total) -> str:
        if row[self.grade].upper() == "EX":
            return self.EXCUSED
        row.cells[self.grade] = _number(points, self.possible[self.grade] if self.possible else "")
        return ""


class _Moodle:
    name = "moodle"

    def __init__(self, sheet: Sheet, column: str | None) -> None:
        self.sheet, self.grade = sheet, _named_column(sheet, column or "Grade")
        self.feedback = sheet.column("feedback comments")
        self.most = sheet.column("maximum grade")
        self.translated = sheet.column("identifier") is None
        if self.translated and self.grade + 1 < len(sheet.header):
            self.most = self.grade + 1

    def people(self) -> list[tuple[Row, Identity]]:
        header = self.sheet.header
        if self.translated:
            if not all(re.fullmatch(r"\D+\d+", row[0]) for row in self.sheet.rows):
                raise AutograderError(
                    f"{self.sheet.name} is neither a Canvas gradebook nor a Moodle worksheet."
                )
            header = ["Identifier", *[""] * (len(header) - 1)]
        return list(people_in(Sheet(self.sheet.name, header, self.sheet.rows, self.sheet.delimiter)))

    def maximum(self, row: Row) -> float | None:
        return _maximum(self.sheet, row, self.most)

    def fill(self, row: Row, points: float, total: Total) -> str:
        most = self.maximum(row) or points
        row.cells[self.grade] = _number(min(points, most), row[self.most])
        comments = [*(f"Task {task}: {text}" for task, text in total.comments.items()), total.late_note]
        if self.feedback is not None and not row[self.feedback]:
            row.cells[self.feedback] = "<br>".join(
                html.escape(text, quote=False) for text in comments if text
            )
        return "Cut to the maximum, as Moodle would skip a higher grade" if points > most else ""
