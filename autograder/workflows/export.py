"""`autograder export`: the totals, the LMS's sheet and the feedback zip."""

import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.totals import ExportedTotal, Unfinished, class_totals, listed, totals_csv
from autograder.intake.identity import Identity
from autograder.integrations.lms import feedback_file, read_lms_sheet
from autograder.integrations.lms_sheet import fill_sheet
from autograder.model.errors import AutograderError
from autograder.model.files import write_whole, writing_to
from autograder.report.outputs import feedback_page, write_outputs


class Exported(NamedTuple):
    files: list[Path]
    notes: list[str]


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
    lms_sheet = read_lms_sheet(sheet, book, column) if sheet else None
    write_outputs(book)
    totals = class_totals(book, unfinished)
    people, notes = fill_sheet(book, lms_sheet, totals) if lms_sheet else ({}, [])
    files = {out / f"upload-{lms_sheet.name}.csv": lms_sheet.sheet.as_csv()} if lms_sheet else {}
    files[out / "totals.csv"] = totals_csv(totals, book.assignment.max_score)
    write_export(out, files, sheet)
    with writing_to(out):
        unmatched = _write_feedback_zip(book, out / "feedback.zip", totals, people)
    groups = {
        **unmatched,
        "Exported although unfinished": [
            s for s, t in totals.items() if t.grade.blockers and t.points is not None
        ],
        "Left out as unfinished": [s for s, t in totals.items() if t.withheld],
        "Left empty, with no score": [
            f"{s} ({t.grade.status})" for s, t in totals.items() if t.points is None and not t.withheld
        ],
        "Late penalties": [
            f"{s} (-{t.grade.late.penalty:g})" for s, t in totals.items() if t.grade.late.penalty
        ],
    }
    notes += listed(groups)
    book.log(
        who, f"Exported {sum(t.points is not None for t in totals.values())} totals", why=" ".join(notes)
    )
    return Exported([*files, out / "feedback.zip"], notes)


def write_export(out: Path, files: Mapping[Path, bytes], sheet: Path | None) -> None:
    if sheet and any(path.exists() and path.samefile(sheet) for path in files):
        raise AutograderError(f"The export would overwrite {sheet}. Give the sheet as the LMS exported it.")
    with writing_to(out):
        for path, data in files.items():
            write_whole(path, data)


def _says_the_same(one: StudentGrade, other: StudentGrade) -> bool:
    return (one.result, one.late) == (other.result, other.late)


def _write_feedback_zip(
    book: Gradebook, path: Path, totals: dict[str, ExportedTotal], people: Mapping[str, Identity]
) -> dict[str, list[str]]:
    """Returns the students whose files the LMS will not match, by the reason."""
    unmatched: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        unfinished = Path(scratch, path.name)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as archive:
            for grade in (t.grade for t in totals.values() if t.grade.result and not t.withheld):
                team = totals.get(grade.student.shares_with or "")
                if team and team.grade.student.is_group and _says_the_same(team.grade, grade):
                    continue  # The LMS gives the team's page to its members.
                file = feedback_file(
                    book, grade.student, people.get(grade.student.id), feedback_page(book, grade)
                )
                archive.writestr(file.name, file.data)
                if file.remark:
                    unmatched.setdefault(file.remark, []).append(grade.student.id)
        unfinished.replace(path)
    return unmatched
