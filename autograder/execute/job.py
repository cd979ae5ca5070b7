"""One notebook to run. All of a job reaches the sandbox, so it must hold no secret."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from autograder.course.config import Assignment, Limits
from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.execute.room import with_room
from autograder.model.evidence import Evidence
from autograder.model.questions import Questions

if TYPE_CHECKING:  # The kernels' parent imports this package, and nbformat is slow to import.
    from nbformat import NotebookNode


@dataclass(frozen=True)
class Job:
    notebook: "NotebookNode"
    assignment: Assignment | None = None
    questions: Questions = field(default_factory=dict)
    files: Mapping[str, Path] = field(default_factory=dict)
    """The files to copy in, by their path in the working folder."""
    public_checks: str = ""
    """The source of the assignment's `public_checks.py`."""
    student_files: Mapping[str, bytes] = field(default_factory=dict)
    """What was handed in beside the notebook. One that would replace a file or a library is left out."""
    prelude: str = ""
    """Source that each kernel runs before the first cell, outside the notebook's namespace."""
    seed: int = 0
    """Decides what the generators that the notebook leaves unseeded produce."""
    limits: Limits | None = None
    """Replaces the assignment's limits."""
    wall_seconds: float | None = None
    """A limit by the clock, for a machine that is itself stopped at a set time."""
    fit_cache: FitCache | FitCacheBuilder | None = None
    """The solution's fits. This alone stays outside, and the kernel asks it for entries by their keys."""

    @property
    def effective_limits(self) -> Limits:
        limits = self.limits or (self.assignment.limits if self.assignment else Limits())
        return with_room(limits, self.files.values())


class Runner(Protocol):
    """An executor: local, in a container or on a cluster. Threads share it."""

    def run(self, job: Job) -> Evidence: ...
