"""Changes which attempt counts for a student, keeping what people had decided about the last one."""

import json
from typing import Any

from autograder.gradebook.database import Database

MARKING_TABLES = {"marks": "task", "overrides": "task", "decisions": "id"}
"""What people decide about a student's work, with the column that orders each table."""


def make_counted(database: Database, student: str, attempt: int) -> None:
    ((replaced,),) = database.rows("SELECT counted FROM students WHERE id = ?", student)
    if replaced not in (None, attempt):
        database.put("replaced_attempts", attempt=replaced, marking=json.dumps(_marking(database, student)))
    database.update("students", student, counted=attempt)
    database.touch(student)


def _marking(database: Database, student: str) -> dict[str, list[dict[str, Any]]]:
    """With the overrides of all who share the work, as each member has their own."""
    sharing = "SELECT id FROM students WHERE ?1 IN (id, shares_with)"
    return {
        table: [
            dict(row)
            for row in database.rows(
                f"SELECT * FROM {table} WHERE student IN ({sharing}) ORDER BY {order}", student
            )
        ]
        for table, order in MARKING_TABLES.items()
    }


def count_copy(database: Database, attempt: int, student: str) -> None:
    """Give the student a copy of another's attempt, with its result. If it counts there, its marking too."""
    (original,) = map(dict, database.rows("SELECT * FROM attempts WHERE id = ?", attempt))
    ((made,),) = database.rows("SELECT count(*) FROM attempts WHERE student = ?", student)
    own = {"id": None, "student": student, "number": made + 1, "copy_of": original["copy_of"] or attempt}
    copy = database.put("attempts", **original | own)
    database.rows("INSERT INTO results SELECT ?, result FROM results WHERE attempt = ?", copy, attempt)
    make_counted(database, student, copy)
    whose = "student = (SELECT id FROM students WHERE counted = ?)"
    for mark in database.rows(f"SELECT * FROM marks WHERE {whose}", attempt):
        database.put("marks", **dict(mark) | {"student": student})
    for decision in database.rows(f"SELECT * FROM decisions WHERE {whose} ORDER BY id", attempt):
        database.put("decisions", **dict(decision) | {"id": None, "student": student})
