"""`variants.yml`: mistakes that must be caught, and correct alternatives that must keep full marks."""

import copy
from collections.abc import Iterator, Mapping, Sequence

from nbformat import NotebookNode
from pydantic import Field

from autograder.authoring.marked_files import solved_files
from autograder.authoring.solution import solution_notebook
from autograder.course.config import Assignment
from autograder.course.fields import ConfigSection, Names, TaskIds
from autograder.course.loader import Course
from autograder.course.yaml_file import Problem, choices, read_yaml
from autograder.model.errors import CourseError


class Edit(ConfigSection):
    """One change to the solution, as it runs with its markers removed."""

    replace: str = Field(min_length=1)
    """Text that stands exactly once in the solution's code cells, or else in the files to hand in."""
    replacement: str = Field(alias="with")
    """The text to put in its place."""


class Variant(ConfigSection):
    """Another way to answer the assignment."""

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")
    """Its name in reports, and for `verify --only`."""
    why: str = ""
    """What the student did, in a sentence."""
    edits: list[Edit] = Field(min_length=1)
    """The changes, applied in order."""


class Mistake(Variant):
    """A wrong answer, and what must catch it."""

    caught_by: Names = Field(min_length=1)
    """Invariants' ids or graded checks' function names. All of them must fail."""
    costs: TaskIds | None = None
    """The only tasks that may lose points. Default: any."""


class Variants(ConfigSection):
    """The whole file."""

    mistakes: list[Mistake] = []
    """Each must be caught, and lose points."""
    alternatives: list[Variant] = []
    """Each must keep full marks, with nothing left for review."""


def load_variants(course: Course, assignment: Assignment) -> Variants:
    path = course.solution_dir(assignment) / "variants.yml"
    if not path.exists():
        return Variants()
    return read_yaml(path, Variants, lambda variants: _problems(variants, course, assignment))


def apply(
    variant: Variant, notebook: NotebookNode, files: Mapping[str, bytes] = {}
) -> tuple[NotebookNode, dict[str, bytes]]:
    """Copies of the notebook and of the files to hand in, with the variant's edits made."""
    edited = copy.deepcopy(notebook)
    code = [cell for cell in edited.cells if cell.cell_type == "code"]
    texts = {name: NotebookNode(source=data.decode(errors="surrogateescape")) for name, data in files.items()}
    for edit in variant.edits:
        if not (_make(edit, code) or _make(edit, list(texts.values()))):
            raise _not_once(edit.replace, 0)
    return edited, {name: text.source.encode(errors="surrogateescape") for name, text in texts.items()}


def _make(edit: Edit, cells: Sequence[NotebookNode]) -> bool:
    """False if its text is not in these cells."""
    old, new = edit.replace, edit.replacement
    if old.endswith("\n") and not any(old in cell.source for cell in cells):
        # A YAML block ends with a line break, which a cell's last line does not have.
        old, new = old.removesuffix("\n"), new.removesuffix("\n")
    if (count := sum(cell.source.count(old) for cell in cells)) > 1:
        raise _not_once(old, count)
    for cell in cells:
        cell.source = cell.source.replace(old, new)
    return count == 1


def _not_once(text: str, count: int) -> CourseError:
    return CourseError(f"the text {text!r:.120} stands {count} times in the solution's code, not once.")


def _problems(variants: Variants, course: Course, assignment: Assignment) -> Iterator[Problem]:
    solution, files = solution_notebook(course, assignment), solved_files(course, assignment)
    catchers = [name for name, rule in assignment.invariants if rule]
    catchers += [check.name for check in course.checks(assignment)]
    names = {"solution", "solution-in-handout", "blank", *(f"blank-{task}" for task in assignment.task_ids)}
    for kind, listed in variants:
        for position, variant in enumerate(listed):
            if variant.name in names:
                yield (kind, position, "name"), f"`{variant.name}` is already the name of a run."
            names.add(variant.name)
            try:
                apply(variant, solution, files)
            except CourseError as error:
                yield (kind, position, "edits"), str(error)
    for position, mistake in enumerate(variants.mistakes):
        for name in mistake.caught_by:
            if name not in catchers:
                message = (
                    f"`{name}` is neither an invariant in use nor a graded check. {choices(name, catchers)}"
                )
                yield ("mistakes", position, "caught_by"), message
        for task in mistake.costs or []:
            if task not in assignment.task_ids:
                message = f"there is no task `{task}`. {choices(task, assignment.task_ids)}"
                yield ("mistakes", position, "costs"), message
