"""An array as positions in the data set, with the arithmetic that gives its values to the last bit."""

import math
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from autograder.model.record import Record

Array = NDArray[Any]

ZERO, POSITION, STORED = -1, -2, -3
"""What a column may have for its source, other than a column of the data set."""
LEVELS = 256
_BLOCK_CELLS = 1 << 16


class Recipe(Record):
    """Its parts are the keys of small arrays. A row of the array is taken flat."""

    dtype: str
    shape: list[int]
    positions: str
    """The data set's row for each of its rows."""
    sources: str
    """The data set's column for each of its columns."""
    arithmetic: Literal["float64", "float32", "levels"]
    numbers: str
    """Each column's shift and scale or, for `levels`, its value for each of its source's."""
    stored: str
    """The columns that have no source."""
    corrections: tuple[str, str]
    """The flat places at which all that gives another value, and the true values."""


def rebuilt(recipe: Recipe, arrays: Mapping[str, Array], data: Array) -> Array:
    positions, sources, numbers = arrays[recipe.positions], arrays[recipe.sources], arrays[recipe.numbers]
    values = np.empty((len(positions), math.prod(recipe.shape[1:])), recipe.dtype)
    for rows in row_blocks(*values.shape):
        given = source_values(data, positions[rows], sources)
        values[rows] = computed(given, recipe.arithmetic, numbers, values.dtype)
    values[:, sources == STORED] = arrays[recipe.stored]
    values.ravel()[arrays[recipe.corrections[0]]] = arrays[recipe.corrections[1]]
    return values.reshape(recipe.shape)


def row_blocks(length: int, width: int) -> list[slice]:
    rows = max(_BLOCK_CELLS // width, 1)
    return [slice(start, start + rows) for start in range(0, length, rows)]


def source_values(data: Array, positions: Array, sources: Array) -> Array:
    columns = np.maximum(sources, 0)
    if len(columns) == 1:
        values = data[:, columns[0]][positions, None]
    else:
        values = data.take(positions, axis=0).take(columns, axis=1)
    if sources.min() < 0:
        values[:, sources < 0] = 0
        if POSITION in sources:
            values = np.where(sources == POSITION, positions[:, None], values)
    return values


def computed(given: Array, arithmetic: str, numbers: Array, dtype: np.dtype[Any]) -> Array:
    with np.errstate(all="ignore"):
        if arithmetic == "levels":
            return numbers.take(level_places(given))
        values, (shift, scale) = given.astype(arithmetic), numbers.astype(arithmetic)
        if shift.any():
            values -= shift
        if (scale != 1).any():
            values /= scale
        return values.astype(dtype, copy=False)


def level_places(given: Array) -> Array:
    return given.astype(np.uint8) + LEVELS * np.arange(given.shape[1])
