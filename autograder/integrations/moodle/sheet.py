"""Moodle's grading worksheet: a row for each participant in one assignment."""

import html
import re
from collections.abc import Collection
from dataclasses import replace

from autograder.gradebook.grade import StudentGrade
from autograder.intake.identity import Identity, group_key
from autograder.intake.people import people_in
from autograder.intake.sheets import Sheet, SheetRow, heading, parse_number
from autograder.integrations.lms_sheet import LmsSheet, named_column
from autograder.model.errors import AutograderError

HEADINGS = {"identifier", "grade"}
_DRAFT = re.compile(
    r"draft\b|(entwurf|brouillon|borrador|kladwerk|下書き|草稿|مسودة) ?[(\uff08]", re.IGNORECASE
)


def moodle_people(sheet: Sheet) -> list[tuple[SheetRow, Identity]] | None:
    """The worksheet has a `Group` column only where students hand in as teams."""
    return list(people_in(sheet)) if set(map(heading, sheet.header)) >= HEADINGS else None


class MoodleSheet(LmsSheet):
    name = "moodle"
    notes = (
        "Moodle skips every grade that was changed there after this worksheet was downloaded, even by an "
        "earlier upload. If any was, export again with a fresh worksheet.",
    )

    def __init__(self, sheet: Sheet, column: str | None, teams: Collection[str]) -> None:
        self.sheet, self.grade = sheet, named_column(sheet, column or "Grade")
        if sheet.column("identifier") is None:
            sheet = _in_english(sheet, self.grade, teams)
        self.people = moodle_people(sheet) or list(people_in(sheet))
        self.feedback, self.most, self.status, self.changeable = map(
            sheet.column, ("feedback comments", "maximum grade", "status", "grade can be changed")
        )
        is_scale = sheet.column("scale") is not None or any(
            parse_number(row[self.most]) is None and re.search(r"[,\n]", row[self.most]) for row in sheet.rows
        )
        if is_scale or (self.most is None and self.changeable is not None):
            fault = "has a Scale in place of a Maximum grade" if is_scale else "has no Maximum grade"
            raise AutograderError(
                f"{sheet.name} {fault}, so Moodle would drop the points. "
                "Set the assignment's grade type to Point, and download the worksheet again."
            )

    def maximum(self, row: SheetRow) -> float | None:
        return self.maximum_in(row, self.most)

    def refusal(self, row: SheetRow) -> str:
        locked = row[self.changeable].casefold() == "no"
        return "Left out, as the grade is locked or overridden in Moodle" if locked else ""

    def remedy(self, student: str) -> str:
        return (
            "A row needs their name and number, or a team's name under `Group`. "
            "For work that did not come from Moodle, a roster can join them."
        )

    def comment(self, row: SheetRow, grade: StudentGrade) -> None:
        comments = [*(f"Task {task}: {text}" for task, text in grade.comments.items()), grade.late_note]
        if self.feedback is not None and not row[self.feedback]:
            row.cells[self.feedback] = "<br>".join(
                html.escape(text, quote=False) for text in comments if text
            )

    def fill(self, row: SheetRow, points: float) -> list[str]:
        most, before = self.maximum(row) or points, parse_number(row[self.grade])
        self.write(row, min(points, most), like=row[self.most])
        remarks = {
            "Cut to the maximum, as Moodle would skip a higher grade": points > most,
            "Graded, but in Moodle it is a draft that was never submitted": _DRAFT.match(row[self.status]),
            "Replaces another grade in Moodle": before not in (None, min(points, most)),
        }
        return [remark for remark, applies in remarks.items() if applies]


def _in_english(sheet: Sheet, grade: int, teams: Collection[str]) -> Sheet:
    """A translated worksheet, with the headings that can be told by their places and their cells."""
    if not all(re.fullmatch(r"\D+\d+", row[0]) for row in sheet.rows):
        raise AutograderError(f"{sheet.name} is neither a Canvas gradebook nor a Moodle worksheet.")
    known = {0: "Identifier", grade: "Grade", grade + 1: "Maximum grade"}
    for column in range(1, grade):
        cells = [row[column] for row in sheet.rows]
        if any(map(_DRAFT.match, cells)):
            known[column] = "Status"
        elif column == 1:
            # Under blind marking the status comes first, and its few values repeat.
            known[column] = "Full name" if 2 * len(set(cells)) > len(cells) else ""
        elif any(group_key(cell) in teams for cell in cells) and column >= grade - 2:
            known[column] = "Group"
    return replace(sheet, header=[known.get(column, "") for column in range(len(sheet.header))])
