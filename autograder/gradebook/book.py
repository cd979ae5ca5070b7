"""The gradebook in an output folder."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from pydantic import BaseModel, Field

from autograder.course.config import Assignment
from autograder.gradebook.attempts import MARKING_TABLES, Attempt, Attempts
from autograder.gradebook.cases import Decision
from autograder.gradebook.comments import SavedComments
from autograder.gradebook.database import FILE_NAME, STORE, Database
from autograder.gradebook.grade import ClassSettings, StudentGrade
from autograder.gradebook.marks import Mark, Marks
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.rulings import Override, Rulings
from autograder.gradebook.students import IN_CLASS, Student, Students
from autograder.model.errors import AutograderError
from autograder.model.results import Result

_PAGE = 50


class Setup(BaseModel):
    """How the class is graded, kept so that later commands need only the folder."""

    source: Path
    """The course's folder, or an Otter autograder zip."""
    sandbox: str | None = None
    """None is this platform's default."""
    audit: bool = False
    """For an Otter zip: whether feedback includes an audit of the method."""
    cell_seconds: float | None = None
    """For an Otter zip, which sets no limit of its own."""
    reuse: bool = Field(default=True, exclude=True)
    """Whether students get the solution's fits. It holds for one command, and is not kept."""
    scheduler: str | None = Field(default=None, exclude=True)
    """The address of a Dask cluster to run notebooks on. It is not kept either."""


def _is_read_only(folder: Path) -> bool:
    """The mode counts even for root, who could write regardless."""
    paths = (path for path in (folder, folder / FILE_NAME, folder / STORE) if path.exists())
    return not all(os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in paths)


