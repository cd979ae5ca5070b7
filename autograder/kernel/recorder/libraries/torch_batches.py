"""Forward passes, and their gathering into few tables."""

import ctypes
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.kernel.recorder.matrix import Matrix, row_hashes, to_matrix
from autograder.kernel.recorder.row_index import LONG

Array = NDArray[Any]

LARGEST_BATCH = 512
"""Outside a DataLoader, a larger pass is taken for a whole table and is merged with no other."""
ROWS_BETWEEN_MERGES = 20_000


@dataclass(slots=True, eq=False)
class Pass:
    """One call of a model. It holds copies, since a loop may refill its tensors."""

    rows: Array
    loader: int | None
    """Which run through a DataLoader was under way."""
    output: Any = None
    """A tensor, read only if the pass turns out to be a prediction that is kept."""
    output_id: int = 0
    target: Array | None = None
    has_graph: bool = False
    reached: Array | bool = False
    """Whether a gradient came back through it: for all of its rows, or for each."""
    backward: int | None = None
    """The `backward` call that left its gradient in the parameters."""
    reported: bool = False

    def part(self, chosen: Array) -> "Pass":
        return Pass(self.rows[chosen], self.loader)


def tensors_in(value: Any) -> list[Any]:
    if isinstance(value, sys.modules["torch"].Tensor):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    return [tensor for item in items for tensor in tensors_in(item)]


def plain_bytes(tensor: Any) -> bytes | None:
    """A copy of an ordinary float32 tensor's memory. It takes a tenth of the time of one made by torch."""
    torch = sys.modules["torch"]
    is_plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and tensor.dtype is torch.float32
    if is_plain and tensor.is_cpu and tensor.is_contiguous() and (address := tensor.data_ptr()):
        return ctypes.string_at(address, tensor.nbytes)
    return None


def copied(tensor: Any, length: int) -> Array:
    """The tensor's values as `length` rows."""
    if content := plain_bytes(tensor):
        return np.frombuffer(content, np.float32).reshape(length, -1)
    # A tensor that NumPy has seen can never be resized, so NumPy gets a copy.
    values: Array = tensor.data.to(dtype=sys.modules["torch"].float32, copy=True).numpy(force=True)
    return values.reshape(length, -1)


class FittedRows:
    """The distinct rows of many batches. Epochs repeat rows, so how often one came says nothing."""

    def __init__(self) -> None:
        self._batches: dict[tuple[int, int], list[tuple[Array, Array | None]]] = {}
        self._unmerged = 0
        self.distinct = 0
        """How many there were at the last merge."""

    def __bool__(self) -> bool:
        return bool(self._batches)

    def add(self, batch: Pass) -> None:
        widths = 0 if batch.target is None else batch.target.shape[1], batch.rows.shape[1]
        alike = self._batches.setdefault(widths, [])
        if alike and len(batch.rows) > LARGEST_BATCH and _same(alike[-1], (batch.rows, batch.target)):
            return
        alike.append((batch.rows, batch.target))
        self._unmerged += len(batch.rows)
        if self._unmerged > max(ROWS_BETWEEN_MERGES, self.distinct):
            self._merge()

    def tables(self) -> list[tuple[Array, Array | None]]:
        """Rows and target for each shape of batch. Those with no target, such as a penalty's, come first."""
        self._merge(sort=True)
        return [self._batches[widths][0] for widths in sorted(self._batches)]

    def _merge(self, sort: bool = False) -> None:
        for (target_width, width), alike in self._batches.items():
            rows = np.concatenate([rows for rows, _ in alike])
            if target_width:
                rows = np.hstack(
                    [rows, np.concatenate([target for _, target in alike if target is not None])]
                )
            order = np.argsort(hashes := row_hashes(rows))
            first = order[np.r_[True, np.diff(hashes[order]) != 0]]
            if sort and len(first) < LONG:
                first = first[np.argsort(_row_bytes(rows[first]))]
            alike[:] = [(rows[first, :width], rows[first, width:] if target_width else None)]
        self._unmerged = 0
        self.distinct = sum(len(alike[0][0]) for alike in self._batches.values())


def narrowed(rows: Array) -> Matrix:
    """Wide rows, such as images, are kept only as the recorder's sketch of them."""
    matrix = to_matrix(rows)
    return rows if matrix is None else matrix


def merged_predictions(passes: list[Pass]) -> Iterator[Pass]:
    """Joins the batches of one table. Two tables stay apart, and so does one that is asked for twice."""
    group: list[Pass] = []
    seen: set[bytes] = set()
    for batch in passes:
        rows = _row_bytes(batch.rows).tolist() if len(batch.rows) <= LARGEST_BATCH else []
        if group and not (_follows(group, batch) and (batch.loader or seen.isdisjoint(rows))):
            yield _joined(group)
            group, seen = [], set()
        group.append(batch)
        seen.update(rows)
    if group:
        yield _joined(group)


def _follows(group: list[Pass], batch: Pass) -> bool:
    first, size = group[0], len(group[0].rows)
    if batch.loader != first.loader or batch.rows.shape[1] != first.rows.shape[1]:
        return False
    if len(group[-1].rows) != size or len(batch.rows) > size:
        return False
    if batch.loader:
        return not np.array_equal(batch.rows, group[-1].rows)
    return size <= LARGEST_BATCH and (len(batch.rows) == size or len(group) > 1)


def _joined(group: list[Pass]) -> Pass:
    rows = np.concatenate([batch.rows for batch in group])
    outputs = [None if batch.output is None else copied(batch.output, len(batch.rows)) for batch in group]
    return Pass(rows, None, output=_stacked(outputs), target=_stacked([batch.target for batch in group]))


def _stacked(parts: list[Any]) -> Array | None:
    whole = all(part is not None and part.shape[1] == parts[0].shape[1] for part in parts)
    return np.concatenate(parts) if whole else None


def _same(one: tuple[Any, Any], other: tuple[Any, Any]) -> bool:
    return all(map(np.array_equal, one, other))


def _row_bytes(rows: Array) -> Array:
    return np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
