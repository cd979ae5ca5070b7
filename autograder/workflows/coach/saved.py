"""Finds the notebook's file, which gives the cells' order and headings as they were last saved."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict

from autograder.course.config import Assignment
from autograder.course.tasks import split_into_parts
from autograder.workflows.coach.history import CellRun

MOST_CANDIDATES = 8
"""The notebooks of a folder that were saved last."""


@dataclass(frozen=True, eq=False)
class SavedNotebook:
    path: Path | None
    """None where the front end handed it over."""
    time: float
    cells: list[NotebookNode]
    assignment: str | None

    @classmethod
    def of(cls, document: dict[str, Any], path: Path | None, time: float) -> "SavedNotebook":
        """`read_notebook` would drop the cells' ids, and spend its time on their outputs."""
        cells = [
            from_dict(
                {
                    "cell_type": cell["cell_type"],
                    "id": cell.get("metadata", {}).get("id") or cell.get("id"),  # Colab's, or Jupyter's
                    "source": "".join(cell["source"]).replace("\r\n", "\n"),
                    "metadata": cell.get("metadata", {}),
                }
            )
            for cell in document["cells"]
        ]
        return cls(path, time, cells, document.get("metadata", {}).get("autograder", {}).get("assignment"))

    @property
    def sources(self) -> set[str]:
        return {cell.source.strip() for cell in self.cells if cell.cell_type == "code"}

    def is_for(self, assignment: Assignment) -> bool:
        """One that has lost its metadata is known by its tasks. A scratch notebook has neither."""
        return self.assignment == assignment.id if self.assignment else self._has_tasks

    @cached_property
    def _has_tasks(self) -> bool:
        return any(part.task for part in split_into_parts(NotebookNode(cells=self.cells), None))

    def likeness(self, runs: Collection[CellRun]) -> int:
        ids, sources = {cell.id for cell in self.cells}, self.sources
        return sum((run.cell in ids) + (run.source.strip() in sources) for run in runs)


class NotebookFinder:
    def __init__(self, hint: Path | None) -> None:
        self._hint = hint
        self._folders = {hint.parent if hint else Path.cwd()}
        self._read: dict[Path, SavedNotebook] = {}

    def find(self, runs: Collection[CellRun], handed_over: SavedNotebook | None) -> SavedNotebook | None:
        """The one that holds most of the cells that ran. No front end reliably names it."""
        if handed_over:
            return handed_over
        times = {}
        for path in (path for folder in {*self._folders, Path.cwd()} for path in folder.glob("[!.]*.ipynb")):
            with suppress(OSError):
                times[path] = path.stat().st_mtime
        newest = sorted(times, key=lambda path: (path != self._hint, -times[path]))[:MOST_CANDIDATES]
        self._read = {path: saved for path in newest if (saved := self._fresh(path, times[path]))}
        best = max(self._read.values(), key=lambda saved: saved.likeness(runs), default=None)
        return best if best and (best.path == self._hint or best.likeness(runs)) else None

    def _fresh(self, path: Path, time: float) -> SavedNotebook | None:
        known = self._read.get(path)
        if known is None or known.time != time:
            # It may be half written just now, or be no notebook.
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                return SavedNotebook.of(json.loads(path.read_bytes()), path, time)
        return known
