"""A digest of what a model holds. It is the same for a copy, and after saving and loading."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.kernel.recorder.matrix import is_array, to_matrix

MAX_DEPTH = 12
MAX_VALUES = 20_000
SAMPLED_ITEMS = 16
"""About this many are read of a long list, such as a forest's trees."""

CONTENTS: dict[str, Callable[[Any], dict[str, Any]]] = {}
"""By `package.Class`, what to read of an object whose attributes do not show what it learned."""

_IGNORED = {"random_state", "_random_seed", "_parent_callback_ctx"}


def fingerprint(value: Any) -> str:
    hasher = _Fingerprint()
    hasher.add(value, MAX_DEPTH)
    return hasher.hash.hexdigest()[:16]


def contents(model: Any) -> dict[str, Any]:
    for kind in type(model).__mro__:
        if read := CONTENTS.get(f"{package_of(kind)}.{kind.__name__}"):
            return read(model)
    return {name: value for name, value in sorted(attributes(model).items()) if name not in _IGNORED}


def attributes(value: Any) -> dict[str, Any]:
    """Those in slots too. None of the object's own code runs."""
    held = {}
    with suppress(AttributeError):
        held.update(object.__getattribute__(value, "__dict__"))
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
            if inspect.ismemberdescriptor(slot):
                with suppress(AttributeError):
                    held[name] = slot.__get__(value)
    return held


def package_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def is_code(value: Any) -> bool:
    return inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value)


class _Fingerprint:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self._values = 0
        self._seen: dict[int, Any] = {}

    def add(self, value: Any, depth: int) -> None:
        self._values += 1
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, int | float | str | bytes):
            self._write(value)
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
            self._write(value.shape)
            self.hash.update(value.tobytes())
        elif depth and self._values < MAX_VALUES:
            for part in self._parts(value):
                self.add(part, depth - 1)

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, np.ndarray):  # a record's padding holds whatever was in memory
            return (
                [value[name] for name in value.dtype.names] if value.dtype.names else _sample(value.ravel())
            )
        if isinstance(value, list | tuple):
            return _sample(value)
        if isinstance(value, Mapping):
            return [part for item in value.items() for part in item]
        if is_array(value):
            return [to_matrix(value)]
        if is_code(value) or id(value) in self._seen:
            return []
        self._seen[id(value)] = value
        self._write(type(value).__name__)
        return list(contents(value).values())

    def _write(self, value: Any) -> None:
        self.hash.update(f"{value!r},".encode(errors="replace"))


def _sample(items: Any) -> list[Any]:
    return [len(items), *items[:: len(items) // SAMPLED_ITEMS + 1], *items[-1:]]
