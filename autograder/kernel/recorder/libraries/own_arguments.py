"""Finds the rows and the target among the arguments of a student's own `fit` and `predict`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kernel.recorder.evaluation_sets import arrays_in, evaluation_sets
from autograder.kernel.recorder.matrix import is_array, shape_of, to_matrix

_CHOOSES_ROWS = re.compile(
    r"(test|train)_?(size|frac|ratio|share|prop|idx|ind|mask|end)|(n|num)_(train|test)"
)


@dataclass(frozen=True)
class Layout:
    """How a fit took its rows, so that a prediction's can be read the same way."""

    width: int = 0
    is_transposed: bool = False
    """Each column is an example, as some courses teach."""

    def rows(self, data: Any) -> Any:
        shape = shape_of(data)
        if self.width > 1 and shape == (self.width,):
            return np.asarray(data)[None]
        return (
            np.transpose(data) if self.is_transposed and len(shape) == 2 and shape[0] == self.width else data
        )


@dataclass(frozen=True)
class FitTables:
    data: Any
    target: Any
    others: dict[str, Any]
    layout: Layout


def first_table(given: Mapping[str, Any]) -> Any:
    return next((value for value in given.values() if shape_of(value)), None)


def fit_tables(given: Mapping[str, Any], held: Mapping[str, Any]) -> FitTables | None:
    """None if it is not plain which rows the fit uses. `held` are the model's attributes."""
    shapes = {name: shape for name, value in given.items() if is_array(value) and (shape := shape_of(value))}
    if not shapes:
        return None
    first, *later = shapes
    if (
        later
        and len(shapes[first]) == 1
        and shapes[later[0]][0] == shapes[first][0]
        and _width(shapes[later[0]]) > 1
    ):
        first, later[0] = later[0], first  # the target comes first, as in statsmodels
    shape = shapes[first]
    second = next((name for name in later if shapes[name][0] == shape[0]), None)
    is_transposed = bool(later and not second and len(shape) == 2 and shapes[later[0]][-1] == shape[1])
    is_transposed = is_transposed and (shape[1] > shape[0] and _width(shapes[later[0]][::-1]) < shape[1])
    if is_transposed:
        second = later[0]
    others = {name: value for name, value in given.items() if name not in (first, second)}
    data, target = given[first], given[second] if second else None
    if is_transposed:
        data, target = np.transpose(data), np.transpose(given[later[0]])
        others = {name: np.transpose(v) if len(shape_of(v)) == 2 else v for name, v in others.items()}
    if (later and not second) or chooses_rows(data, others, held):
        return None
    return FitTables(data, target, others, Layout(_width(shape_of(data)), is_transposed))


def _width(shape: tuple[int, ...]) -> int:
    return int(np.prod(shape[1:]))


def chooses_rows(data: Any, others: Mapping[str, Any], held: Mapping[str, Any]) -> bool:
    """A fit may rightly be given all rows, with the positions of those that it is to use."""
    if any(_CHOOSES_ROWS.search(name) and value is not None for name, value in {**held, **others}.items()):
        return True
    paired = {id(table) for pair in evaluation_sets(data, others) for table in pair}
    vectors = (array for array in arrays_in(others) if id(array) not in paired and len(shape_of(array)) == 1)
    return any(_is_choice(vector, shape_of(data)) for vector in vectors)


def _is_choice(vector: Any, shape: tuple[int, ...]) -> bool:
    """Whether it may be row numbers, a mask, or weights that leave rows out. Names of columns are none."""
    if len(vector) <= _width(shape) and all(isinstance(item, str) for item in vector):
        return False
    values = to_matrix(vector)
    return values is not None and (len(values) != shape[0] or not values.all())
