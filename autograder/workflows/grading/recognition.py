"""Tells this assignment's notebook from another's. What is in the cells outweighs the metadata."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, Protocol, Self

from nbformat import NotebookNode

from autograder.authoring.marked_files import files_to_hand_in
from autograder.authoring.solution import solution_notebook, student_notebook
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.course.tasks import split_into_parts
from autograder.intake.choice import Suitability
from autograder.intake.other_files import FileRules, with_modules
from autograder.model.errors import CourseError
from autograder.model.results import Result
from autograder.workflows.grading.untouched import has_work

_FEWEST_SIGNS = 4
_RESEMBLES, _MATCHES = 0.25, 0.5


class Recognises(Protocol):
    """A `Recogniser`, or any `Grader`."""

    @property
    def file_rules(self) -> FileRules:
        """Which of a student's other files it takes."""

    def suitability(self, notebook: NotebookNode) -> Suitability:
        """How well the notebook will do, for a student who handed in several."""

    def rejection(self, notebook: NotebookNode) -> Result | None:
        """The result of a notebook that should not run, such as another assignment's."""


def objection(recogniser: Recognises, notebook: NotebookNode, files: Mapping[str, bytes] = {}) -> str:
    """Why the notebook cannot be work on this assignment, in words for the student. Empty if it can."""
    if rejection := recogniser.rejection(notebook):
        return rejection.reason
    rules = recogniser.file_rules
    if recogniser.suitability(notebook) is Suitability.UNTOUCHED and not rules.hold_work(files):
        missing = ", ".join(rules.missing(files))
        advice = f" Hand in {missing} with it." if missing else ""
        return f"This is the handout as it was released, with no work in it.{advice}"
    return ""


class Traits(NamedTuple):
    names: frozenset[str] = frozenset()
    """The words of the code, without its comments."""
    lines: frozenset[str] = frozenset()
    """The lines of the prose."""

    @classmethod
    def of(cls, notebook: NotebookNode) -> "Traits":
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type != "code")
        lines = (" ".join(line.split()) for line in prose.splitlines())
        names = re.findall(r"[^\W\d]\w+", re.sub(r"#.*", "", code))
        return cls(frozenset(names), frozenset(line for line in lines if len(line) > 12))

    def likeness(self, model: "Traits", unlike: "Traits") -> float:
        """How much it has of what sets `model` apart from `unlike`."""
        shares = [0.0]
        for own, wanted, common in zip(self, model, unlike, strict=True):
            signs = wanted - common
            if len(own & signs) >= _FEWEST_SIGNS:
                shares.append(len(own & signs) / len(signs))
        return max(shares)


class Recogniser:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment = course, assignment

    def load(self) -> Self:
        """Read the course now, so that a later fault in its files does not matter."""
        _ = self._handout, self._solutions, self.file_rules
        return self

    @cached_property
    def file_rules(self) -> FileRules:
        return with_modules(self._assignment, files_to_hand_in(self._course, self._assignment))

    def suitability(self, notebook: NotebookNode) -> Suitability:
        if self.rejection(notebook):
            return Suitability.FOREIGN
        worked = has_work(notebook, self._handout, self._assignment)
        return Suitability.WORKED if worked else Suitability.UNTOUCHED

    def rejection(self, notebook: NotebookNode) -> Result | None:
        wanted, traits = self._assignment.id, Traits.of(notebook)
        declared = notebook.metadata.get("autograder", {}).get("assignment")
        if other := self._other_assignment(traits, declared):
            return self._assignment.unscored(
                "wrong_assignment", f"This is the notebook of {other}, not of {wanted}."
            )
        if any(part.task for part in split_into_parts(notebook, self._assignment)):
            return None
        unplaced = "None of its cells is tied to a task by a `## Task N` heading or a `# Task N` comment."
        if declared == wanted or traits.likeness(self._solutions[wanted], Traits()) >= _MATCHES:
            return self._assignment.unscored("unreadable", f"{unplaced} Put the headings back.")
        return self._assignment.unscored(
            "wrong_assignment", f"This does not look like the notebook of {wanted}. {unplaced}"
        )

    def _other_assignment(self, traits: Traits, declared: object) -> str | None:
        wanted = self._assignment.id
        ours = self._solutions[wanted]
        if declared not in (None, wanted):
            # A student may do this week's work in a copy of last week's file.
            theirs = self._solutions.get(str(declared), Traits())
            if traits.likeness(ours, theirs) < max(_MATCHES, 2 * traits.likeness(theirs, ours)):
                return str(declared)[:80]
        least = _MATCHES if declared == wanted else _RESEMBLES
        rivals = [
            (likeness, other)
            for other, theirs in self._solutions.items()
            if (likeness := traits.likeness(theirs, ours)) >= least
            and likeness > 2 * traits.likeness(ours, theirs)
        ]
        return max(rivals)[1] if rivals else None

    @cached_property
    def _solutions(self) -> dict[str, Traits]:
        found = {}
        for assignment in self._course.config.assignments:
            # Next week's solution may be half written.
            with suppress(CourseError):
                found[assignment.id] = Traits.of(solution_notebook(self._course, assignment))
        return found

    @cached_property
    def _handout(self) -> NotebookNode:
        return student_notebook(self._course, self._assignment)
