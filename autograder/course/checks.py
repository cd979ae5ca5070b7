"""Loads an assignment's graded checks, and works out what they need to ask the sandbox."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.config import Assignment
from autograder.model.errors import CourseError
from autograder.model.questions import Ask, Questions, TaskQuestions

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


def load_checks(path: Path, assignment: Assignment) -> list[Check]:
    namespace: dict[str, Any] = {"__name__": "checks", "__file__": str(path)}
    try:
        # optimize=0: under `python -O` every assert would pass.
        exec(compile(path.read_bytes(), str(path), "exec", optimize=0), namespace)
    except Exception as error:
        raise CourseError(f"{path} cannot be loaded: {type(error).__name__}: {error}") from error
    checks = [
        _check(f, path, assignment)
        for f in namespace.values()
        if inspect.isfunction(f) and hasattr(f, "grading")
    ]
    for task in assignment.tasks:
        if task.points and not task.written and not any(check.task == task.id for check in checks):
            raise CourseError(f"{path}: task {task.id} has points, so it needs a graded check or `written`.")
    return checks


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
    parameters = dict(inspect.signature(function).parameters)
    return Check(function.__name__, grading.task, title, grading.weight, grading.asks, parameters, function)


def questions_for(assignment: Assignment, checks: Sequence[Check] = ()) -> Questions:
    """Everything that the checks and the invariants read from the notebook, by task."""
    names: dict[str, set[str]] = {task: set() for task in assignment.task_ids}
    for check in checks:
        names[check.task].update(check.variables)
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
