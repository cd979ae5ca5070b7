"""Wraps library functions once their module is imported, and notices when a wrapper is taken off."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from wrapt import register_post_import_hook

from autograder.kernel.recorder.core import RECORDER

Around = Callable[..., Any]
"""Called in place of a function, with the original as its first argument."""

_patches: dict[tuple[int, str], tuple[Any, Any, str]] = {}


def wrap(owner: Any, name: str, around: Around, aliases: Sequence[Any] = ()) -> None:
    """Replace `owner.name`, and the same function wherever `aliases` export it."""
    original = getattr(owner, name)
    wrapper = wrapper_of(original, around)
    # Pickle wants a function to be the very one that its own module has under its name.
    home = sys.modules.get(getattr(original, "__module__", ""), owner)
    for holder in (owner, *(alias for alias in (home, *aliases) if vars(alias).get(name) is original)):
        setattr(holder, name, wrapper)
        watch(holder, name, getattr(original, "__qualname__", name))


def wrapper_of(original: Any, around: Around) -> Callable[..., Any]:
    """A function that calls `around`, and that `inspect` takes for `original`."""

    def function(*args: Any, **kwargs: Any) -> Any:
        return around(original, *args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Any:
        return (yield from around(original, *args, **kwargs))

    wrapper: Any = generator if inspect.isgeneratorfunction(original) else function
    functools.update_wrapper(wrapper, original)
    # `__wrapped__` would be a one-word way around the recorder, so signature and source are set by hand.
    del wrapper.__wrapped__
    with suppress(ValueError, TypeError):
        wrapper.__signature__ = inspect.signature(original)
    if code := getattr(inspect.unwrap(original), "__code__", None):
        place = {name: getattr(code, name) for name in ("co_filename", "co_firstlineno", "co_name")}
        wrapper.__code__ = wrapper.__code__.replace(**place)
    return wrapper  # type: ignore[no-any-return]


def is_wrapper(function: Any) -> bool:
    """True also of one that cloudpickle has rebuilt."""
    return inspect.isfunction(function) and function.__globals__.get("__name__") == __name__


def unwrapped(function: Any) -> Any:
    while is_wrapper(function):
        function = function.__closure__[function.__code__.co_freevars.index("original")].cell_contents
    return function


def wraps(wrapper: Any, original: Any) -> bool:
    """Whether `wrap` made the one out of the other."""
    return is_wrapper(wrapper) and any(cell.cell_contents is original for cell in wrapper.__closure__ or ())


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


def arguments(function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """By name, with the defaults. None is refused, as XGBoost takes keyword-only ones by position."""
    parameters = inspect.signature(function).parameters.values()
    names = [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    positional = {names[at] if at < len(names) else str(at): value for at, value in enumerate(args)}
    given = positional | kwargs
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    return {name: given.get(name, defaults.get(name)) for name in names} | given


def when_imported(name: str, callback: Callable[[Any], None]) -> None:
    """Importing a library only to patch it would cost every notebook seconds."""
    if name in sys.modules:
        callback(sys.modules[name])
    else:  # Guarded, as another version of the library must still import.
        register_post_import_hook(RECORDER.guarded()(callback), name)
