"""The gradebook in an output folder."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from pydantic import BaseModel, Field

from autograder.course.config import Assignment
from autograder.gradebook.attempts import Attempt, Attempts
from autograder.gradebook.cases import Decision
from autograder.gradebook.comments import SavedComments
from autograder.gradebook.counted_attempt import MARKING_TABLES
from autograder.gradebook.database import FILE_NAME, STORE, Database
from autograder.gradebook.grade import ClassSettings, StudentGrade
from autograder.gradebook.marks import Mark, Marks
from autograder.gradebook.publications import Publications
from autograder.gradebook.requests import RegradeRequests
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.rulings import Override, Rulings
from autograder.gradebook.students import IN_CLASS, STUDENTS, Student, Students
from autograder.model.errors import AutograderError
from autograder.model.results import Result

_PAGE = 50


class Setup(BaseModel):
    """How the class is graded, kept so that later commands need only the folder."""

    source: Path
    """The course's folder, an nbgrader source folder, or an Otter autograder zip."""
    sandbox: str | None = None
    """None is this platform's default."""
    audit: bool = False
    """For nbgrader or Otter: whether feedback includes an audit of the method."""
    cell_seconds: float | None = None
    """For nbgrader or Otter, which set no limit of their own."""
    reuse: bool = Field(default=True, exclude=True)
    """Whether students get the solution's fits. It holds for one command, and is not kept."""
    scheduler: str | None = Field(default=None, exclude=True)
    """The address of a Dask cluster to run notebooks on. It is not kept either."""
    workers: int | None = Field(default=None, exclude=True)
    """Notebooks to run at once, for one command. None leaves it to `worker_count`."""


def holds_gradebook(folder: Path) -> bool:
    """Or did, until its file was lost."""
    with suppress(PermissionError):  # Such as `lost+found` in a term's folder.
        return (folder / FILE_NAME).is_file() or (folder / STORE / "notebooks").exists()
    return False


class Gradebook(Database):
    """Safe to share between threads, and to open in several processes."""

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        super().__init__(folder, read_only=read_only)
        self.students = Students(self)
        self.groups = self.students.groups
        self.attempts = Attempts(self, self.students)
        self.rubric = Rubric(self)
        self.marks = Marks(self, self.attempts, self.rubric)
        self.rulings = Rulings(self, self.attempts)
        self.comments = SavedComments(self)
        self.publications = Publications(self)
        self.requests = RegradeRequests(self)

    @classmethod
    def open(cls, folder: Path, *, to_read: bool = False) -> Self:
        """A folder that cannot be written, such as an archive, opens only `to_read`."""
        if holds_gradebook(folder):
            book = cls(folder.resolve(), read_only=cls.is_read_only(folder, allowed=to_read))
            if book.setting("assignment"):
                return book
            book.close()
        raise AutograderError(
            f"{folder} holds no gradebook. `autograder grade ... --out {folder}` makes one."
        )

    @classmethod
    def create(cls, folder: Path, assignment: Assignment, setup: Setup) -> Self:
        """Open the folder's gradebook, making it if there is none. It must be this assignment's."""
        if (folder / FILE_NAME).exists() and cls.is_read_only(folder):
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

    def configure(self, assignment: Assignment, setup: Setup, score_key: str) -> None:
        """Take over the course as it is now. Results with another `score_key` then await a regrade."""
        source = setup.source.resolve()
        with self.transaction():
            if self.setting("assignment") != (dumped := assignment.model_dump(mode="json")):
                self.set("assignment", dumped)
                self.rubric.follow(assignment)
                self.groups.settle()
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

    @property
    def has_begun(self) -> bool:
        """Whether anyone has work or a score in it."""
        return bool(self.rows("SELECT 1 FROM attempts UNION ALL SELECT 1 FROM overrides LIMIT 1"))

    def mark_written(self, student: Student) -> None:
        """Note that the student's files show the gradebook as it was when `student` was read."""
        self.update("students", student.id, written=student.changes)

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
            WHERE student = ? AND coalesce(copy_of, attempt) <= ?
            ORDER BY replaced_attempts.id DESC LIMIT 1"""
        with self.transaction(write=False):
            for replaced, marking in self.rows(query, self.groups.holder(student), through):
                attempt = self.attempts.get(replaced)
                grade = StudentGrade(self._class_settings(), self.students.get(student), attempt)
                grade.automatic = self.attempts.result(attempt)
                self._add_marking([grade], json.loads(marking))
                return grade
        return None

    def _class_settings(self) -> ClassSettings:
        rubric = {item.id: item for item in self.rubric.items(removed_too=True)}
        return ClassSettings(self.assignment, rubric, self.setting("score_key"))

    def _grades(self, where: str, value: str) -> list[StudentGrade]:
        chosen = f"""WITH chosen AS (SELECT * FROM {STUDENTS} WHERE {where}),
            concerned AS (SELECT id FROM chosen UNION SELECT shares_with FROM chosen)"""
        with self.transaction(write=False):
            settings = self._class_settings()
            students = [Student(**row) for row in self.rows(f"{chosen} SELECT * FROM chosen", value)]
            attempts = self.rows(
                f"""{chosen} SELECT attempts.*, result,
                    (SELECT max(number) FROM attempts AS other
                     WHERE other.student = attempts.student AND status = 'graded') AS last_graded
                FROM attempts LEFT JOIN results ON attempt = id WHERE id IN (SELECT counted FROM chosen)""",
                value,
            )
            query = f"{chosen} SELECT * FROM {{}} WHERE student IN concerned ORDER BY {{}}"
            marking = {
                table: self.rows(query.format(table, by), value) for table, by in MARKING_TABLES.items()
            }
            groups = self.groups.of([student.id for student in students if student.group_name])
            grades = [StudentGrade(settings, student, group=groups.get(student.id)) for student in students]
            self._add_marking(grades, marking)
        by_id = {row["id"]: row for row in attempts}
        for grade in grades:
            if row := by_id.get(grade.student.counted):
                grade.attempt, grade.last_graded = Attempt(**row), row["last_graded"]
                grade.automatic = row["result"] and Result.model_validate_json(row["result"])
        return grades

    def _add_marking(self, grades: Iterable[StudentGrade], tables: Mapping[str, Iterable[Any]]) -> None:
        rows = defaultdict(list)
        for table, found in tables.items():
            for row in found:
                rows[table, row["student"]].append(row)
        for grade in grades:
            holder = grade.student.shares_with or grade.student.id
            grade.marks = {row["task"]: Mark(**row) for row in rows["marks", holder]}
            grade.decisions = [Decision(**row) for row in rows["decisions", holder]]
            # An override is one person's. Only one on a group's own row is for all its members.
            for_all = grade.shared and rows["overrides", holder] and self.students.get(holder).is_group
            overrides = (rows["overrides", holder] if for_all else []) + rows["overrides", grade.student.id]
            grade.overrides = {row["task"]: Override(**row) for row in overrides}
