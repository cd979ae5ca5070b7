"""Opens the assignment's data when a notebook reads it by its path on the student's own machine.

Python's own file functions are replaced here. Readers in C or Rust go past those, so `data_path_calls.py`
sends the paths that a cell gives to any reader through `for_reading`.
"""

import builtins
import functools
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Any

from IPython.core import interactiveshell

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_QUERIED_FILE = re.compile(r"""((?:\bfrom|\bjoin|\bread_\w+\()\s*['"])([^'"]+)""", re.I)
_access, _open = os.access, os.open


class DataPaths:
    def __init__(self, work: Path, names: Sequence[str], note: Callable[[str], None]) -> None:
        """`names` are the data files' paths in the folder `work`."""
        self._work, self._names, self._note = work, names, note
        self._endings = tuple(_parts(name)[-1] for name in names)
        self._own: set[str] = set()

    def install(self) -> None:
        replace_open(self._open_file)
        replacements: dict[str, Callable[..., Any]] = {
            "open": self._open_descriptor,
            "access": self._inspect,
            "remove": self._remove,
            "unlink": self._remove,
            "chdir": self._change_folder,
            "listdir": self._list_folder,
        }
        for name, around in replacements.items():
            vars(os)[name] = _Replacement(getattr(os, name), around)
        # Not `os.stat`, by which a copy to such a path would seem to be onto the file itself.
        for name in ("exists", "isfile", "getsize", "getmtime"):
            vars(os.path)[name] = _Replacement(getattr(os.path, name), self._inspect)
        stat = Path.stat
        Path.stat = lambda path, **options: stat(self._data_file(path) or path, **options)  # type: ignore[method-assign]

    def for_reading(self, path: Any) -> Any:
        """The data file that a missing path stands for, or else the argument as it is."""
        if type(path) in (list, tuple) and len(path) <= len(self._names) and any(map(self._data_file, path)):
            return type(path)(map(self.for_reading, path))
        if isinstance(path, str) and "?format=" in path:  # XGBoost's way of naming a file's format.
            file_name, mark, settings = path.partition("?")
            return self.for_reading(file_name) + mark + settings
        if (file := self._data_file(path)) is None:
            return path
        name = file.relative_to(self._work).as_posix()
        self._note(
            f"`{name}` was read in place of `{os.fspath(path)[-100:]}`, which is not here, at no cost."
        )
        return file if isinstance(path, PurePath) else str(file)

    def in_query(self, query: Any) -> Any:
        """DuckDB reads the files that its SQL names."""
        if not isinstance(query, str):
            return query
        return _QUERIED_FILE.sub(lambda found: found[1] + self.for_reading(found[2]), query)

    def keep_own(self, path: Callable[[], Any]) -> None:
        """Takes a path for a file that the notebook makes, which must be missing until it does."""
        try:
            self._own.add(os.path.normpath(path()))
        except Exception:  # The names in it may have no value yet.
            return

    def _data_file(self, path: Any) -> Path | None:
        if not isinstance(path, str | PurePath) or not str(path).casefold().endswith(self._endings):
            return None
        parts = _parts(str(path))
        found = [name for name in self._names if _parts(name)[-1] == parts[-1]]
        for length in range(2, len(parts) + 1):  # Of files with one name, the one in the same folders.
            if len(found) > 1:
                found = [name for name in found if _parts(name)[-length:] == parts[-length:]]
        if len(found) != 1 or os.path.normpath(path) in self._own or _is_readable(path):
            return None
        return self._work / found[0] if _is_readable(self._work / found[0]) else None

    def _open_file(self, original: Any, /, file: Any, mode: Any = "r", *args: Any, **options: Any) -> Any:
        only_reads = isinstance(mode, str) and set(mode) <= set("rbt") and not options.get("opener")
        return original(self.for_reading(file) if only_reads else file, mode, *args, **options)

    def _open_descriptor(self, original: Any, /, path: Any, flags: int, *args: Any, **options: Any) -> Any:
        only_reads = not flags & _WRITING and options.get("dir_fd") is None
        return original(self.for_reading(path) if only_reads else path, flags, *args, **options)

    def _inspect(self, original: Any, /, *args: Any, **options: Any) -> Any:
        return original(*(self._data_file(argument) or argument for argument in args), **options)

    def _remove(self, original: Any, /, path: Any, **options: Any) -> None:
        """The notebook may have just been told that the path exists."""
        if options.get("dir_fd") is None and self._data_file(path):
            self.keep_own(lambda: path)
        else:
            original(path, **options)

    def _change_folder(self, original: Any, /, path: Any) -> None:
        if isinstance(path, int) or _is_readable(path):
            original(path)
        else:
            self._note(
                f"The folder `{os.fspath(path)[-100:]}` is not here, so the notebook stayed where it was."
            )

    def _list_folder(self, original: Any, /, path: Any = None) -> Any:
        """Notebooks list the student's own folder to see that the data is in it."""
        if (
            isinstance(path, str | PurePath)
            and _is_notebook()
            and _is_elsewhere(str(path))
            and not _is_readable(path)
        ):
            return original(self._work / "data")
        return original(path)


def replace_open(around: Callable[..., Any]) -> None:
    opener = _Replacement(io.open, around)
    vars(builtins)["open"] = vars(io)["open"] = vars(interactiveshell)["io_open"] = opener


class _Replacement:
    """Like the built-in that it replaces, and unlike a function, it never becomes a method."""

    def __init__(self, original: Any, around: Callable[..., Any]) -> None:
        functools.update_wrapper(self, original)
        self._call = functools.partial(around, original)
        for support in (
            os.supports_dir_fd,
            os.supports_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            if original in support:
                support.add(self)
        # Pickle finds it by its name in the module that defines it.
        self.__module__ = {"posix": "os", "nt": "os", "_io": "io", "genericpath": "os.path"}.get(
            self.__module__, self.__module__
        )

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        return self._call(*args, **options)

    def __reduce__(self) -> str:
        return str(vars(self)["__name__"])


def _parts(path: str) -> list[str]:
    return path.casefold().replace("\\", "/").split("/")


def _is_elsewhere(path: str) -> bool:
    return path.startswith(("/", "~", "drive/", "gdrive/")) or "\\" in path or path[1:2] == ":"


def _is_readable(path: Any) -> bool:
    """A path may exist on the grading machine, and be closed by the sandbox."""
    if sys.platform == "win32":
        return _access(path, os.F_OK)
    try:
        os.close(_open(path, os.O_RDONLY | os.O_NONBLOCK))
    except (OSError, ValueError):
        return False
    return True


def _is_notebook() -> bool:
    """Whether a cell itself called the replacement."""
    return bool(sys._getframe(3).f_globals.get("__name__") == "__main__")
