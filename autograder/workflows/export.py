"""`autograder export`: the totals, the LMS's sheet and the feedback zip."""

import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import OverriddenResult, StudentGrade
from autograder.gradebook.totals import Total, Unfinished, class_totals, some, totals_csv
from autograder.integrations.canvas.download import canvas_name
from autograder.integrations.lms import read_lms_sheet
from autograder.integrations.lms_sheet import Filled, fill_sheet
from autograder.integrations.moodle.download import feedback_name
from autograder.model.errors import AutograderError
from autograder.model.files import write_whole
from autograder.report.outputs import FEEDBACK, feedback_page


@dataclass
class Exported:
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def export_class(
    book: Gradebook,
    out: Path,
    sheet: Path | None = None,
    *,
    column: str | None = None,
    unfinished: Unfinished = "refuse",
    who: str,
) -> Exported:
    """Writes `totals.csv`, `feedback.zip` and, given the LMS's own `sheet`, `upload-LMS.csv`."""
    totals = class_totals(book, unfinished)
    filled = fill_sheet(book, read_lms_sheet(sheet, book.assignment, column), totals) if sheet else None
    exported = Exported([out / "totals.csv", out / "feedback.zip"])
    if filled:
        exported.files.insert(0, out / f"upload-{filled.lms}.csv")
        exported.notes += [f"Filled in {filled.count} grades under {filled.column!r}.", *filled.notes]
    if sheet and any(path.exists() and path.samefile(sheet) for path in exported.files):
        raise AutograderError(f"The export would overwrite {sheet}. Give the sheet as the LMS exported it.")
    try:
        write_whole(out / "totals.csv", totals_csv(totals, book.assignment.max_score))
        if filled:
            write_whole(exported.files[0], filled.data)
        _write_feedback_zip(book, out / "feedback.zip", totals, filled)
    except OSError as error:
        raise AutograderError(f"{out} cannot be written: {error.strerror}.") from error
    groups = {
        "Exported although unfinished": [
            t.student for t in totals.values() if t.holds and t.points is not None
        ],
        "Left out as unfinished": [t.student for t in totals.values() if t.holds and t.points is None],
        "Left empty, with no score": [
            f"{t.student} ({t.status})" for t in totals.values() if not t.holds and t.points is None
        ],
        "Late penalties": [f"{t.student} (-{t.late.penalty:g})" for t in totals.values() if t.late.penalty],
    }
    exported.notes += [f"{label}: {some(students)}." for label, students in groups.items() if students]
    book.log(
        who,
        f"Exported {sum(t.points is not None for t in totals.values())} totals",
        why=" ".join(exported.notes),
    )
    return exported


def _write_feedback_zip(book: Gradebook, path: Path, totals: dict[str, Total], filled: Filled | None) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        unfinished = Path(scratch, path.name)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as archive:
            for grade in book.grades():
                total, result = totals.get(grade.student.id), grade.result
                if total is None or total.withheld or result is None:
                    continue
                if total.late_note and total.points is not None:
                    fields = {
                        **dict(result),
                        "notes": [total.late_note, *result.notes],
                        "total": total.points,
                    }
                    result = OverriddenResult(**fields)
                archive.writestr(_upload_name(book, grade, filled), feedback_page(book, grade, result))
        unfinished.replace(path)


def _upload_name(book: Gradebook, grade: StudentGrade, filled: Filled | None) -> str:
    """Each LMS finds the student from a file's name, if it starts as the names in its download do."""
    student = grade.student
    ids = dict(book.students.aliases.of(student.id))
    if filled and student.id in filled.people:
        ids |= dict(filled.people[student.id].aliases)
    uploads = [canvas_name(a.filename) for a in book.attempts.of(student.id) if a.origin == "intake"]
    for uploaded in reversed(uploads):
        if uploaded and ("canvas", ids.get("canvas")) in uploaded.person.aliases:
            return f"{uploaded.prefix}{FEEDBACK}"
    if ids.get("moodle", "").isdigit():
        return feedback_name(student.name, ids["moodle"], FEEDBACK)
    return f"{student.folder}/{FEEDBACK}"
