"""What goes back to an LMS: the sheet that it exported, with only the grades filled in, and feedback."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.totals import ExportedTotal, listed
from autograder.intake.identity import Identity
from autograder.intake.sheets import Sheet, SheetRow, heading, parse_number
from autograder.model.errors import AutograderError


class FeedbackFile(NamedTuple):
    name: str
    data: bytes
    remark: str = ""
    """Why the LMS will not match it, if so."""


class LmsSheet(ABC):
    name: str
    sheet: Sheet
    people: list[tuple[SheetRow, Identity]]
    grade: int
    """The column to fill."""
    notes: tuple[str, ...] = ()
    """What the instructor should know before any upload."""

    @abstractmethod
    def maximum(self, row: SheetRow) -> float | None: ...

    @abstractmethod
    def fill(self, row: SheetRow, points: float) -> list[str]:
        """Returns what the instructor should know of this row."""

    def enter(
        self, row: SheetRow, points: float | None, out_of: float, excused: bool
    ) -> tuple[bool, list[str]]:
        """Returns whether points were written, and what the instructor should know of this row."""
        if excused:
            return False, [self.excuse(row)]
        if points is None:
            return False, []
        if refusal := self.refusal(row):
            return False, [refusal]
        most, remarks = self.maximum(row), []
        if most and out_of and most != out_of:
            points *= most / out_of
            remarks.append(f"Scaled from {out_of:g} points to the sheet's {most:g}")
        elif most is None:
            remarks.append(f"Entered out of {out_of:g} points, as the sheet gives no maximum")
        return True, remarks + self.fill(row, round(points, 2))

    def comment(self, row: SheetRow, grade: StudentGrade) -> None:
        """Where the sheet has a column for it."""
        return

    def refusal(self, row: SheetRow) -> str:
        """Why the row must stay as it is, if so."""
        return ""

    def excuse(self, row: SheetRow) -> str:
        """Returns what the instructor should know of this row."""
        return "Left as they are, since they are excused"

    def remedy(self, student: str) -> str:
        """For a student whom no row matches."""
        return "A roster can join them."

    def write(self, row: SheetRow, points: float, like: str) -> None:
        """With the decimal mark of `like`, one of the sheet's own numbers."""
        row.cells[self.grade] = f"{points:.2f}".replace(".", "," if "," in like else ".")

    def maximum_in(self, row: SheetRow, column: int | None) -> float | None:
        most = parse_number(row[column])
        if most is None and row[column]:
            raise AutograderError(f"{self.sheet.at(row)}: the maximum, {row[column]!r}, is not a number.")
        return most


def fill_sheet(
    book: Gradebook, lms: LmsSheet, totals: dict[str, ExportedTotal]
) -> tuple[dict[str, Identity], list[str]]:
    """Returns whom the sheet holds, by student, and notes for the instructor."""
    sheet, found, count = lms.sheet, {}, 0
    students = book.students.aliases.match([person for _, person in lms.people])
    remarks: dict[str, list[str]] = defaultdict(list)
    for row, person, student in matched_rows(sheet, lms.people, students):
        if total := totals.get(student):
            found[student] = person
            written, said = lms.enter(
                row, total.points, book.assignment.max_score, total.grade.student.excused
            )
            if written:
                lms.comment(row, total.grade)
            count += written
            for remark in said:
                remarks[remark].append(student)
    absent = [
        student
        for student, total in totals.items()
        if total.points is not None and student not in found and not total.grade.student.is_group
    ]
    if absent and not found:
        raise AutograderError(
            f"No row of {sheet.name} matches a student here, such as {absent[0]}. {lms.remedy(absent[0])}"
        )
    remarks[f"Not found in {sheet.name}, so their totals must be entered by hand"] = absent
    tally = f"Filled in {count} grades under {sheet.header[lms.grade]!r}."
    return found, [tally, *listed(remarks), *lms.notes]


def matched_rows(
    sheet: Sheet, people: list[tuple[SheetRow, Identity]], students: list[str | None]
) -> list[tuple[SheetRow, Identity, str]]:
    """`students` has each row's match, if any. Nobody may be the match of two different rows."""
    matches = [(*row, student) for row, student in zip(people, students, strict=True) if student]
    distinct = {(student, frozenset(person.aliases)) for _, person, student in matches}
    for student, count in Counter(student for student, _ in distinct).items():
        if count > 1:
            raise AutograderError(f"{count} different rows of {sheet.name} match {student}. Check their ids.")
    return matches


def named_column(sheet: Sheet, name: str, loosely: Callable[[str], str] = heading) -> int:
    for spell in (str.strip, heading, loosely):
        if len(found := [n for n, cell in enumerate(sheet.header) if spell(cell) == spell(name)]) == 1:
            return found[0]
    raise AutograderError(f"{sheet.name} has no one column {name!r}. It has: {', '.join(sheet.header)}.")
