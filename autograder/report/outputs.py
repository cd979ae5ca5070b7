"""Keeps `scores.csv` and each student's `result.json` and `feedback.html` in step with the gradebook."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from autograder.gradebook.attempts import STORE, Outcome
from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.students import Student
from autograder.intake.sheets import csv_bytes
from autograder.model.errors import AutograderError
from autograder.model.evidence import Evidence, Log
from autograder.model.evidence_file import EvidenceError
from autograder.model.files import write_whole
from autograder.model.results import Result
from autograder.report.feedback import render_feedback

SCORES, RESULT, FEEDBACK = "scores.csv", "result.json", "feedback.html"


class Unwritable(AutograderError, OSError):
    """A file made from the gradebook could not be written."""


def write_outputs(book: Gradebook) -> None:
    """Write what is out of date or gone. Call it after changing the gradebook."""
    for student in book.students.all():
        if _is_due(book, student):
            write_student(book, student.id)
    with _writing(book):
        _write(book.folder / SCORES, scores_csv(book))


def write_student(book: Gradebook, student: str, latest: Outcome | None = None) -> None:
    with _writing(book):
        grade = book.grade(student)
        if grade.result is None or not _is_due(book, grade.student):
            return
        folder = book.folder / str(grade.student.folder)
        _write(folder / RESULT, grade.result.model_dump_json(indent=1).encode())
        _write(folder / FEEDBACK, feedback_page(book, grade, grade.result, latest))
        book.rows("UPDATE students SET written = ? WHERE id = ?", grade.student.changes, student)


def _is_due(book: Gradebook, student: Student) -> bool:
    if student.folder is None:
        return False
    paths = (book.folder / student.folder / name for name in (RESULT, FEEDBACK))
    return student.written < student.changes or not all(path.exists() for path in paths)


def _write(path: Path, data: bytes) -> None:
    try:
        write_whole(path, data)
    except OSError as error:
        raise Unwritable(
            f"{path} cannot be written: {error.strerror}. The gradebook itself is up to date. "
            "If a spreadsheet has the file open, close it and run `autograder status`."
        ) from error


def feedback_page(
    book: Gradebook, grade: StudentGrade, result: Result, latest: Outcome | None = None
) -> bytes:
    evidence, attempt = None, grade.attempt
    if attempt and latest and latest.cells and latest.evidence == attempt.evidence:
        evidence = Evidence(Log(cells=list(latest.cells)))
    elif attempt:
        # The scores stand without it, and `regrade` makes it again.
        with suppress(EvidenceError):
            evidence = book.attempts.evidence(attempt)
    if attempt and attempt.note:
        result = result.model_copy(update={"notes": [attempt.note, *result.notes]})
    name = grade.student.name or grade.student.id
    page = render_feedback(name, grade.terms.assignment, result, evidence, grade.comments)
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
    for grade in book.grades():
        result, student = grade.result, grade.student
        scores = {task.id: task.score for task in result.tasks} if result else {}
        notes = [
            *grade.holds,
            result.reason if result else "",
            grade.attempt.note if grade.attempt else "",
        ]
        yield [
            *(student.id, student.name, grade.status, *map(scores.get, tasks)),
            *(grade.total, assignment.max_score, "; ".join(filter(None, notes)), student.folder),
        ]


def _writing(book: Gradebook) -> FileLock:
    """So that an older state is never written over a newer one."""
    return FileLock(book.folder / STORE / "outputs.lock")
