"""Written answers as a sheet to mark in a spreadsheet, and the marks read back."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.marks import known_task
from autograder.intake.identity import plain_id
from autograder.intake.sheets import Sheet, SheetRow, csv_bytes, parse_number, read_sheet
from autograder.intake.workbook import workbook_bytes
from autograder.model.errors import AutograderError
from autograder.model.pasted_images import without_images

_SCORE = ("score", "mark", "points")
_CELL_CHARACTERS = 32_000
_STAMP = re.compile(r"a(?P<attempt>\d+)-r(?P<revision>\d+)-(?P<answer>[0-9a-f]+)-(?P<cells>[0-9a-f]+)", re.I)


def marks_csv(book: Gradebook, task: str | None = None) -> bytes:
    """With a byte order mark, which Excel needs to read UTF-8."""
    return csv_bytes(_table(book, task), encoding="utf-8-sig")


def marks_workbook(book: Gradebook, task: str | None = None) -> bytes:
    return workbook_bytes(_table(book, task))


def _table(book: Gradebook, task: str | None) -> Iterator[list[object]]:
    """A row for each written answer."""
    only = known_task(book.assignment, task).id if task else None
    yield ["student", "name", "task", "max", "score", "comment", "answer", "notes", "stamp"]
    yield from (row for grade in book.grades() for row in _rows(grade) if only in (None, row[2]))


def _rows(grade: StudentGrade) -> Iterator[list[object]]:
    if grade.attempt is None or grade.automatic is None or grade.shared:
        return
    for task in grade.automatic.tasks:
        mark = grade.marks.get(task.id)
        if task.id not in grade.answer_keys or (task.skipped and not mark):
            continue
        score = mark.score(grade.settings.item_points, task.max_score) if mark else None
        comment, notes = mark.comment if mark else "", list(task.answer.notes) if task.answer else []
        if task.score is not None and score is None:
            notes.insert(0, f"Scores {task.score:g} unless you give a mark.")
        if grade.group:
            notes.append(f"For all of {grade.group.name}: {', '.join(grade.group.members)}.")
        if task.id in grade.overrides and not grade.group:
            notes.insert(0, f"Overridden to {grade.overrides[task.id].score:g}, whatever the mark.")
        elif task.id in grade.flags and score is not None:
            notes.insert(0, f"Mark it again: {grade.flags[task.id]}. It has {score:g} for now.")
            score = None
        revision, answer = mark.revision if mark else 0, grade.answer_keys[task.id]
        yield [
            *(grade.student.id, grade.student.name, task.id, task.max_score, score, comment),
            without_images(task.answer.text)[:_CELL_CHARACTERS] if task.answer else "",
            " ".join(notes),
            f"a{grade.attempt.id}-r{revision}-{answer}-{_fingerprint(score, comment)}",
        ]


def _fingerprint(score: float | None, comment: str) -> str:
    """Of the cells as they were written out, to tell which rows the marker touched."""
    return hashlib.sha256(
        f"{score if score is None else float(score)}{comment.split()}".encode()
    ).hexdigest()[:8]


def import_marks(book: Gradebook, path: Path, *, who: str) -> int:
    """Saves every changed row, or none if any has a fault. Returns how many were saved."""

    def is_header(headings: set[str]) -> bool:
        return "task" in headings and bool(headings & set(_SCORE) and headings & {"student", "stamp"})

    sheet = read_sheet(path, is_header, "`student`, `task` and `score` columns")
    reader = _MarksReader(book, sheet, who, why=f"From {path.resolve()}")
    faults = []
    with book.transaction():
        for row in sheet.rows:
            try:
                reader.read(row)
            except AutograderError as error:
                place = f"{sheet.at(row)}: "
                faults.append(place + str(error).removeprefix(place))
        if faults:
            more = [f"and {len(faults) - 20} more"] * (len(faults) > 20)
            raise AutograderError("\n  ".join(["No marks were saved.", *faults[:20], *more]))
    return reader.saved


class _MarksReader:
    def __init__(self, book: Gradebook, sheet: Sheet, who: str, why: str) -> None:
        self.book, self.who, self.why, self.saved = book, who, why, 0
        self.student, self.task, self.stamp = map(sheet.column, ("student", "task", "stamp"))
        self.score, self.comment = sheet.column(*_SCORE), sheet.column("comment", "comments")
        self.seen: dict[tuple[str, str], tuple[int, str]] = {}

    def read(self, row: SheetRow) -> None:
        stamp = _STAMP.fullmatch(row[self.stamp])
        if row[self.stamp] and not stamp:
            raise AutograderError("The stamp was changed. Put it back, or empty it.")
        score, comment = parse_number(row[self.score]), row[self.comment].replace("\r\n", "\n")
        if score is None and row[self.score]:
            raise AutograderError(f"The score {row[self.score]!r} is not a number.")
        if score is None and not comment:
            return
        student = self._student(row, int(stamp["attempt"]) if stamp else None)
        task = known_task(
            self.book.assignment, re.sub(r"^task|(?<=\d)[.,]0+$", "", row[self.task].lower()).strip()
        ).id
        student = self.book.groups.holder(student)
        grade = self.book.grade(student)
        old = grade.marks.get(task)
        if self.comment is None and old:
            comment = old.comment
        cells = _fingerprint(score, comment)
        if stamp and cells == stamp["cells"].lower() and not (old and old.why == self.why):
            return
        line, first = self.seen.setdefault((student, task), (row.line, cells))
        if first != cells:
            raise AutograderError(f"Line {line} gives {student} another mark for task {task}.")
        held = old.score(grade.settings.item_points, old.out_of) if old else None
        flagged = task in grade.flags
        if old and (
            old.comment.split() == comment.split() and (score is None or (score == held and not flagged))
        ):
            return
        if old and flagged and score is None:
            raise AutograderError(f"Give a score too: {grade.flags[task]}.")
        if (
            old
            and flagged
            and score == held
            and stamp
            and stamp["answer"].lower() == old.answer_key != grade.answer_keys.get(task)
        ):
            return
        # A marker may correct their own sheet and read it in again.
        own = old and (old.who, old.why) == (self.who, self.why)
        keeps_score = old and score in (None, held) and not flagged
        self.book.marks.set(
            student,
            task,
            items=old.items if old and keeps_score else (),
            adjustment=old.adjustment if old and keeps_score else score,
            comment=comment,
            revision=old.revision if old and own else int(stamp["revision"]) if stamp else 0,
            answer=stamp["answer"].lower() if stamp else None,
            who=self.who,
            why=self.why,
        )
        self.saved += 1

    def _student(self, row: SheetRow, attempt: int | None) -> str:
        """The stamp knows the student even where a spreadsheet made a number or a date of their id."""
        if attempt is None:
            return self.book.students.named(row[self.student]).id
        student = self.book.attempts.get(attempt).student
        named = row[self.student]
        if plain_id(named) != plain_id(student) and self.book.students.has(named):
            raise AutograderError(f"The stamp is {student}'s, not {named}'s. Was one column sorted alone?")
        return student
