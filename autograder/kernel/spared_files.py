"""Keeps a probe's run with no sandbox from writing its results over a file that has a full path."""

import shutil
import time
from pathlib import Path, PurePath
from typing import Any

from autograder.kernel.data_paths import replace_open


def spare_files_elsewhere() -> None:
    """Such a file is copied into the kernel's folder when it is first written, and the copy is used."""
    folder, started = Path.cwd().parent, time.time()
    copies: dict[Path, Path] = {}

    def open_file(original: Any, /, file: Any, mode: Any = "r", *args: Any, **options: Any) -> Any:
        writes = not set(str(mode)).isdisjoint("wa+")
        if isinstance(file, str | PurePath) and (writes or copies):
            path = Path(file).resolve()
            is_elsewhere = writes and path not in copies and not path.is_relative_to(folder)
            if is_elsewhere and path.is_file() and path.stat().st_mtime < started:
                copies[path] = shutil.copyfile(path, folder / "tmp" / f"{len(copies)}-{path.name}")
            file = copies.get(path, file)
        return original(file, mode, *args, **options)

    replace_open(open_file)
