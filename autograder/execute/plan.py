"""The order of a run: each code cell, and the points at which tasks end."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from autograder.model.cells import Cell


@dataclass(frozen=True)
class TaskEnd:
    task: str
    cell: int


def plan(cells: Sequence[Cell], tasks: Sequence[str]) -> list[Cell | TaskEnd]:
    """A task ends after each run of its cells.

    The code of a task that lost its heading and comment has fallen to the task above, so a task with no
    cells ends when the nearest earlier one last does.
    """
    code = [cell for cell in cells if cell.kind == "code" and cell.source.strip()]
    runs = [(task, list(run)) for task, run in groupby(code, lambda cell: cell.task)]
    if not runs or runs[0][0] is not None:
        runs.insert(0, (None, []))
    last_run = {task: position for position, (task, _) in enumerate(runs)} | {None: 0}

    without_cells: dict[int, list[str]] = {}
    earlier: str | None = None
    for task in tasks:
        if task in last_run:
            earlier = task
        else:
            without_cells.setdefault(last_run[earlier], []).append(task)

    steps: list[Cell | TaskEnd] = []
    for position, (owner, run) in enumerate(runs):
        number = (run[-1].number or 0) if run else 0
        ending = [task for task in tasks if task == owner] + without_cells.get(position, [])
        steps += [*run, *(TaskEnd(task, number) for task in ending)]
    return steps
