"""Knows each model's fitted state. Nothing is written on a model, so it looks and pickles as it would."""

import copyreg
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from autograder.kernel.recorder.calls import recording
from autograder.kernel.recorder.fingerprints import contents, fingerprint

T = TypeVar("T")
Saved = dict[str, dict[tuple[str, ...], dict[str, Any]]]
"""Values by class name, attribute names and fingerprint."""

_registries: list["Registry[Any]"] = []


class Registry(Generic[T]):
    """A value for each object. A copy, or one loaded from a file, is recognised by what it holds."""

    def __init__(self) -> None:
        self._live: dict[int, tuple[Callable[[], Any], T]] = {}
        self._saved: Saved = {}
        _registries.append(self)

    def set(self, owner: Any, value: T) -> None:
        reference: Callable[[], Any]
        try:
            reference = weakref.ref(owner, partial(self._live.pop, id(owner)))
        except TypeError:  # it has slots, and is kept alive so that its id stays its own
            reference = partial(list, [owner])
        self._live[id(owner)] = reference, value
        copyreg.dispatch_table.setdefault(type(owner), _reduce)

    def forget(self, owner: Any) -> None:
        self._live.pop(id(owner), None)

    def known(self, owner: Any) -> T | None:
        """The value, without the search for a copy's original."""
        return found[1] if (found := self._live.get(id(owner))) else None

    def get(self, owner: Any) -> T | None:
        if id(owner) not in self._live and (saved := self._saved.get(type(owner).__qualname__)):
            with suppress(Exception):  # an empty model may have no contents to give
                held = contents(owner)
                for names, values in reversed(saved.items()):
                    if (key := _key(held, names)) in values:
                        self.set(owner, values[key])
                        break
        return self.known(owner)

    def note_saved(self, owner: Any) -> None:
        if (value := self.get(owner)) is not None:
            with suppress(Exception):
                names = tuple(held := contents(owner))
                saved = self._saved.setdefault(type(owner).__qualname__, {})
                saved.setdefault(names, {})[_key(held, names)] = value

    def exported(self) -> Saved:
        """What another process needs to recognise copies of the objects that are alive here."""
        for reference, _ in list(self._live.values()):
            self.note_saved(reference())
        return dict(self._saved)

    def add_saved(self, saved: Saved) -> None:
        for kind, by_names in saved.items():
            for names, values in by_names.items():
                self._saved.setdefault(kind, {}).setdefault(names, {}).update(values)

    def clear(self) -> None:
        self._live.clear()
        self._saved.clear()


STATES: Registry[str] = Registry()


def forget_everything() -> None:
    for registry in _registries:
        registry.clear()


def saving(original: Any, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Goes around a library's own way to save a model."""
    _note_saved(model)
    return original(model, *args, **kwargs)


def loading(original: Any, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Goes around a method that replaces all that a model holds."""
    result = original(model, *args, **kwargs)
    STATES.forget(model)
    if recording():
        STATES.get(model)  # now, before the notebook can change a setting
    return result


def _reduce(owner: Any) -> Any:
    """Every pickler, and `copy`, asks here first. They get the object's own answer."""
    _note_saved(owner)
    return owner.__reduce_ex__(4)


def _note_saved(owner: Any) -> None:
    if recording():
        for registry in _registries:
            registry.note_saved(owner)


def _key(held: dict[str, Any], names: tuple[str, ...]) -> str:
    return fingerprint({name: held.get(name) for name in names})
