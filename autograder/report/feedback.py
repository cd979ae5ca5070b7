"""`feedback.html`: what one student reads about their submission."""

from collections.abc import Mapping

from autograder.course.config import Assignment
from autograder.model.evidence import Evidence
from autograder.model.results import Result
from autograder.report.environment import render_document


def render_feedback(
    student: str,
    assignment: Assignment,
    result: Result,
    evidence: Evidence | None,
    comments: Mapping[str, str] = {},
) -> str:
    """`comments` are the markers', by task id.

    The page leaves out the rubric, the notes for the marker, and the reason for a grader error,
    which can quote a graded check.
    """
    return render_document(
        "feedback.html",
        student=student,
        assignment=assignment,
        result=result,
        cells=evidence.log.cells if evidence else [],
        comments=comments,
    )
