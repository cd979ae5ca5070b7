"""Wraps library functions once their module is imported, and notices when a wrapper is taken off."""

import functools
import importlib.abc
import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Around = Callable[..., Any]
"""Called in place of a function, with the original as its first argument."""

_patches: dict[tuple[int, str], tuple[Any, Any, str]] = {}
_callbacks: dict[str, list[Callable[[ModuleType], None]]] = {}


def wrap(owner: Any, name: str, around: Around, aliases: Sequence[Any] = ()) -> None:
    """Replace `owner.name`, and the same function wherever `aliases` export it."""
    original = getattr(owner, name)

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(original, *args, **kwargs)

    functools.update_wrapper(wrapper, original)
    # Libraries read the signature. `__wrapped__` would be a one-word way around the recorder.
    del wrapper.__wrapped__  # type: ignore[attr-defined]
    with suppress(ValueError, TypeError):
        wrapper.__signature__ = inspect.signature(original)  # type: ignore[attr-defined]
    for holder in (owner, *(alias for alias in aliases if vars(alias).get(name) is original)):
        setattr(holder, name, wrapper)
        watch(holder, name, getattr(original, "__qualname__", name))


def wraps(wrapper: Any, original: Any) -> bool:
    """Whether `wrap` made the one out of the other."""
    is_ours = inspect.isfunction(wrapper) and wrapper.__globals__ is globals()
    return is_ours and any(cell.cell_contents is original for cell in wrapper.__closure__ or ())


def watch(owner: Any, name: str, label: str) -> None:
    _patches[id(owner), name] = (owner, vars(owner)[name], label)


def replaced() -> list[str]:
    """The watched functions that something else has replaced."""
    return [
        label
        for (_, name), (owner, ours, label) in list(_patches.items())
        if vars(owner).get(name) is not ours
    ]


def argument(args: Sequence[Any], kwargs: dict[str, Any], position: int, *names: str) -> Any:
    if position < len(args):
        return args[position]
    return next((kwargs[name] for name in names if name in kwargs), None)


def when_imported(name: str, callback: Callable[[Any], None]) -> None:
    """Importing a library only to patch it would cost every notebook seconds."""
    if name in sys.modules:
        callback(sys.modules[name])
        return
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
    _callbacks.setdefault(name, []).append(callback)


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _callbacks:
            return None
        others = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_patch(module: ModuleType) -> None:
                load(module)
                for callback in _callbacks.pop(module.__name__, []):
                    callback(module)

            spec.loader.exec_module = load_and_patch  # type: ignore[method-assign]
        return spec
