"""Keeps `scores.csv` and each student's `result.json` and `feedback.html` in step with the gradebook."""

from collections.abc import Iterator
from contextlib import suppress

from filelock import FileLock

from autograder.evidence.store import EvidenceError
from autograder.files import write_whole
from autograder.gradebook.attempts import STORE
from autograder.gradebook.book import Gradebook
from autograder.gradebook.standing import Standing
from autograder.intake.sheets import csv_bytes
from autograder.judge.results import Result
from autograder.report.feedback import render_feedback

SCORES, RESULT, FEEDBACK = "scores.csv", "result.json", "feedback.html"


def write_outputs(book: Gradebook) -> None:
    """Write what is out of date or gone. Call it after changing the gradebook."""
    for student in book.students.all():
        if student.folder and (
            student.written < student.changes
            or not all((book.folder / student.folder / name).exists() for name in (RESULT, FEEDBACK))
        ):
            write_student(book, student.id)
    with _writing(book):
        write_whole(book.folder / SCORES, scores_csv(book))


def write_student(book: Gradebook, student: str) -> None:
    with _writing(book):
        standing = book.standing(student)
        if standing.result is None or standing.student.folder is None:
            return
        folder = book.folder / standing.student.folder
        if (
            standing.student.written == standing.student.changes
            and (folder / FEEDBACK).exists()
            and (folder / RESULT).exists()
        ):
            return
        write_whole(folder / RESULT, standing.result.model_dump_json(indent=1).encode())
        write_whole(folder / FEEDBACK, feedback_page(book, standing, standing.result))
        book.rows("UPDATE students SET written = ? WHERE id = ?", standing.student.changes, student)


def feedback_page(book: Gradebook, standing: Standing, result: Result) -> bytes:
    evidence = None
    if standing.attempt:
        result = result.model_copy(update={"notes": [*filter(None, [standing.attempt.note]), *result.notes]})
        # The scores stand without it, and `regrade` makes it again.
        with suppress(EvidenceError):
            evidence = book.attempts.evidence(standing.attempt)
    name = standing.student.name or standing.student.id
    page = render_feedback(name, standing.terms.assignment, result, evidence, standing.comments)
    return page.encode(errors="replace")


def scores_csv(book: Gradebook) -> bytes:
    """A row a student and a column a task. An empty cell is a score that does not exist yet."""
    return csv_bytes(_score_rows(book))


def _score_rows(book: Gradebook) -> Iterator[list[object]]:
    assignment = book.assignment
    tasks = assignment.task_ids
    yield [
        "student",
        "name",
        "status",
        *(f"task_{task}" for task in tasks),
        "total",
        "max_score",
        "note",
        "folder",
    ]
    for standing in book.standings():
        result, student = standing.result, standing.student
        scores = {task.id: task.score for task in result.tasks} if result else {}
        notes = [
            *standing.holds,
            result.reason if result else "",
            standing.attempt.note if standing.attempt else "",
        ]
        yield [
            *(student.id, student.name, standing.status, *map(scores.get, tasks)),
            *(standing.total, assignment.max_score, "; ".join(filter(None, notes)), student.folder),
        ]


def _writing(book: Gradebook) -> FileLock:
    """So that an older state is never written over a newer one."""
    return FileLock(book.folder / STORE / "outputs.lock")
