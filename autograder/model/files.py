"""Writing a file so that a crash leaves the old one or the new one, never half of either."""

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
