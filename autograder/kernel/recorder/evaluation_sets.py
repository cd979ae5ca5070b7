"""Finds the further tables that a fit was given, by their shape, whatever the library calls them."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from autograder.kernel.recorder.fingerprints import package_of
from autograder.kernel.recorder.matrix import is_array, shape_of
from autograder.kernel.recorder.reports import report_evaluation
from autograder.kernel.recorder.student_code import is_own

STEERING: dict[str, Callable[[Any, int], set[int]]] = {}
"""By package, which of so many evaluation sets decide when a model stops, where that is not all of them."""

_NOT_ROWS = re.compile(r"weight|margin|init|offset|group")
_STOPS = re.compile(r"stop|patience|best", re.I)


def report_evaluation_sets(
    model: Any, state: str, data: Any, arguments: Mapping[str, Any], settings: Mapping[str, Any]
) -> None:
    """`arguments` are those of the fit, less its rows and target."""
    if not (found := evaluation_sets(data, arguments)):
        return
    steering = set(range(len(found))) if stops_early({**settings, **arguments}) else set()
    for package in STEERING.keys() & map(package_of, type(model).__mro__):
        steering = STEERING[package](model, len(found))
    for place, (rows, target) in enumerate(found):
        # With no target, a student's own class may only keep the rows, to predict them later.
        if target is not None or not is_own(type(model)):
            report_evaluation(model, state, "eval_set", rows, target, steers=place in steering)


def evaluation_sets(data: Any, arguments: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    """Each table among `arguments`, with the next array of its length as its target."""
    arrays = list(arrays_in({name: value for name, value in arguments.items() if not _NOT_ROWS.search(name)}))
    found, fitted = [], shape_of(data) if arrays else ()
    while arrays:
        shape = shape_of(rows := arrays.pop(0))
        if len(shape) > 1 or (len(fitted) == 1 and shape != fitted):
            place = next((at for at, other in enumerate(arrays) if _is_target(shape_of(other), shape)), None)
            found.append((rows, None if place is None else arrays.pop(place)))
    return found


def _is_target(shape: tuple[int, ...], rows: tuple[int, ...]) -> bool:
    return shape[0] == rows[0] and (shape != rows or np.prod(shape[1:]) == 1)


def arrays_in(value: Any, depth: int = 5) -> Iterator[Any]:
    if is_array(value):
        if shape_of(value):
            yield value
    elif isinstance(value, Mapping | list | tuple) and depth:
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from arrays_in(item, depth - 1)


def stops_early(settings: Mapping[str, Any]) -> bool:
    """Whether a setting, or a callback, lets an evaluation set decide which round is kept."""
    callbacks = settings.get("callbacks")
    names = [name for name, value in settings.items() if isinstance(value, int | str) and value]
    names += [type(item).__name__ for item in (callbacks if isinstance(callbacks, list | tuple) else ())]
    return any(_STOPS.search(name) for name in names)
