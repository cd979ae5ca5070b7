"""Puts the cells that ran among those of the saved notebook, and so finds their order and tasks."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from nbformat import NotebookNode

from autograder.course.config import Assignment
from autograder.course.tasks import split_into_parts
from autograder.workflows.coach.history import CellRun, History
from autograder.workflows.coach.saved import SavedNotebook

SIMILAR = 0.6
"""The share of their words that two versions of one cell have in common, at least."""


@dataclass(eq=False)
class PlacedCell:
    """A cell of the notebook as it now seems to stand."""

    node: NotebookNode
    run: CellRun | None = None
    is_saved: bool = True
    task: str | None = None

    @property
    def is_code(self) -> bool:
        return bool(self.node.cell_type == "code")

    @property
    def source(self) -> str:
        return self.run.source if self.run else str(self.node.source)

    @property
    def task_is_guessed(self) -> bool:
        return not (self.is_saved or _label(self.source))


def saved_cells(saved: SavedNotebook, runs: Collection[CellRun]) -> list[PlacedCell]:
    """The saved cells, each with its run: by id, else by text, else by the likeness of an unsaved edit."""
    cells = [PlacedCell(node) for node in saved.cells]
    by_id = {cell.node.id: cell for cell in cells if cell.is_code}
    if any(run.cell in by_id for run in runs):
        for run in (run for run in runs if run.cell in by_id):
            by_id[run.cell].run = run
        return cells
    by_text: dict[str, list[PlacedCell]] = {}
    for cell in (cell for cell in cells if cell.is_code):
        by_text.setdefault(cell.source.strip(), []).append(cell)
    edited = []
    for run in runs:
        if same := by_text.get(run.source.strip()):
            same.pop(0).run = run
        else:
            edited.append(run)
    for run in edited:
        free = {cell: _likeness(cell.source, run.source) for cell in cells if cell.is_code and not cell.run}
        if free and max(free.values()) >= SIMILAR:
            max(free, key=free.__getitem__).run = run
    return cells


def lay_out(cells: list[PlacedCell], history: History, assignment: Assignment | None) -> list[PlacedCell]:
    """An unsaved cell goes under the task that it names, or else after the cell that was run before it."""
    if assignment and not cells:
        cells = [PlacedCell(_node("markdown", f"## Task {task}")) for task in assignment.task_ids]
    placed = {cell.run.cell: cell for cell in cells if cell.run}
    headings = _with_tasks(cells, assignment) if len(placed) < len(history.current) else []
    after: dict[PlacedCell | None, list[PlacedCell]] = {}
    for run in (run for run in history.current.values() if run.cell not in placed):
        before = history.follows[run.cell]
        while before and before not in placed:
            before = history.follows[before]
        anchor = placed.get(before or "")
        label, task = _label(run.source), anchor.task if anchor else None
        if label and label != task and (own := [cell for cell in headings if cell.task == label]):
            anchor, task = own[-1], label
        placed[run.cell] = PlacedCell(_node("code", run.source), run, is_saved=False, task=task)
        after.setdefault(anchor, []).append(placed[run.cell])
    ordered, pending = [], [*cells[::-1], *after.get(None, [])[::-1]]
    while pending:
        ordered.append(pending.pop())
        pending += after.get(ordered[-1], [])[::-1]
    return _with_tasks(ordered, assignment)


def cell_without_id(run: CellRun, runs: Collection[CellRun], saved: SavedNotebook | None) -> str | None:
    """The cell of which `run` seems to be another run, where the front end does not say."""
    if same := next((other for other in runs if other.source.strip() == run.source.strip()), None):
        return same.cell
    sources = saved.sources if saved else set()
    likeness = {
        other.cell: _likeness(other.source, run.source)
        for other in runs
        if not {other.source.strip(), run.source.strip()} <= sources and _may_replace(run, other)
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= SIMILAR else None


def _may_replace(run: CellRun, other: CellRun) -> bool:
    """An edit binds much the same names, and does not build on what the cell made before."""
    if any(writer is other and name not in other.reads for name, writer in run.reads.items()):
        return False
    ours, theirs = (r.writes.keys() - r.states for r in (run, other))
    return _label(run.source) == _label(other.source) and bool(ours & theirs or ours == theirs)


def _with_tasks(cells: list[PlacedCell], assignment: Assignment | None) -> list[PlacedCell]:
    """A cell that holds several tasks counts under its last, which is the kinder to a look at test rows."""
    if assignment is None:
        return cells
    nodes = [NotebookNode(cell.node, source=cell.source) for cell in cells]
    parts, task = iter(split_into_parts(NotebookNode(cells=nodes), assignment)), None
    for cell in cells:
        left = len(cell.source)
        for part in parts:
            task, left = part.task, left - len(part.source)
            if left <= 0:
                break
        cell.task = task
    return cells


def _node(kind: str, source: str) -> NotebookNode:
    return NotebookNode(cell_type=kind, source=source, id=None, metadata={})


@lru_cache(maxsize=2048)
def _label(source: str) -> str | None:
    """The task that a cell's opening comment names."""
    return split_into_parts(NotebookNode(cells=[_node("code", source)]), None)[0].task


def _likeness(one: str, other: str) -> float:
    """A task's label outweighs the words, since the handout's cell has few of the answer's."""
    ours, theirs = _words(one), _words(other)
    shared = 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)
    return shared + SIMILAR * bool(_label(one) and _label(one) == _label(other) and "TODO" in ours)


@lru_cache(maxsize=2048)
def _words(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", source))
