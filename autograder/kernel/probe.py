"""Sets a kernel up for one of the probe's runs. It is told what to change and to repeat, and no answer."""

import random
import sys
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from IPython import get_ipython

from autograder.kernel.recorder.calls import current
from autograder.kernel.recorder.core import CELL_END_HOOKS, RECORDER, digest
from autograder.kernel.recorder.encoding import Encoder
from autograder.kernel.recorder.patching import when_imported, wrap
from autograder.kernel.recorder.wire import RANDOM_STATE, VARIABLES
from autograder.kernel.spared_files import spare_files_elsewhere

HOLD_OUT_SPLITTERS = ("ShuffleSplit", "StratifiedShuffleSplit")
FOLD_SPLITTERS = ("StratifiedKFold", "StratifiedGroupKFold")
MAX_GENERATORS = 200
MAX_COLUMNS = 70
MAX_MEMBERS = 60
MAX_NUMBERS = 4_000_000
"""Over all the variables that a run reports."""

Split = tuple[str, list[int], list[int]]
"""A splitter's name, and the positions of its training and its held-out rows."""
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def start(splits: list[Split], sizes: tuple[int, int] | None, load: Any, figures: bool) -> None:
    """`splits` are made again as given. Variables are reported if their length lies within `sizes`.

    `load` changes a table as it is read: its loader's name, its shape, and a `Change`'s rows and sources.
    """
    shell = get_ipython()
    if not figures:
        shell.display_formatter.active_types = ["text/plain"]
    when_imported("sklearn.model_selection", partial(_repeat_splits, splits))
    report = _Report(shell.user_ns, sizes)
    wrap(np.random, "default_rng", report.note_generator)
    CELL_END_HOOKS.append(report)
    spare_files_elsewhere()
    if load:
        _change_load(*load)


def _repeat_splits(splits: list[Split], model_selection: Any) -> None:
    """A stratified split depends on the labels, which the probe changes."""
    waiting: dict[tuple[str, int], deque[tuple[Any, Any]]] = defaultdict(deque)
    for name, train, test in splits:
        waiting[name if name in FOLD_SPLITTERS else "", len(train) + len(test)].append(
            (np.array(train), np.array(test))
        )

    def split(name: str, original: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
        return repeated(name, original(*args, **kwargs))

    def repeated(name: str, folds: Iterator[Any]) -> Iterator[Any]:
        for fold in folds:  # The splitter still runs, and so draws its random numbers.
            queue = waiting[name, len(fold[0]) + len(fold[1])]
            fits = queue and not current().within and (name or len(queue[0][1]) == len(fold[1]))
            yield queue.popleft() if fits else fold

    for name in (*HOLD_OUT_SPLITTERS, *FOLD_SPLITTERS):
        wrap(getattr(model_selection, name), "split", partial(split, name if name in FOLD_SPLITTERS else ""))


def _change_load(loader: str, shape: tuple[int, int], rows: list[int], sources: list[list[int]]) -> None:
    def load(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        if isinstance(result, dict):
            tables = [result.get("data"), result.get("target")]
            copies = [result.get("frame")]
        else:
            tables, copies = list(result[:2]) if isinstance(result, tuple) else [result], []
        if getattr(tables[0], "shape", None) == tuple(shape):
            for parts in (tables, copies):
                _take_values([part for part in parts if hasattr(part, "ndim")], rows, np.array(sources))
        return result

    def patch(module: Any) -> None:
        if hasattr(module, loader):
            wrap(module, loader, load)

    for module in ("pandas", "numpy", "sklearn.datasets"):
        when_imported(module, patch)


def _take_values(tables: list[Any], rows: list[int], sources: Any) -> None:
    """In place. The columns of `sources` run through the tables in turn."""
    columns = iter(sources.T)
    for table in tables:
        cells = getattr(table, "iloc", table)
        for at, taken in zip(range(table.shape[1] if table.ndim == 2 else 1), columns, strict=False):
            if table.ndim == 2:
                cells[rows, at] = np.array(cells[taken, at])
            else:
                cells[rows] = np.array(cells[taken])


class _Report:
    """After each cell: where the random numbers stand, and the variables that it changed."""

    def __init__(self, namespace: dict[str, Any], sizes: tuple[int, int] | None) -> None:
        self._namespace, self._sizes = namespace, sizes
        self._generators: deque[Any] = deque(maxlen=MAX_GENERATORS)
        self._reported: dict[str, Any] = {}
        self._numbers = 0

    def note_generator(self, original: Any, /, *args: Any, **kwargs: Any) -> Any:
        """One that a function keeps to itself is in no variable."""
        generator = original(*args, **kwargs)
        if sys._getframe(2).f_globals is self._namespace:
            self._generators.append(generator)
        return generator

    def __call__(self) -> None:
        variables = {name: value for name, value in self._namespace.items() if not name.startswith("_")}
        held = [value for value in variables.values() if isinstance(value, _GENERATORS)]
        states = [_state(generator) for generator in (random, np.random, *self._generators, *held)]
        if torch := sys.modules.get("torch"):
            states.append(torch.get_rng_state().numpy().tobytes())
        changed = {}
        for name, value in variables.items() if self._sizes else ():
            size = self._size(value)
            if size and self._numbers + size <= MAX_NUMBERS:
                with RECORDER.paused():
                    encoded = Encoder()(value)
                if encoded != self._reported.get(name):
                    changed[name] = self._reported[name] = encoded
                    self._numbers += size
        RECORDER.emit("snapshot", values={RANDOM_STATE: digest(*states), VARIABLES: changed})

    def _size(self, value: Any, nested: bool = False) -> int:
        """How many numbers it holds, or 0 if it can be neither a score nor a table of some rows."""
        assert self._sizes
        if isinstance(value, float | np.floating):
            return 1
        if isinstance(value, Mapping):
            members = list(value.values()) if len(value) <= MAX_MEMBERS and not nested else []
            sizes = [self._size(member, nested=True) for member in members]
            return sum(sizes) if all(sizes) else 0
        if isinstance(value, list | tuple):
            shape = (len(value),) if value and np.isscalar(value[0]) else (0,)
        elif type(value).__module__.partition(".")[0] in ("numpy", "pandas", "polars", "torch"):
            shape = tuple(value.shape) if isinstance(getattr(value, "shape", 0), tuple) else (0,)
        else:
            return 0
        size = int(np.prod(shape))
        is_table = len(shape) in (1, 2) and self._sizes[0] <= shape[0] <= self._sizes[1]
        return size if size <= MAX_MEMBERS or (is_table and size <= MAX_COLUMNS * shape[0]) else 0


def _state(generator: Any) -> Any:
    if hasattr(generator, "getstate"):
        return generator.getstate()
    state = (
        generator.get_state(legacy=False)
        if hasattr(generator, "get_state")
        else generator.bit_generator.state
    )
    return [np.asarray(part).tolist() for part in state["state"].values()]
