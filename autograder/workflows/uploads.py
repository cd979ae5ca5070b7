"""The rules for a student's upload: the deadline, the limits, and that it is work on this assignment."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from autograder.course.config import Assignment
from autograder.gradebook import deadlines
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.students import Student
from autograder.intake.choice import Choice, Suitability, choose_in
from autograder.intake.other_files import NOTEBOOK_ALONE
from autograder.model.archive import zip_bytes
from autograder.model.errors import Refused
from autograder.model.notebook import Unreadable
from autograder.workflows.grading.recognition import Recognises, objection
from autograder.workflows.publication import is_published

TRANSFER = timedelta(minutes=1)
"""An upload is dated from its start, by up to this much, so that a busy server makes nobody late."""
MOST_WAITING = 10
"""One student's uploads that may await grading, so that nobody fills the queue."""


class UploadsClosed(Refused):
    """This student cannot hand in now."""


class UploadTooLarge(Refused):
    """The file is over the assignment's limit."""


@dataclass(frozen=True)
class UploadWindow:
    """Whether, and on what terms, a student can hand in now."""

    due: datetime | None
    closes: datetime | None
    overdue: bool
    attempts_left: int | None
    closed_because: str
    """Why they cannot, if so."""


def upload_window(book: Gradebook, student_id: str, now: datetime) -> UploadWindow:
    student, assignment = book.students.get(student_id), book.assignment
    due, closes = deadlines.due(assignment.deadline, student), deadlines.closes(assignment.deadline, student)
    attempts = book.attempts.of(student_id)
    used = sum(attempt.is_spent for attempt in attempts)
    left = None if assignment.limits.attempts is None else max(assignment.limits.attempts - used, 0)
    extended = student.lateness_waived or bool(student.extended_to and now <= student.extended_to)
    marked = any(attempt.status == "graded" and is_published(book, attempt.id) for attempt in attempts)
    reasons = {
        "Uploads have closed. Ask the course staff if you need an extension.": closes and now > closes,
        "Your feedback is published, so uploads have closed.": marked and not extended,
        "You have been shown your feedback, so uploads have closed.": student.saw_feedback and not extended,
        "You have used all your attempts.": left == 0,
        f"{MOST_WAITING} of your uploads still await grading. Try again when one is done.": (
            sum(attempt.status == "pending" for attempt in attempts) >= MOST_WAITING
        ),
    }
    closed_because = next((reason for reason, applies in reasons.items() if applies), "")
    return UploadWindow(due, closes, bool(due and now > due), left, closed_because)


def as_one_file(assignment: Assignment, files: Mapping[str, bytes]) -> tuple[str, bytes]:
    """The name and content under which the chosen files are stored. The same files give the same bytes."""
    if not files:
        raise Refused("Choose a file first.")
    if len(files) == 1:
        return next(iter(files.items()))
    return f"{assignment.id}.zip", zip_bytes(dict(sorted(files.items())))


def hand_in(
    book: Gradebook, student: str, filename: str, data: bytes, begun: datetime, recogniser: Recognises | None
) -> tuple[Attempt, bool]:
    """The attempt, safe on disk, and whether it is new. The same file again, as by a double click, is not.

    With no `recogniser`, as while the course cannot be read, any notebook is taken.
    """
    dated = max(begun, datetime.now(UTC) - TRANSFER).replace(microsecond=0)
    work = _work_in(book.assignment, filename, data, recogniser)
    sha256, of_notebook = (hashlib.sha256(content).hexdigest() for content in (data, work.data))
    with book.transaction():
        counted = book.attempts.counted(student)
        if counted and counted.sha256 == sha256:
            book.attempts.restore(data)
            return counted, False
        if reason := upload_window(book, student, dated).closed_because:
            raise UploadsClosed(reason)
        return book.attempts.add(
            student, filename, data, dated, note=work.note, notebook_sha256=of_notebook
        ), True


def _work_in(assignment: Assignment, filename: str, data: bytes, recogniser: Recognises | None) -> Choice:
    """A file that cannot be graded is refused now, so that it neither spends an attempt nor displaces one."""
    if len(data) > assignment.limits.upload_mb << 20:
        raise UploadTooLarge(f"The file is larger than the limit of {assignment.limits.upload_mb} MB.")
    suitability = recogniser.suitability if recogniser else lambda _: Suitability.WORKED
    rules = recogniser.file_rules if recogniser else NOTEBOOK_ALONE
    try:
        choice = choose_in(filename, data, assignment, suitability, rules)
        notebook = choice.notebook()
    except Unreadable as error:
        raise Refused(f"{filename}: {error}") from error
    if recogniser and (reason := objection(recogniser, notebook, choice.files)):
        raise Refused(f"{filename}: {reason}")
    return choice


def lateness_on_receipt(book: Gradebook, student: Student, attempt: Attempt) -> deadlines.Lateness:
    """Its penalty is the most that it can be, since the true one could give the score away."""
    return deadlines.lateness(book.assignment, student, attempt, earned=book.assignment.max_score)
