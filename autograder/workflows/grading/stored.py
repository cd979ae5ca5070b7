"""Reads what a student handed in back from the gradebook, which holds one file an attempt."""

from pathlib import Path

from autograder.course.config import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.intake.choice import Choice, choose_in
from autograder.workflows.grading.recognition import Recognises


def stored_submission(
    attempt: Attempt, folder: Path, assignment: Assignment, recogniser: Recognises
) -> Choice:
    """An upload is stored as it came, and anything else as `Choice.packed` gave it. Raises `Damaged`."""
    if attempt.refusal:
        return Choice(attempt.filename, refusal=attempt.refusal)
    data, name = attempt.read_notebook(folder), attempt.filename
    if attempt.origin == "intake":
        if not data.startswith(b"PK"):
            return Choice(name, data)
        name = "stored.zip"
    return choose_in(name, data, assignment, recogniser.suitability, recogniser.file_rules)