class Gradebook(Database):
    """Safe to share between threads, and to open in several processes."""

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        super().__init__(folder, read_only=read_only)
        self.students = Students(self)
        self.attempts = Attempts(self, self.students)
        self.rubric = Rubric(self)
        self.marks = Marks(self, self.attempts, self.rubric)
        self.rulings = Rulings(self, self.attempts)
        self.comments = SavedComments(self)

    @classmethod
    def open(cls, folder: Path, *, to_read: bool = False) -> Self:
        """A folder that cannot be written, such as an archive, opens only `to_read`."""
        if (folder / FILE_NAME).is_file() or (folder / STORE / "notebooks").exists():
            read_only = _is_read_only(folder)
            if read_only and not to_read:
                raise AutograderError(f"{folder} is read-only. To change anything, work on a copy of it.")
            book = cls(folder.resolve(), read_only=read_only)
            if book.setting("assignment"):
                return book
            book.close()
        raise AutograderError(
            f"{folder} holds no gradebook. `autograder grade ... --out {folder}` makes one."
        )

    @classmethod
    def create(cls, folder: Path, assignment: Assignment, setup: Setup) -> Self:
        """Open the folder's gradebook, making it if there is none. It must be this assignment's."""
        if (folder / FILE_NAME).exists() and _is_read_only(folder):
            raise AutograderError(f"{folder} is read-only. Give --out another folder.")
        try:
            (folder / STORE).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AutograderError(
                f"{folder} cannot be used as the output folder: {error.strerror}."
            ) from error
        with FileLock(folder / STORE / "create.lock"):
            book = cls(folder.resolve())
            if not book.setting("assignment"):
                book.configure(assignment, setup, score_key="")
        if (held := book.assignment.id) != assignment.id:
            book.close()
            raise AutograderError(
                f"{folder} holds the gradebook of {held}. Give {assignment.id} another folder."
            )
        return book

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def configure(self, assignment: Assignment, setup: Setup, score_key: str) -> None:
        """Take over the course as it is now. Results with another `score_key` then await a regrade."""
        source = setup.source.resolve()
        with self.transaction():
            if self.setting("assignment") != (dumped := assignment.model_dump(mode="json")):
                self.set("assignment", dumped)
                self.rubric.follow(assignment)
                self.touch()
            self.set("setup", setup.model_copy(update={"source": source}).model_dump(mode="json"))
            if source.anchor == self.folder.anchor:
                self.set("relative_source", os.path.relpath(source, self.folder))
            self.set("score_key", score_key)

    @property
    def setup(self) -> Setup:
        """A course that was moved together with this folder is still found."""
        setup = Setup(**self.setting("setup"))
        moved = self.folder / self.setting("relative_source", setup.source)
        if not setup.source.exists() and moved.exists():
            setup.source = moved.resolve()
        return setup

    def mark_written(self, student: Student) -> None:
        """Note that the student's files show the gradebook as it was when `student` was read."""
        self.rows("UPDATE students SET written = ? WHERE id = ?", student.changes, student.id)

    def grading_lock(self) -> FileLock:
        """Held by the one process that records automatic results. A killed process lets go of it."""
        return FileLock(self.folder / STORE / "grading.lock")

    def grade(self, student: str) -> StudentGrade:
        return self._grades("id = ?", self.students.get(student).id)[0]

    def grades(self) -> Iterator[StudentGrade]:
        """The whole class in order of id, read a few at a time."""
        last = ""
        while page := self._grades(f"{IN_CLASS} AND id > ? ORDER BY id LIMIT {_PAGE}", last):
            yield from page
            last = page[-1].student.id

    def replaced_grade(self, student: str, through: int) -> StudentGrade | None:
        """Of the last attempt to stop counting among the ids up to `through`, as it was marked then."""
        query = """SELECT attempt, marking FROM replaced_attempts JOIN attempts ON attempts.id = attempt
            WHERE student = ? AND attempt <= ? ORDER BY replaced_attempts.id DESC LIMIT 1"""
        with self.transaction(write=False):
            for replaced, marking in self.rows(query, student, through):
                attempt = self.attempts.get(replaced)
                grade = StudentGrade(self._class_settings(), self.students.get(student), attempt)
                grade.automatic = self.attempts.result(attempt)
                _add_marking({student: grade}, json.loads(marking))
                return grade
        return None

    def _class_settings(self) -> ClassSettings:
        rubric = {item.id: item for item in self.rubric.items(removed_too=True)}
        return ClassSettings(self.assignment, rubric, self.setting("score_key"))

    def _grades(self, where: str, value: str) -> list[StudentGrade]:
        chosen = f"(SELECT id FROM students WHERE {where})"
        with self.transaction(write=False):
            settings = self._class_settings()
            students = self.rows(f"SELECT * FROM students WHERE {where}", value)
            attempts = self.rows(
                f"""SELECT attempts.*, result,
                    (SELECT max(number) FROM attempts AS other
                     WHERE other.student = attempts.student AND status = 'graded') AS last_graded
                FROM attempts LEFT JOIN results ON attempt = id
                WHERE id IN (SELECT counted FROM students WHERE {where})""",
                value,
            )
            marking = {
                table: self.rows(f"SELECT * FROM {table} WHERE student IN {chosen} ORDER BY {order}", value)
                for table, order in MARKING_TABLES.items()
            }
        found = {row["id"]: StudentGrade(settings, Student(**row)) for row in students}
        for row in attempts:
            found[row["student"]].attempt = Attempt(**row)
            found[row["student"]].last_graded = row["last_graded"]
            found[row["student"]].automatic = row["result"] and Result.model_validate_json(row["result"])
        _add_marking(found, marking)
        return list(found.values())


def _add_marking(grades: Mapping[str, StudentGrade], rows: Mapping[str, Iterable[Any]]) -> None:
    for row in rows["marks"]:
        grades[row["student"]].marks[row["task"]] = Mark(**row)
    for row in rows["overrides"]:
        grades[row["student"]].overrides[row["task"]] = Override(**row)
    for row in rows["decisions"]:
        grades[row["student"]].decisions.append(Decision(**row))
