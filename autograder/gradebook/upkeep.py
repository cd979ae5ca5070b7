"""Copies a gradebook while it is in use, and deletes the evidence that no attempt needs."""

import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import STORE

_STORED = ("notebooks", "evidence")


def keeping_evidence(book: Gradebook) -> FileLock:
    """No evidence is deleted while it is held."""
    return FileLock(book.folder / STORE / "evidence.lock")


def copy_stored_files(book: Gradebook, folder: Path) -> None:
    """Call it after the database is copied. A file is whole before any row names it, and never changes."""
    for kind in _STORED:
        for path in (book.folder / STORE / kind).glob("[!.]*"):
            (folder / STORE / kind).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / STORE / kind / path.name)


def delete_unused_evidence(book: Gradebook) -> int:
    """Returns how many files it deleted. It does nothing beside a grader, whose newest have no row yet."""
    if book.read_only:
        return 0
    unused = []
    with suppress(Timeout), book.grading_lock().acquire(timeout=0), keeping_evidence(book).acquire(timeout=0):
        used = {book.folder / place for place in book.column("SELECT evidence FROM attempts") if place}
        unused = [path for path in (book.folder / STORE / "evidence").glob("*") if path not in used]
        for path in unused:
            path.unlink()
    return len(unused)
