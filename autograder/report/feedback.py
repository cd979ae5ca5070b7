"""`feedback.html`: what one student reads about their submission."""

from collections.abc import Sequence

from autograder.gradebook.grade import StudentGrade
from autograder.model.cells import Cell
from autograder.report.environment import render_document


def render_feedback(grade: StudentGrade, cells: Sequence[Cell]) -> str:
    """It leaves out the notes for the marker, and the reason for a grader error, which can quote a check."""
    assignment = grade.settings.assignment
    return render_document(
        "feedback.html", grade=grade, assignment=assignment, result=grade.result, cells=cells
    )
