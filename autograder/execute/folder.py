"""A kernel's own folder. The grader fills, measures and removes it, and never opens a file in it again."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from autograder.model.errors import CourseError

MAX_FILES = 20_000
_BLOCK = 4096


def create_folder(parent: Path, files: Mapping[str, Path]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=parent))
    for name in ("work", "tmp"):
        (folder / name).mkdir()
    for name, source in files.items():
        target = (folder / "work" / name).resolve()
        if not target.is_relative_to(folder / "work"):
            raise CourseError(f"The file name {name} leads out of the notebook's folder.")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    return folder


def folder_size(folder: Path) -> float:
    """Its size in bytes: infinite if it has too many files or was made so that it cannot be listed."""
    size = count = 0
    pending = [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    if (count := count + 1) > MAX_FILES:
                        return math.inf
                    size += _entry_size(entry)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return math.inf
    return size


def _entry_size(entry: os.DirEntry[str]) -> int:
    try:
        return max(entry.stat(follow_symlinks=False).st_size, _BLOCK)
    except FileNotFoundError:
        return 0


def remove_folder(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if sys.platform != "win32":
            # These cope with any depth and with unreadable folders, and follow no link inside.
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, str(folder)], stderr=subprocess.DEVNULL, check=False)
