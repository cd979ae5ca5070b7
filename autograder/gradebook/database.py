"""The SQLite file: its transactions, its settings and its history."""

import json
import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from autograder.course.config import Assignment
from autograder.gradebook import integrity
from autograder.gradebook.migrations import copy_database, migrate
from autograder.model.errors import AutograderError

STORE = ".store"
FILE_NAME = "gradebook.sqlite"
GRADER = "autograder"
"""Who the history names for what no person did."""


class Conflict(AutograderError):
    """The thing being changed is no longer as the person saw it."""


class HistoryEntry(BaseModel):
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

    file_name, store_name = FILE_NAME, STORE

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        """With `read_only` it works on a private copy, so even a migration leaves the folder alone."""
        self.folder, self.read_only = folder, read_only
        self._turn = threading.RLock()
        self._assignment: tuple[str, Assignment] | None = None
        path = file = folder / self.file_name
        integrity.check_file(path, folder / self.store_name)
        with ExitStack() as opened:
            if read_only:
                file = Path(opened.enter_context(tempfile.TemporaryDirectory()), path.name)
                for part in (*folder.glob(path.name), *folder.glob(f"{path.name}-wal")):
                    shutil.copyfile(part, file.with_name(part.name))
            self._file = file
            try:
                connection = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
                self._connection = opened.enter_context(closing(connection))
                connection.row_factory = sqlite3.Row
                integrity.check_contents(connection, path)
                connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
                migrate(connection, file, file.parent / self.store_name / "backups")
            except sqlite3.OperationalError as error:
                raise AutograderError(f"{path} cannot be opened: {error}. Nothing was changed.") from error
            except sqlite3.DatabaseError as error:
                raise integrity.damaged_gradebook(path, error) from error
            self._opened = opened.pop_all()

    @classmethod
    def is_read_only(cls, folder: Path, *, allowed: bool = True) -> bool:
        """The mode counts even for root, who could write regardless. Unless it is `allowed`, it raises."""
        paths = (path for path in (folder, folder / cls.file_name, folder / cls.store_name) if path.exists())
        read_only = not all(os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in paths)
        if read_only and not allowed:
            raise AutograderError(f"{folder} is read-only. To change anything, work on a copy of it.")
        return read_only

    def copy_to(self, path: Path) -> None:
        """The file as it is at one moment, whoever is writing to it."""
        copy_database(self._file, path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._opened.close()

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

    def column(self, query: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def update(self, table: str, key: int | str | Mapping[str, object], **columns: Any) -> None:
        """`key` is the row's id, or the columns that pick it out."""
        key = key if isinstance(key, Mapping) else {"id": key}
        changes = ", ".join(f"{name} = ?" for name in columns)
        where = " AND ".join(f"{name} = ?" for name in key)
        self.rows(f"UPDATE {table} SET {changes} WHERE {where}", *columns.values(), *key.values())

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
        """Note that the files of one student and their group, or of all, must be written again."""
        if student is None:
            self.rows("UPDATE students SET changes = changes + 1")
        else:
            self.rows("UPDATE students SET changes = changes + 1 WHERE id = ?1 OR shares_with = ?1", student)

    def history(
        self, student: str | None = None, limit: int = -1, before: int | None = None
    ) -> list[HistoryEntry]:
        """Newest first, from below the id `before`. A student's takes in the work that they share."""
        query = """SELECT * FROM history WHERE (?2 IS NULL OR id < ?2)
            AND (?1 IS NULL OR student IN (?1, (SELECT shares_with FROM students WHERE id = ?1)))
            ORDER BY id DESC LIMIT ?3"""
        return [HistoryEntry(**row) for row in self.rows(query, student, before, limit)]

    def last_change(self) -> int:
        return int(self.rows("SELECT coalesce(max(id), 0) FROM history")[0][0])
