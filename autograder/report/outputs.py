"""Keeps `scores.csv` and each student's `result.json` and `feedback.html` in step with the gradebook."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from pydantic_core import to_json

from autograder.course.config import Assignment
from autograder.gradebook.attempts import GradedAttempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import STORE
from autograder.gradebook.grade import StudentGrade
from autograder.intake.sheets import csv_bytes
from autograder.model.errors import AutograderError
from autograder.model.files import write_whole
from autograder.report.feedback import render_feedback

SCORES, RESULT, FEEDBACK = "scores.csv", "result.json", "feedback.html"


class Unwritable(AutograderError, OSError):
    """A file made from the gradebook could not be written."""


def write_outputs(book: Gradebook) -> None:
    """Write what is out of date or gone. Call it after changing the gradebook."""
    if book.read_only:
        return
    with _writing(book):
        rows = [_score_header(book.assignment)]
        for grade in book.grades():
            _write_student(book, grade)
            rows.append(_score_row(grade))
        _write(book.folder / SCORES, csv_bytes(rows))


def write_student(book: Gradebook, student: str, latest: GradedAttempt) -> None:
    with _writing(book):
        _write_student(book, book.grade(student), latest)


def _write_student(book: Gradebook, grade: StudentGrade, latest: GradedAttempt | None = None) -> None:
    student, folder = grade.student, book.folder / str(grade.student.folder)
    if grade.result is None:
        # A new attempt awaits grading, so the last one's files would show a total that no longer counts.
        for name in (RESULT, FEEDBACK) if student.folder else ():
            (folder / name).unlink(missing_ok=True)
        return
    result = result_json(grade)
    # Changed checks touch no student, yet no total is final until the regrade.
    with suppress(OSError):
        current = student.written >= student.changes and (folder / FEEDBACK).exists()
        if current and (folder / RESULT).read_bytes() == result:
            return
    _write(folder / FEEDBACK, feedback_page(book, grade, latest))
    _write(folder / RESULT, result)
    book.mark_written(student)


def _write(path: Path, data: bytes) -> None:
    try:
        write_whole(path, data)
    except OSError as error:
        raise Unwritable(
            f"{path} cannot be written: {error.strerror}. The gradebook itself is up to date. "
            "If a spreadsheet has the file open, close it and run `autograder status`."
        ) from error


def result_json(grade: StudentGrade) -> bytes:
    total = {
        "score": grade.total,
        "score_before_penalty": grade.earned,
        "days_late": grade.late.days,
        "late_penalty": grade.late.penalty,
        "slip_days": grade.late.slip_days,
        "group": grade.group.members if grade.group else [],
        "final": grade.final,
        "not_final_because": grade.blockers,
    }
    return to_json(dict(grade.result or {}) | total, indent=1)


def feedback_page(book: Gradebook, grade: StudentGrade, latest: GradedAttempt | None = None) -> bytes:
    fresh = latest and grade.attempt and latest.evidence == grade.attempt.evidence and latest.cells
    return render_feedback(grade, fresh or book.attempts.cells(grade.attempt)).encode(errors="replace")


def scores_csv(book: Gradebook) -> bytes:
    """A row a student and a column a task. An empty cell is a score that does not exist yet."""
    return csv_bytes([_score_header(book.assignment), *map(_score_row, book.grades())])


def grade_remarks(grade: StudentGrade) -> list[str]:
    """Remarks on the student that are not about their work."""
    return ["excused"] * grade.student.excused + ([f"in {grade.group.name}"] if grade.group else [])


def _score_header(assignment: Assignment) -> list[object]:
    tasks = (f"task_{task}" for task in assignment.task_ids)
    return [
        "student",
        "name",
        "status",
        *tasks,
        "total",
        "max_score",
        "note",
        "folder",
        "late_penalty",
        "final",
    ]


def _score_row(grade: StudentGrade) -> list[object]:
    result, student, assignment = grade.result, grade.student, grade.settings.assignment
    scores = {task.id: task.score for task in result.tasks} if result else {}
    notes = [
        *grade_remarks(grade),
        grade.first_cause,
        *grade.blockers,
        result.reason if result else "",
        grade.attempt.note if grade.attempt else "",
    ]
    return [
        *(student.id, student.name, grade.status, *map(scores.get, assignment.task_ids)),
        *(grade.total, assignment.max_score, "; ".join(filter(None, notes)), student.folder),
        *(grade.late.penalty, "yes" if grade.final else "no"),
    ]


def _writing(book: Gradebook) -> FileLock:
    """So that an older state is never written over a newer one."""
    return FileLock(book.folder / STORE / "outputs.lock")
