"""The schema, as SQL files that run in order of name. A released file is never edited: add the next."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from autograder.model.errors import AutograderError

SCRIPTS = [
    script.read_text("utf-8")
    for script in sorted(files(__name__).iterdir(), key=lambda script: script.name)
    if script.name.endswith(".sql")
]
"""A gradebook's version is the number of them that it has run."""


def migrate(connection: sqlite3.Connection, path: Path, backups: Path) -> None:
    """Bring the file up to date in one transaction, after copying it into `backups`."""
    if _version(connection, path) == len(SCRIPTS):
        return
    connection.execute("PRAGMA journal_mode = WAL")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another process may have got there first.
        version = _version(connection, path)
        if 0 < version < len(SCRIPTS):
            copy_database(path, backups / f"version-{version}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.sqlite")
        for script in SCRIPTS[version:]:
            for statement in _statements(script):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(SCRIPTS)}")


def _version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(SCRIPTS):
        raise AutograderError(
            f"{path} has format {version}, and this release reads up to {len(SCRIPTS)}. Upgrade autograder."
        )
    return version


def copy_database(path: Path, backup: Path) -> None:
    backup.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(backup)) as copy:
        source.backup(copy)


def _statements(script: str) -> Iterator[str]:
    """One at a time, since `executescript` would leave the transaction."""
    statement = ""
    for part in script.split(";"):
        statement += f"{part};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
