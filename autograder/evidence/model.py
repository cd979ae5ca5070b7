"""One run of one notebook."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from autograder.evidence.cells import Cell
from autograder.evidence.events import Event, Record
from autograder.evidence.questions import Questions

Array = NDArray[Any]


class Table(Record):
    """Rows that a library was given. Each distinct row is stored once, in a pool of rows of its width."""

    pool: str
    index: str
    columns: list[str] = []


class Log(Record):
    """All of the evidence but the arrays."""

    format: Literal[1] = 1
    cells: list[Cell] = []
    events: list[Event] = []
    questions: Questions = {}
    tables: dict[str, Table] = {}
    pools: dict[str, list[str]] = {}
    """The arrays that make up each pool, in order."""
    configs: dict[str, JsonValue] = {}
    """An estimator's class and settings, as an encoded value."""
    notes: list[str] = []
    """What the runner did on the student's behalf, such as skipping an install line."""
    absent_packages: list[str] = []
    """Packages that a task `requires` and the runtime lacks."""
    stats: dict[str, float] = {}


@dataclass
class Evidence:
    log: Log = field(default_factory=Log)
    arrays: dict[str, Array] = field(default_factory=dict)

    @cached_property
    def _pools(self) -> dict[str, Array]:
        return {
            name: np.concatenate([self.arrays[block] for block in blocks])
            for name, blocks in self.log.pools.items()
        }

    def table(self, key: str) -> Array:
        """The table's values, as a float32 matrix."""
        table = self.log.tables[key]
        return self._pools[table.pool][self.arrays[table.index]]

    def length(self, key: str) -> int:
        return len(self.arrays[self.log.tables[key].index])
