"""Turns whatever a library was given into a float32 matrix, so that equal rows have equal bytes."""

import importlib
import math
import numbers
import sys
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

MAX_COLUMNS = 66
BLOCK_CELLS = 1 << 16
"""A large table is worked on in blocks of rows, which need no second copy and fit the processor's cache."""
_EXACT = 0xFFFFFF  # float32 holds whole numbers up to here
_MIXER = np.uint64(0xBF58476D1CE4E5B9)


def to_matrix(data: Any, sketch: bool = True) -> Matrix | None:
    """A row for each row of `data`, or None if it is no table. Iterators are never consumed."""
    if hasattr(data, "tocsr"):
        return _from_sparse(data, sketch)
    data = from_polars(data)
    if hasattr(data, "detach"):
        data = data.detach().cpu().float().numpy()
    if not (hasattr(data, "__array__") or isinstance(data, list | tuple | range)):
        return None
    if isinstance(data, list | tuple) and data and isinstance(data[0], str):
        data = np.array(data, dtype=object)
    if type(data).__name__ == "DataFrame" and data.size > BLOCK_CELLS and any(map(is_plain, data.dtypes)):
        return _from_frame(data, sketch)
    try:
        values = np.asarray(data)
    except (ValueError, TypeError, RuntimeError):
        return None
    if values.ndim == 0 or values.size == 0:
        return None
    values = values.reshape(len(values), -1)
    if values.size <= BLOCK_CELLS or not is_plain(values.dtype):
        return _converted(values, sketch)
    return _from_blocks(values.__getitem__, blocks(*values.shape), sketch)


