"""Notices damage to an output folder before anything is written to it."""

import sqlite3
from pathlib import Path

from autograder.model.digests import file_sha256
from autograder.model.errors import AutograderError

_LOST_RESULTS = """SELECT count(*) FROM attempts LEFT JOIN results ON attempt = id
    WHERE status != 'pending' AND NOT json_valid(coalesce(result, ''))"""


class Damaged(AutograderError):
    """Something that the grader stored is no longer as it was stored. It is no student's fault."""


def damaged_gradebook(path: Path, fault: object) -> Damaged:
    return Damaged(
        f"{path} cannot be opened, as it is damaged: {fault}. Nothing was changed. "
        "Put it back from a backup, or grade into another folder, which starts without marks and overrides."
    )


def stored_file_fault(path: Path) -> str:
    """`missing`, `damaged` or nothing. A stored file is named by its SHA-256."""
    if not path.exists():
        return "missing"
    return "" if file_sha256(path) == path.stem else "damaged"


def check_file(path: Path, store: Path) -> None:
    """Before SQLite opens it, which would start an empty or missing file anew."""
    size = path.stat().st_size if path.exists() else None
    stored = any(entry.name != "create.lock" for entry in store.glob("*"))
    if (not size and stored) or (size == 0 and path.with_name("scores.csv").exists()):
        state = "missing" if size is None else "empty"
        raise damaged_gradebook(path, f"it is {state}, and the files beside it show that it was in use")


def check_contents(connection: sqlite3.Connection, path: Path) -> None:
    # SQLite reads a missing end as zeros. Only a write-ahead log can make up for one.
    (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    file = Path(connection.execute("PRAGMA database_list").fetchone()[2])
    log = Path(f"{file}-wal")
    if file.stat().st_size % page_size and not (log.exists() and log.stat().st_size):
        raise damaged_gradebook(path, "it is cut short")
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise damaged_gradebook(path, verdict.splitlines()[-1])
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'results'").fetchone():
        return
    if lost := connection.execute(_LOST_RESULTS).fetchone()[0]:
        raise damaged_gradebook(path, f"{lost} of its results cannot be read")
