"""Moodle's grading worksheet: a row for each participant in one assignment."""

import html
import re
from dataclasses import replace

from autograder.gradebook.totals import Total
from autograder.intake.people import people_in
from autograder.intake.sheets import Row, Sheet
from autograder.integrations.lms_sheet import LmsSheet, named_column
from autograder.model.errors import AutograderError

HEADINGS = {"identifier", "grade"}


class MoodleSheet(LmsSheet):
    name = "moodle"

    def __init__(self, sheet: Sheet, column: str | None) -> None:
        self.sheet, self.grade = sheet, named_column(sheet, column or "Grade")
        self.feedback, self.most = sheet.column("feedback comments"), sheet.column("maximum grade")
        if sheet.column("identifier") is None:  # It is translated, so columns go by their places.
            if not all(re.fullmatch(r"\D+\d+", row[0]) for row in sheet.rows):
                raise AutograderError(f"{sheet.name} is neither a Canvas gradebook nor a Moodle worksheet.")
            self.most = self.grade + 1 if sheet.header[self.grade + 1 :] else None
            sheet = replace(sheet, header=["Identifier"])
        self.people = list(people_in(sheet))

    def maximum(self, row: Row) -> float | None:
        return self.maximum_in(row, self.most)

    def fill(self, row: Row, points: float, total: Total) -> list[str]:
        most = self.maximum(row) or points
        self.write(row, min(points, most), like=row[self.most])
        comments = [*(f"Task {task}: {text}" for task, text in total.comments.items()), total.late_note]
        if self.feedback is not None and not row[self.feedback]:
            row.cells[self.feedback] = "<br>".join(
                html.escape(text, quote=False) for text in comments if text
            )
        return ["Cut to the maximum, as Moodle would skip a higher grade"] * (points > most)
