"""Hands on the files that one notebook of an assignment wrote, as the next one runs in another sandbox."""

from pathlib import Path
from typing import Any

import numpy as np

MAX_FILE_BYTES = 30 << 20
MAX_BYTES = 128 << 20
MAX_FILES = 1000

_folders: list[Path] = []
_before: set[tuple[Path, int, int]] = set()


def watch() -> None:
    _folders.append(Path.cwd())
    _before.update(_versions())


def written_files() -> list[list[Any]]:
    """The path and the bytes of each, the smallest first."""
    found, room = [], MAX_BYTES
    for path, size, _ in sorted(_versions() - _before, key=lambda version: version[1::-1])[:MAX_FILES]:
        if size <= min(room, MAX_FILE_BYTES):
            room -= size
            found.append([path.relative_to(_folders[0]).as_posix(), np.fromfile(path, np.uint8)])
    return found


def _versions() -> set[tuple[Path, int, int]]:
    files = (path for path in _folders[0].rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {(path, (status := path.stat()).st_size, status.st_mtime_ns) for path in files}
