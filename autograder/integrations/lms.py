"""Chooses among the LMSs' adapters, for a download, a sheet or a student's feedback."""

from functools import partial
from pathlib import Path

from autograder.gradebook.book import Gradebook
from autograder.gradebook.students import Student
from autograder.intake import layout, people
from autograder.intake.identity import Identity
from autograder.intake.sheets import heading, read_sheet
from autograder.integrations.canvas import feedback as canvas_feedback
from autograder.integrations.canvas import sheet as canvas
from autograder.integrations.canvas.download import Canvas, uploads_of
from autograder.integrations.gradescope.download import Gradescope
from autograder.integrations.lms_sheet import FeedbackFile, LmsSheet
from autograder.integrations.moodle import download as moodle_download
from autograder.integrations.moodle import sheet as moodle
from autograder.integrations.moodle.download import Moodle
from autograder.report.outputs import FEEDBACK

PLATFORMS = (Gradescope(), Moodle(), Canvas())
"""Canvas comes last, since other names can pass for its own."""

open_layout = partial(layout.open_layout, platforms=PLATFORMS)
read_roster = partial(people.read_roster, platforms=PLATFORMS)
read_times = partial(people.read_times, platforms=PLATFORMS)


def read_lms_sheet(path: Path, book: Gradebook, column: str | None) -> LmsSheet:
    def is_header(headings: set[str]) -> bool:
        named = column is not None and heading(column) in headings and len(headings) > 1
        return named or headings >= moodle.HEADINGS or headings >= canvas.HEADINGS

    needs = "Canvas's `Student`, `ID` and `Section`, or Moodle's `Identifier` and `Grade`"
    sheet = read_sheet(
        path, is_header, f"{needs}. For a Moodle in another language, name the grade's column (--column)"
    )
    if canvas.canvas_people(sheet) is None:
        worksheet = moodle.MoodleSheet(sheet, column, book.students.aliases.teams())
        book.students.enrol_team_members([person for _, person in worksheet.people])
        return worksheet
    return canvas.CanvasSheet(sheet, book.assignment, column)


def feedback_file(book: Gradebook, student: Student, listed: Identity | None, page: bytes) -> FeedbackFile:
    """Named so that the student's LMS finds them. `listed` is their row in its sheet, if one was given."""
    if uploads := uploads_of(book, student.id):
        return canvas_feedback.feedback_file(uploads[-1].name, uploads[-1].user, uploads[-1], page)
    ids = dict(sorted(book.students.aliases.of(student.id)))
    if listed:
        ids |= dict(listed.aliases)
    if "team" in ids:  # Moodle would take their number for a team's.
        remark = "Moodle takes feedback files only for teams, so give these students their pages yourself"
        return FeedbackFile(f"{student.folder}/{FEEDBACK}", page, remark)
    if ids.get("moodle", "").isdigit():
        return moodle_download.feedback_file(student.name, ids["moodle"], page)
    if ids.get("canvas", "").isdigit():
        return canvas_feedback.feedback_file(student.name, ids["canvas"], None, page)
    return FeedbackFile(f"{student.folder}/{FEEDBACK}", page)
