"""What the fit of a student's own class left on it."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from autograder.kernel.recorder.fingerprints import attributes, fingerprint, is_code
from autograder.kernel.recorder.matrix import is_array, to_matrix
from autograder.kernel.recorder.patching import unwrapped
from autograder.kernel.recorder.states import STATES

MAX_DEPTH = 7
MAX_PARTS = 100_000


class Before:
    """A model's attributes before its fit."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._held = {name: (value, fingerprint(value)) for name, value in attributes(model).items()}

    def changed(self) -> list[Any]:
        """The values that the fit has set, flags aside."""
        return [
            value
            for name, value in attributes(self._model).items()
            if not isinstance(value, bool) and not self._is_as_it_was(name, value)
        ]

    def _is_as_it_was(self, name: str, value: Any) -> bool:
        return (
            name in self._held and self._held[name][0] is value and self._held[name][1] == fingerprint(value)
        )


def parts_of(value: Any, into_models: bool = True) -> Iterator[Any]:
    """All that it holds, nearest first. An array is one part."""
    level, seen = [value], {id(value)}
    for _ in range(MAX_DEPTH):
        yield from level
        opened = (part for part in level if into_models or not STATES.known(part))
        level = list(
            {id(item): item for part in opened for item in _items(part) if id(item) not in seen}.values()
        )
        seen.update(map(id, level))
        if len(seen) > MAX_PARTS:
            return


def _items(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, list | tuple | set) or (isinstance(value, np.ndarray) and value.dtype == object):
        return list(value.flat if isinstance(value, np.ndarray) else value)
    return [] if is_array(value) or is_code(value) else list(attributes(value).values())


def learned_statistics(model: Any, changed: list[Any], data: Any) -> bool:
    """Whether `changed` holds numbers computed from the rows. Categories and random weights are none."""
    arrays = [array for part in parts_of(changed, into_models=False) if (array := _floats(part)) is not None]
    if not arrays or (rows := to_matrix(data, sketch=False)) is None:
        return False
    with np.errstate(all="ignore"):
        numbers = np.unique(np.concatenate([array.ravel() for array in arrays]).astype(np.float32))
    if any(array.ndim > 1 and min(array.shape) > 1 and array.shape[0] > 2 for array in arrays):
        # A matrix may be a random projection. One that is computed from the rows comes with their means.
        means = np.ma.masked_invalid(rows.astype(float)).mean(axis=0).compressed()
        small = [array.ravel() for array in arrays if array.size <= 4 * rows.shape[1]]
        return any(np.isclose(values[:, None], means[means != 0], 1e-5, 0).any() for values in small)
    categories = [column for column in rows.T if np.isin(column[~np.isnan(column)], numbers).all()]
    constants = np.array([0, 1, *_constants(type(model))], np.float32)
    return bool(np.setdiff1d(numbers[np.isfinite(numbers)], np.concatenate([constants, *categories])).size)


def _floats(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return np.array([value])
    if hasattr(type(value), "to_numpy") or isinstance(value, np.ndarray):
        array = np.asarray(value)
        return array if array.dtype.kind == "f" else None
    return None


def _constants(kind: type) -> Iterator[float]:
    """The numbers written in its methods."""
    for owner in kind.__mro__:
        for member in filter(inspect.isfunction, vars(owner).values()):
            yield from (value for value in unwrapped(member).__code__.co_consts if type(value) is float)
