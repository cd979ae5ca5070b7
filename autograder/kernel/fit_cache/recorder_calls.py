"""What a call told the recorder, kept so that a reused call can tell it the same."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from autograder.kernel.recorder import core
from autograder.kernel.recorder.calls import current
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.matrix import Matrix, column_names, to_matrix

_STORING = ("table", "output", "array", "positions", "config")
_METHODS = (*_STORING, "emit", "gap")


@dataclass
class _Rows:
    """Reads as the table that it stands for."""

    matrix: Matrix
    columns: list[str]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Matrix:
        return self.matrix


@dataclass
class RecorderCalls:
    steps: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = field(default_factory=list)
    within: str | None = field(default_factory=lambda: current().within)
    """The search that the calls were made in."""
    is_whole: bool = True
    """False if the recorder dropped something, which another run's recorder might have kept."""

    def within_recorder_limits(self) -> bool:
        """Whether it can be replayed with none of the recorder's limits reached."""
        outputs, tables = self._bytes("output"), 3 * self._bytes("table")
        return (
            RECORDER.cell_output_bytes + outputs <= core.MAX_OUTPUT_BYTES_A_CELL
            and RECORDER.output_bytes + outputs <= core.MAX_OUTPUT_BYTES
            and RECORDER.array_bytes <= RECORDER.room // 4
            and RECORDER.table_bytes + tables <= core.MAX_TABLE_BYTES
        )

    def replay(self) -> None:
        """No fitted state depends on the search around it, so the events can name this run's."""
        with RECORDER.buffered():
            for method, args, kwargs in self.steps:
                if "within" in kwargs and kwargs["within"] == self.within:
                    kwargs = kwargs | {"within": current().within}
                getattr(RECORDER, method)(*args, **kwargs)

    def _bytes(self, wanted: str) -> int:
        return sum(args[0].matrix.nbytes for method, args, _ in self.steps if method == wanted)


@contextmanager
def captured_calls() -> Iterator[RecorderCalls]:
    """It can be nested, as a search is in a cross-validation."""
    calls, stored, depth = RecorderCalls(), set[str](), 0

    def listen(method: str, original: Any, /, *args: Any, **kwargs: Any) -> Any:
        nonlocal depth
        depth += 1
        try:
            key = original(*args, **kwargs)
        finally:
            depth -= 1
        if method == "gap" or (method in _STORING and key is None and args[0] is not None):
            calls.is_whole = False
        elif not depth and method == "emit":
            calls.steps.append((method, args, {name: _copied(value) for name, value in kwargs.items()}))
        elif not depth and key is not None and key not in stored:
            stored.add(key)
            calls.steps.append((method, (_as_given(method, args[0]),), {}))
        return key

    outer = {method: vars(RECORDER)[method] for method in _METHODS if method in vars(RECORDER)}
    vars(RECORDER).update({method: partial(listen, method, getattr(RECORDER, method)) for method in _METHODS})
    try:
        yield calls
    finally:
        for method in _METHODS:
            del vars(RECORDER)[method]
        vars(RECORDER).update(outer)


def _as_given(method: str, value: Any) -> Any:
    if method in ("table", "output") and (matrix := to_matrix(value)) is not None:
        return _Rows(matrix, column_names(value))
    return value if method == "config" else np.array(value)


def _copied(value: Any) -> Any:
    """A pipeline goes on adding to the list of its steps."""
    return list(value) if type(value) is list else value
