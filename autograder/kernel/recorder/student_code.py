"""Tells the student's code, in a cell or in a module beside the notebook, from a library's."""

import sys
import sysconfig
import traceback
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_INSTALLED = {"site-packages", "dist-packages"}


def is_own(definition: Any) -> bool:
    """Whether the student wrote this class or function."""
    name = getattr(definition, "__module__", None)
    return name == "__main__" or is_own_namespace(getattr(sys.modules.get(str(name)), "__dict__", {}))


def is_own_namespace(namespace: Mapping[str, Any]) -> bool:
    return _is_own_module(str(namespace.get("__name__")), str(namespace.get("__file__") or ""))


def place_of_call() -> str:
    """Such as `knn.py, line 12`. Empty if the cell reached here through no module of the student's."""
    frame = sys._getframe(1)
    while frame.f_back and not is_own_namespace(frame.f_globals):
        frame = frame.f_back
    return _place(frame, frame.f_lineno)


def with_place(message: str, error: BaseException) -> str:
    """The error's message, and the last line of the student's modules that it passed through."""
    places = [_place(frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and _is_own_module("", str(error.filename)):
        message = str(error.msg)
        places.append(f"{_short(str(error.filename))}, line {error.lineno}")
    place = next(filter(None, reversed(places)), "")
    return f"{message} ({place})".lstrip() if place else message


def _place(frame: FrameType, line: int) -> str:
    file = frame.f_code.co_filename
    is_module = file == frame.f_globals.get("__file__") and is_own_namespace(frame.f_globals)
    return f"{_short(file)}, line {line}" if is_module else ""


@cache
def _short(file: str) -> str:
    with suppress(ValueError, OSError):
        return Path(file).resolve().relative_to(Path.cwd()).as_posix()
    return Path(file).name


@cache
def _is_own_module(name: str, file: str) -> bool:
    path = Path(file)
    return name == "__main__" or (
        path.suffix == ".py"
        and not name.startswith("autograder.")
        and _INSTALLED.isdisjoint(path.parts)
        and not path.is_relative_to(_STANDARD_LIBRARY)
    )
