"""Intake's readers, with the adapter of each LMS."""

from functools import partial
from pathlib import Path

from autograder.course.config import Assignment
from autograder.intake import layout, people
from autograder.intake.sheets import heading, read_sheet
from autograder.integrations.canvas import sheet as canvas
from autograder.integrations.canvas.download import Canvas
from autograder.integrations.gradescope.download import Gradescope
from autograder.integrations.lms_sheet import LmsSheet
from autograder.integrations.moodle import sheet as moodle
from autograder.integrations.moodle.download import Moodle

PLATFORMS = (Gradescope(), Moodle(), Canvas())
"""Canvas comes last, since other names can pass for its own."""

open_layout = partial(layout.open_layout, platforms=PLATFORMS)
read_roster = partial(people.read_roster, platforms=PLATFORMS)
read_times = partial(people.read_times, platforms=PLATFORMS)


def read_lms_sheet(path: Path, assignment: Assignment, column: str | None) -> LmsSheet:
    def is_header(headings: set[str]) -> bool:
        named = column is not None and heading(column) in headings and len(headings) > 1
        return named or headings >= moodle.HEADINGS or headings >= canvas.HEADINGS

    needs = "Canvas's `Student`, `ID` and `Section`, or Moodle's `Identifier` and `Grade`"
    sheet = read_sheet(
        path, is_header, f"{needs}. For a Moodle in another language, name the grade with --column"
    )
    if canvas.canvas_people(sheet) is None:
        return moodle.MoodleSheet(sheet, column)
    return canvas.CanvasSheet(sheet, assignment, column)
