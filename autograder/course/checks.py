"""Loads an assignment's graded checks, and works out what they need to ask the sandbox."""

import inspect
import json
import traceback
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.config import Assignment
from autograder.model.errors import CheckMisuse, CourseError
from autograder.model.questions import MAX_ASK_BYTES, Ask, Questions, TaskQuestions
from autograder.model.sealed import FIND_SEALED

PROVIDED = ("solution", "run")


@dataclass(frozen=True)
class Check:
    name: str
    task: str
    title: str
    weight: float
    asks: dict[str, Ask]
    parameters: dict[str, inspect.Parameter]
    function: Callable[..., Any]

    @property
    def file(self) -> str:
        return inspect.unwrap(self.function).__code__.co_filename  # type: ignore[no-any-return]

    @property
    def variables(self) -> list[str]:
        return [name for name in self.parameters if name not in PROVIDED and name not in self.asks]


def load_checks(
    path: Path, assignment: Assignment, find_sealed: Callable[[str], Path] | None = None
) -> list[Check]:
    sealed: list[str] = []

    def find(name: str) -> Path:
        sealed.append(name)
        return (find_sealed or path.parent.joinpath)(name)

    loading = copy_context()
    loading.run(FIND_SEALED.set, find)
    namespace: dict[str, Any] = {"__name__": "checks", "__file__": str(path)}
    try:
        # optimize=0: under `python -O` every assert would pass.
        loading.run(exec, compile(path.read_bytes(), str(path), "exec", optimize=0), namespace)
    except CheckMisuse as error:
        raise CourseError(f"{path}, line {last_line_in(str(path), error)}: {error}") from error
    except CourseError:
        raise
    except Exception as error:
        where = f" (line {line})" if (line := last_line_in(str(path), error)) else ""
        where += ". sealed(name) finds a file beside checks.py." * isinstance(error, FileNotFoundError)
        raise CourseError(f"{path} cannot be loaded: {type(error).__name__}: {error}{where}") from error
    checks = [
        _check(f, path, assignment)
        for f in namespace.values()
        if inspect.isfunction(f) and hasattr(f, "grading")
    ]
    if sealed and assignment.dataset and assignment.dataset.target:
        _require_no_labels(checks, assignment.dataset.target, path)
    for task in assignment.tasks:
        if task.points and not task.written and not any(check.task == task.id for check in checks):
            raise CourseError(f"{path}: task {task.id} has points, so it needs a graded check or `written`.")
    for task_id, questions in questions_for(assignment, checks).items():
        if (size := len(json.dumps(questions.model_dump()))) > MAX_ASK_BYTES:
            raise CourseError(
                f"{path}: the asks of task {task_id} take {size >> 20} MB as text, and the limit is "
                f"{MAX_ASK_BYTES >> 20}. Give them fewer rows, or a smaller dtype."
            )
    return checks


def last_line_in(file: str, error: BaseException) -> int:
    """The last line of the file through which the error came, or 0."""
    frames = traceback.walk_tb(error.__traceback__)
    return [0, *(line for frame, line in frames if frame.f_code.co_filename == file)][-1]


def _require_no_labels(checks: Sequence[Check], target: str, path: Path) -> None:
    """A sealed table that is passed whole would hand the student's code its answers."""
    for check in checks:
        for name, columns in (item for ask in check.asks.values() for item in ask.columns.items()):
            if target in columns:
                line = inspect.unwrap(check.function).__code__.co_firstlineno
                raise CourseError(
                    f"{path}, line {line}: the ask's input `{name}` has the target column `{target}`, which "
                    "the student's code could read. Drop it. Give labels that are no secret as an input of "
                    "their own."
                )


def _check(function: Any, path: Path, assignment: Assignment) -> Check:
    grading, where = function.grading, f"{path}: {function.__name__}"
    automatic = [task.id for task in assignment.tasks if not task.written]
    if grading.task not in automatic:
        raise CourseError(f"{where} is for task {grading.task}. Allowed: {', '.join(automatic)}.")
    if not (title := inspect.getdoc(function)):
        raise CourseError(f"{where} needs a docstring, which is the title that students see.")
    if not grading.weight > 0:
        raise CourseError(f"{where} needs a weight above 0.")
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise CourseError(f"{where} must be a plain function, or its body would never run.")
    if odd := [name for name, asked in grading.asks.items() if not isinstance(asked, Ask)]:
        raise CourseError(f"{where} must give `{odd[0]}` as `{odd[0]}=ask(...)`.")
    parameters = dict(inspect.signature(function).parameters)
    return Check(function.__name__, grading.task, title, grading.weight, grading.asks, parameters, function)


def questions_for(assignment: Assignment, checks: Sequence[Check] = ()) -> Questions:
    """Everything that the checks and the invariants read from the notebook, by task."""
    names: dict[str, set[str]] = {task: set() for task in assignment.task_ids}
    for check in checks:
        names[check.task].update(check.variables)
    if dataset := assignment.dataset:
        for task in assignment.task_ids:
            names[task].update(name.split(".")[0] for name in dataset.predictions)
    if partitions := assignment.partitions:
        declared = [name for part in partitions.variables.values() for name in part]
        declared += partitions.predictions
        if assignment.dataset and assignment.dataset.variable:
            declared.append(assignment.dataset.variable)
        # Asked again later, because a student may correct the split before the first fit.
        for task in assignment.task_ids[assignment.task_ids.index(partitions.task) :]:
            names[task].update(name.split(".")[0] for name in declared)
    if figures := assignment.invariants.figure_panels:
        for panel in figures.panels:
            paths = [path for shown in panel.shows for path in (shown.values, shown.against) if path]
            names[panel.task].update(path.split(".")[0] for path in paths)
    return {
        task: TaskQuestions(
            names=sorted(names[task]),
            asks={ask.key: ask for check in checks if check.task == task for ask in check.asks.values()},
        )
        for task in assignment.task_ids
    }
