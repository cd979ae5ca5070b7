"""Faults of the notebook itself, which explain the failed checks that follow from them."""

import re
from collections.abc import Iterator, Sequence

from autograder.course.config import Assignment
from autograder.judge.source import reads_as_code
from autograder.model.cells import Cell
from autograder.model.evidence import Log
from autograder.model.results import Cause, Result, TaskResult

_ONLY_WHERE_POINTS_WERE_LOST = ("missing_task", "code_as_markdown")


def find_causes(assignment: Assignment, cells: Sequence[Cell], tasks: Sequence[TaskResult]) -> list[Cause]:
    """Missing files, then the first error and code that is missing from a task that lost points."""
    order = [None, *assignment.task_ids]
    short = {
        t.id for t in tasks if not t.skipped and t.score is not None and t.score + t.penalty < t.max_score
    }
    skipped = {task.id for task in tasks if task.skipped}
    first_error = next((cell for cell in cells if cell.error and cell.task not in skipped), None)
    suspects = {None, *(task for task in short if not assignment.task(task).written)} if short else set()
    causes = list(_in_cells(cells, first_error, suspects))
    for task in (task for task in assignment.tasks if task.id in short):
        present = any(cell.task == task.id and (task.written or cell.kind == "code") for cell in cells)
        if not present and not any(cause.task == task.id for cause in causes):
            message = (
                f"Task {task.id} has no {'cell' if task.written else 'code cell'} in this notebook. "
                f"It was deleted, or it does not stand under the heading `## Task {task.id}`."
            )
            later = (at for at, c in enumerate(causes) if c.task in order[order.index(task.id) :])
            causes.insert(next(later, len(causes)), Cause(kind="missing_task", message=message, task=task.id))
    return [_missing_file(cell.path) for cell in cells if cell.missing] + causes


def _missing_file(path: str) -> Cause:
    message = (
        f"`{path}` was not handed in with the notebook, so it ran as it was released, without your work."
    )
    return Cause(kind="missing_file", message=message)


def _shortened(message: str) -> str:
    """It keeps the line of the student's module, which stands last."""
    place = found[0] if (found := re.search(r" \([^()]+, line \d+\)$", message)) else ""
    return message.removesuffix(place)[:200].rstrip(".") + place


def _in_cells(cells: Sequence[Cell], first_error: Cell | None, suspects: set[str | None]) -> Iterator[Cause]:
    number = None
    for cell in cells:
        number = cell.number or number
        where = f"in task {cell.task}" if cell.task else "above the first task"
        if (error := cell.error) and (cell is first_error or cell.task is None):
            what = f"{error.name}: {_shortened(error.message)}" if error.message else error.name
            message = f"Cell {cell.number}, {where}, stopped with {what}. {error.hint}".strip()
            yield Cause(kind="error", message=message, cell=cell.number, task=cell.task, error=error)
        elif cell.kind == "markdown" and cell.task in suspects and reads_as_code(cell.source):
            place = f"after code cell {number}" if number else "at the top"
            message = f"A Markdown or raw cell {place}, {where}, holds code. Only code cells are run."
            yield Cause(kind="code_as_markdown", message=message, task=cell.task)


def early_causes(assignment: Assignment, result: Result, log: Log) -> list[Cause]:
    """Those that a student may see before publication.

    As if every task had lost points, or a cause that comes and goes would tell a sealed score.
    """
    unscored = [
        task.model_copy(update={"score": 0, "penalty": 0}) if task.score else task
        for task in result.tasks
        if task.id in log.questions  # Those of Otter and nbgrader have neither questions nor such causes.
    ]
    found = find_causes(assignment, log.cells, unscored)
    causes = [cause for cause in result.causes if cause.kind not in _ONLY_WHERE_POINTS_WERE_LOST]
    causes += [cause for cause in found if cause.kind in _ONLY_WHERE_POINTS_WERE_LOST]
    order = {task: position for position, task in enumerate(assignment.task_ids)}
    return sorted(causes, key=lambda cause: order.get(cause.task or "", -1))
