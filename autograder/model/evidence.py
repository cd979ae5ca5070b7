"""One run of one notebook."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue, field_serializer

from autograder.model.cells import Cell
from autograder.model.events import Event, Stamped
from autograder.model.probe import Probe
from autograder.model.questions import Questions
from autograder.model.recipes import Recipe, rebuilt
from autograder.model.record import Record

Array = NDArray[Any]
Kind = TypeVar("Kind", bound=Stamped)

DTYPES = {
    "bool",
    "float32",
    "float64",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
}


class Table(Record):
    """Rows that a library was given. Each distinct row is stored once, in a pool of rows of its width."""

    pool: str
    index: str | None
    """Its rows' places in the pool. Without it, `pool` is the array that holds the table itself."""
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
    met_limit: bool = False
    """Whether a limit stopped work other than a cell, such as an ask or a public check."""
    probe: Probe | None = None
    """What came of running the notebook again on changed test rows."""
    stats: dict[str, float] = {}

    @field_serializer("questions")
    def _asks_by_key_alone(self, questions: Questions) -> dict[str, Any]:
        """Their inputs are secret, may be large, and are the same for the whole class."""
        return {
            task: {"names": asked.names, "asks": {key: {} for key in asked.asks}}
            for task, asked in questions.items()
        }


@dataclass
class Evidence:
    log: Log = field(default_factory=Log)
    arrays: dict[str, Array] = field(default_factory=dict)
    recipes: dict[str, Recipe] = field(default_factory=dict)
    """A file holds these in place of their arrays, which are missing until `unpack`."""
    parts: dict[str, Array] = field(default_factory=dict)
    """The arrays that recipes name."""
    data_digest: str = ""
    """Of the data set that the recipes refer to."""
    _joined: dict[str, tuple[int, Array]] = field(default_factory=dict, repr=False, compare=False)

    @property
    def is_whole(self) -> bool:
        return self.recipes.keys() <= self.arrays.keys()

    @property
    def size(self) -> int:
        """Of its arrays, in bytes."""
        return sum(array.nbytes for array in self.arrays.values())

    def events(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.log.events if type(event) is kind]

    def unpack(self, data: Array) -> None:
        for key, recipe in self.recipes.items():
            if key not in self.arrays:
                self.arrays[key] = rebuilt(recipe, self.parts, data)

    def join_pools(self) -> None:
        """Makes each pool one array. The recorder gives its blocks keys that nothing else has."""
        pools = self.log.pools
        blocks = {block for pool in pools.values() for block in pool}
        for name in [name for name, pool in pools.items() if len(pool) > 1 and name not in self.arrays]:
            self.arrays[name], pools[name] = self.pool(name), [name]
        for block in blocks.difference(*pools.values(), (table.pool for table in self.log.tables.values())):
            del self.arrays[block]

    def pool(self, name: str) -> Array:
        blocks = self.log.pools[name]
        if len(blocks) == 1:
            return self.arrays[blocks[0]]
        if self._joined.get(name, (0,))[0] != len(blocks):
            self._joined[name] = len(blocks), np.concatenate([self.arrays[block] for block in blocks])
        return self._joined[name][1]

    def table(self, key: str) -> Array:
        """The table's values, as a float32 matrix."""
        table = self.log.tables[key]
        if table.index is None:
            return self.arrays[table.pool]
        return self.pool(table.pool).take(self.arrays[table.index], axis=0)

    def width(self, key: str) -> int:
        table = self.log.tables[key]
        return int(self.arrays[table.pool if table.index is None else self.log.pools[table.pool][0]].shape[1])

    def length(self, key: str) -> int:
        table = self.log.tables[key]
        return len(self.arrays[table.index or table.pool])
