"""Listing files, and writing them so that a crash never leaves half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.model.errors import AutograderError


def write_whole(path: Path, data: bytes, *, durable: bool = False) -> None:
    """With `durable`, the file also survives a power cut once this returns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    if durable and os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def writing_to(place: Path, remedy: str = "") -> Iterator[None]:
    """For a place that the user named."""
    try:
        yield
    except OSError as error:
        raise AutograderError(f"{place} cannot be written: {error.strerror}.{remedy}") from error


def visible_files(folder: Path) -> dict[str, Path]:
    """By their path in the folder, less what editors and Python leave there."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }
