"""What grading needs from an assignment that was written for another grader."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from nbformat import NotebookNode
from platformdirs import user_cache_path
from pydantic import TypeAdapter, ValidationError

from autograder.course.config import RubricItem, Task, Written
from autograder.intake.other_files import FileRules
from autograder.intake.platform import Platform
from autograder.integrations.external.script import Script, ScriptRunner
from autograder.model.evidence import Evidence
from autograder.model.files import write_whole
from autograder.model.results import Finding, TaskResult

DEFAULT_CELL_SECONDS = 120
Kept = TypeVar("Kept")


@dataclass
class ScoredTests:
    """What the tests made of one run."""

    tasks: list[TaskResult]
    findings: list[Finding] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    """The tasks whose tests never came to a verdict."""


class Source(Protocol):
    """It is read as data, and its code runs only in a sandbox. Threads share it."""

    path: Path
    id: str
    title: str
    digest: str
    """Of all that decides how a notebook runs and what its tests are."""
    cell_seconds: float | None = None
    """The time for a cell, if the other grader has a limit."""
    preload: list[str]
    file_rules: FileRules
    platforms: Sequence[Platform] = ()
    handout: list[str]
    """The text of the released cells, as far as it is known."""
    blanks: set[str]
    """Answer cells as released, if the other grader gives 0 for one that is left so."""
    always_marked: set[str]
    """Manual tasks with no cell for the answer, so that only a person can say that there is none."""

    def packages(self) -> list[str]:
        """What a container's image needs."""

    def check_packages(self, are_installed_for_it: bool) -> list[str]:
        """Raises `CourseError` if one that it asks for is absent. Returns remarks for the staff."""
        return []

    def absent_package(self, evidence: Evidence) -> str | None:
        """One that the course promised and the run lacked, which is not the student's fault."""
        return None

    def files(self, scratch: Path) -> dict[str, Path]:
        """What a notebook finds beside it. What must be unpacked goes into `scratch`."""

    def tasks(self, runner: ScriptRunner) -> list[Task]: ...

    def prepare(self, runner: ScriptRunner) -> list[str]:
        """Raises `CourseError` if no notebook could be graded. Returns remarks for the staff."""
        return []

    def objection(self, notebook: NotebookNode) -> str:
        """Why it is another assignment's notebook. Empty if it is not."""

    def is_worked(self, notebook: NotebookNode) -> bool: ...

    def scripts(self, notebook: NotebookNode, files: Mapping[str, bytes]) -> list[Script]: ...

    def conceal(self, evidence: Evidence) -> None:
        """Take out of a run what a student must not read, unless the kernel has left it out."""
        return

    def score(self, evidence: Evidence) -> ScoredTests: ...


def assignment_id(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("_-")


def task_id(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_.-")


def whole_rubric(points: float) -> list[RubricItem]:
    return [RubricItem(text="Right and complete", points=points)]


def manual_task(name: str, title: str, points: float, guide: str = "") -> Task:
    rubric = whole_rubric(points)
    return Task(id=name, title=title, points=points, written=Written(rubric=rubric, guide=guide))


def cached(
    key: str, kind: TypeAdapter[Kept], make: Callable[[], Kept], keep: Callable[[Kept], bool] = bool
) -> Kept:
    """Kept in the user's cache, so that an export or a regrade starts no sandbox."""
    path = user_cache_path("autograder") / "external" / f"{key}.json"
    with suppress(OSError, ValidationError):
        return kind.validate_json(path.read_bytes())
    if keep(made := make()):
        with suppress(OSError):
            write_whole(path, kind.dump_json(made))
    return made
