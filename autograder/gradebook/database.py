"""The SQLite file: its version, its transactions, its settings and its history."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from autograder.course.config import Assignment
from autograder.model.errors import AutograderError

FORMAT = 1
FILE_NAME = "gradebook.sqlite"
GRADER = "autograder"
"""Who the history names for what no person did."""


class Conflict(AutograderError):
    """The thing being changed is no longer as the person saw it."""


class Change(BaseModel):
    id: int
    at: datetime
    who: str
    student: str | None
    what: str
    why: str


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    """One connection, which threads share in turn. Other processes may have the file open too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._turn = threading.RLock()
        self._assignment: tuple[str, Assignment] | None = None
        path = folder / FILE_NAME
        try:
            self._connection = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            version = self.rows("PRAGMA user_version")[0][0]
            if version > FORMAT:
                raise AutograderError(
                    f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade autograder."
                )
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
            if not version:
                schema = files(__package__).joinpath("schema.sql").read_text("utf-8")
                self._connection.executescript(
                    f"PRAGMA journal_mode = WAL; BEGIN; {schema}; PRAGMA user_version = {FORMAT}; COMMIT;"
                )
        except sqlite3.DatabaseError as error:
            raise AutograderError(f"{path} cannot be opened as a gradebook: {error}.") from error

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. A transaction inside another is part of it."""
        with self._turn:
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield self._connection

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._turn:
            return self._connection.execute(query, values).fetchall()

    def put(self, table: str, **columns: Any) -> int:
        """Insert a row, in place of any with the same key. Returns its row id."""
        slots = ", ".join("?" * len(columns))
        with self.transaction() as connection:
            query = f"INSERT OR REPLACE INTO {table} ({', '.join(columns)}) VALUES ({slots})"
            return connection.execute(query, tuple(columns.values())).lastrowid or 0

    def setting(self, name: str, default: Any = None) -> Any:
        found = self.rows("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, name: str, value: Any) -> None:
        self.put("settings", name=name, value=json.dumps(value))

    @property
    def assignment(self) -> Assignment:
        """As last stored, by this process or another."""
        text = self.rows("SELECT value FROM settings WHERE name = 'assignment'")[0][0]
        if self._assignment is None or self._assignment[0] != text:
            self._assignment = text, Assignment.model_validate_json(text)
        return self._assignment[1]

    def log(self, who: str, what: str, *, student: str | None = None, why: str = "") -> None:
        self.put("history", at=now(), who=who, student=student, what=what, why=why)

    def touch(self, student: str | None = None) -> None:
        """Note that the files of one student, or of all, must be written again."""
        if student is None:
            self.rows("UPDATE students SET changes = changes + 1")
        else:
            self.rows("UPDATE students SET changes = changes + 1 WHERE id = ?", student)

    def history(self, student: str | None = None, limit: int = -1) -> list[Change]:
        """Newest first."""
        query = "SELECT * FROM history WHERE ? IS NULL OR student = ? ORDER BY id DESC LIMIT ?"
        return [Change(**row) for row in self.rows(query, student, student, limit)]