def blocks(length: int, width: int) -> list[slice]:
    rows = max(BLOCK_CELLS // max(width, 1), 1)
    return [slice(start, min(start + rows, length)) for start in range(0, length, rows)]


def _converted(values: NDArray[Any], sketch: bool) -> Matrix:
    matrix = _as_float32(values)
    return _sketch(matrix) if sketch and matrix.shape[1] > MAX_COLUMNS else matrix


def _from_blocks(read: Callable[[slice], NDArray[Any]], parts: list[slice], sketch: bool) -> Matrix:
    first = _converted(read(parts[0]), sketch)
    matrix = np.empty((parts[-1].stop, first.shape[1]), np.float32)
    matrix[parts[0]] = first
    for rows in parts[1:]:
        matrix[rows] = _converted(read(rows), sketch)
    return matrix


def _from_frame(frame: Any, sketch: bool) -> Matrix:
    """As one array, a frame with a single column of text would be an object for each of its numbers."""
    with np.errstate(all="ignore"):
        columns = [
            column.to_numpy() if is_plain(column.dtype) else _column(np.asarray(column.astype(object)))
            for _, column in frame.items()
        ]
    parts = blocks(len(frame), min(len(columns), 32))
    return _from_blocks(lambda rows: np.array([column[rows] for column in columns]).T, parts, sketch)


def is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def from_polars(data: Any) -> Any:
    """A Polars frame or series as pandas would hold it. Polars' own `to_pandas` needs PyArrow."""
    if not (polars := sys.modules.get("polars")) or not isinstance(data, polars.DataFrame | polars.Series):
        return data
    pandas = importlib.import_module("pandas")
    if isinstance(data, polars.Series):
        return pandas.Series(
            data.to_numpy() if not data.dtype.is_nested() else data.to_list(), name=data.name
        )
    return pandas.DataFrame({column.name: from_polars(column) for column in data})


def is_array(value: Any) -> bool:
    """An array, frame, tensor or sparse matrix, or lists of plain values that a library takes for one."""
    if isinstance(value, list | tuple):
        first = value[0] if value else None
        if isinstance(first, list | tuple) and first and not isinstance(value[-1], numbers.Real | str):
            return isinstance(first[0], numbers.Real | str) and _is_rectangle(value)
        return isinstance(first, numbers.Real | str)
    return hasattr(type(value), "__array__") or hasattr(type(value), "tocsr")


def _is_rectangle(rows: Any) -> bool:
    return all(isinstance(row, list | tuple) and len(row) == len(rows[0]) for row in rows)


def shape_of(array: Any) -> tuple[int, ...]:
    """Empty for what is no array, or holds nothing."""
    shape: tuple[int, ...] = ()
    if isinstance(array, list | tuple):
        shape = (len(array), *shape_of(array[0])) if array else ()
    elif is_array(array):
        shape = tuple(array.shape if hasattr(array, "shape") else np.shape(array))
    return shape if all(shape) else ()


def column_names(data: Any) -> list[str]:
    if type(data).__name__ == "Series":
        return [] if data.name is None else [str(data.name)[:80]]
    columns = getattr(data, "columns", ())
    return [str(name)[:80] for name in columns] if len(columns) <= MAX_COLUMNS else []


def row_hashes(matrix: Matrix) -> NDArray[np.uint64]:
    """Equal for equal rows. Whole-number arithmetic, so that batching cannot change it."""
    if matrix.size > BLOCK_CELLS and len(matrix) > 1:
        return np.concatenate([row_hashes(matrix[rows]) for rows in blocks(*matrix.shape)])
    bits = np.ascontiguousarray(matrix).view(np.uint32).astype(np.uint64)
    bits *= _multipliers(bits.shape[1])
    bits ^= bits >> 31
    # The sum of each value's `_mix`, with the common factor taken out.
    hashes: NDArray[np.uint64] = np.einsum("ij->i", bits) * _MIXER
    return hashes


def _as_float32(values: NDArray[Any]) -> Matrix:
    with np.errstate(all="ignore"):
        if values.dtype.kind in "biuf":
            matrix = values.astype(np.float32, order="C")
        else:
            matrix = np.stack([_column(column) for column in values.T], axis=1)
        matrix += np.float32(0)  # -0.0 becomes 0.0
        if matrix.size and math.isnan(matrix.min()):
            matrix[np.isnan(matrix)] = np.nan
    return matrix


def _column(values: NDArray[Any]) -> Matrix:
    if values.dtype.kind == "O":
        try:
            return values.astype(np.float32)
        except (ValueError, TypeError):
            pass
    return np.array([_of_text(v) if type(v) is str else _number(v) for v in values.tolist()], np.float32)


@lru_cache(maxsize=1024)
def _of_text(text: str) -> float:
    return _number(text)


def _number(value: Any) -> float:
    if isinstance(value, numbers.Real):
        return float(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return math.nan
    return zlib.crc32(str(value).encode(errors="replace")) & _EXACT


@lru_cache(maxsize=64)
def kept_columns(width: int) -> NDArray[np.int64]:
    """Those of a table's columns that the record holds."""
    return np.linspace(0, width - 1, width if width <= MAX_COLUMNS else MAX_COLUMNS - 2).astype(np.int64)


def _sketch(matrix: Matrix) -> Matrix:
    """Some of a wide table's columns, and two that stand for the whole row."""
    return _with_hashes(matrix.take(kept_columns(matrix.shape[1]), axis=1), row_hashes(matrix))


def _from_sparse(data: Any, sketch: bool) -> Matrix | None:
    if data.shape[0] * data.shape[-1] <= 4_000_000 or data.shape[-1] <= MAX_COLUMNS:
        return to_matrix(data.toarray(), sketch)
    rows = data.tocoo()
    bits = rows.data.astype(np.float32).view(np.uint32).astype(np.uint64)
    hashes = np.zeros(rows.shape[0], np.uint64)
    np.add.at(hashes, rows.row, _mix(bits * _multipliers(rows.shape[1])[rows.col]))
    # The same layout as a dense sketch, so that a small batch still matches its table.
    kept = kept_columns(rows.shape[1])
    return _with_hashes(_as_float32(data.tocsr()[:, kept].toarray()), hashes)


def _with_hashes(kept: Matrix, hashes: NDArray[np.uint64]) -> Matrix:
    sketch = np.empty((len(kept), MAX_COLUMNS), np.float32)
    sketch[:, :-2], sketch[:, -2], sketch[:, -1] = kept, (hashes >> 8) & _EXACT, hashes >> 40
    return sketch


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    mixed: NDArray[np.uint64] = (values ^ (values >> 31)) * _MIXER
    return mixed


@lru_cache(maxsize=64)
def _multipliers(width: int) -> NDArray[np.uint64]:
    return _mix(np.arange(1, width + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)) | np.uint64(1)
