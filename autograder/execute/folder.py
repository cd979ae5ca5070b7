"""A kernel's own folder. The grader fills, measures and removes it, and never opens a file in it again."""

import math
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from autograder.model.errors import CourseError

MAX_FILES = 20_000
_BLOCK = 4096


def create_folder(parent: Path, files: Mapping[str, Path | bytes]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=parent))
    for name in ("work", "tmp"):
        (folder / name).mkdir()
    for name, source in files.items():
        target = (folder / "work" / name).resolve()
        if not target.is_relative_to(folder / "work"):
            raise CourseError(f"The file name {name} leads out of the notebook's folder.")
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, bytes):
            target.write_bytes(source)
        else:
            shutil.copyfile(source, target)
    return folder


def folder_size(folder: Path) -> float:
    """Its size in bytes: infinite if it has too many files or was made so that it cannot be listed."""
    try:
        return sum(max(status.st_size, _BLOCK) for _, status in _entries(folder))
    except OSError:
        return math.inf


def file_versions(folder: Path) -> set[tuple[str, int, int]]:
    """The path, size and time of each file. Raises `OSError` where the size would be infinite."""
    return {(path, s.st_size, s.st_mtime_ns) for path, s in _entries(folder) if not stat.S_ISDIR(s.st_mode)}


def _entries(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    count, pending = 0, [str(folder)]
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if (count := count + 1) > MAX_FILES:
                    raise OSError("too many files")
                with suppress(FileNotFoundError):
                    yield entry.path, entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)


def remove_folder(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if sys.platform != "win32":
            # These cope with any depth and with unreadable folders, and follow no link inside.
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, str(folder)], stderr=subprocess.DEVNULL, check=False)
