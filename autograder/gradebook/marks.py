"""People's marks and comments on tasks."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from datetime import datetime

from pydantic import BaseModel, Json

from autograder.course.config import Assignment, Task
from autograder.gradebook.attempts import Attempt, Attempts
from autograder.gradebook.database import Conflict, Database, now
from autograder.gradebook.rubric import Item, Rubric
from autograder.model.errors import AutograderError
from autograder.model.results import Result, TaskResult


class Mark(BaseModel):
    student: str
    task: str
    revision: int
    items: Json[list[int]]
    adjustment: float | None
    """Points beside those of the items. None, with no items, leaves only a comment."""
    comment: str
    answer_key: str
    out_of: float
    who: str
    at: datetime
    why: str
    rubric_change: str = ""
    """How the rubric changed under it, if that wants a second look."""

    def score(self, points: Mapping[int, float], most: float) -> float | None:
        if self.adjustment is None and not self.items:
            return None
        total = sum(points[item] for item in self.items) + (self.adjustment or 0)
        return round(min(max(total, 0), most), 2)


def answer_key(task: Task, result: TaskResult, attempt: Attempt) -> str:
    """Changes with what a marker reads, but not with its spacing."""
    text = " ".join(result.answer.text.split()) if result.answer else ""
    if task.written and task.written.saved_output:
        text += attempt.sha256
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def graded_attempt(attempts: Attempts, student: str) -> tuple[Attempt, Result]:
    attempt = attempts.counted(student)
    result = attempts.result(attempt) if attempt else None
    if attempt is None or result is None or result.status != "graded":
        raise AutograderError(f"{student} has no graded submission. Only their total can be overridden.")
    return attempt, result


def known_task(assignment: Assignment, task: str) -> Task:
    for known in assignment.tasks:
        if known.id.casefold() == task.casefold():
            return known
    raise AutograderError(f"There is no task {task!r}. The tasks are {', '.join(assignment.task_ids)}.")


class Marks:
    def __init__(self, database: Database, attempts: Attempts, rubric: Rubric) -> None:
        self._db, self._attempts, self._rubric = database, attempts, rubric

    def get(self, student: str, task: str) -> Mark | None:
        query = """SELECT marks.* FROM marks JOIN students ON student = coalesce(shares_with, id)
            WHERE id = ? AND task = ?"""
        found = self._db.rows(query, student, task)
        return Mark(**found[0]) if found else None

    def set(
        self,
        student: str,
        task: str,
        *,
        items: Iterable[int] = (),
        adjustment: float | None = 0,
        comment: str = "",
        revision: int | None = None,
        answer: str | None = None,
        who: str,
        why: str = "",
    ) -> bool:
        """Save a mark, and say whether it changed. One that did not keeps its author.

        `revision` is that of the mark that the person saw, or 0 if they saw none. None replaces any.
        `answer` is the key of the answer that they read. Raises `Conflict` if either has changed since.
        """
        with self._db.transaction():
            declared = known_task(self._db.assignment, task)
            task, chosen = declared.id, sorted(set(items))
            attempt, result = graded_attempt(self._attempts, student)
            student = attempt.student
            found = next((scored for scored in result.tasks if scored.id == task), None)
            if found is None:
                raise AutograderError(f"{student} was scored before task {task} existed. Regrade first.")
            old, key = self.get(student, task), answer_key(declared, found, attempt)
            stored = old.revision if old else 0
            if revision not in (None, stored):
                by = f"{old.who} marked task {task}" if old else f"The mark for task {task} changed"
                raise Conflict(f"{by} for {student} in the meantime. Look at that mark first.")
            if answer not in (None, key):
                raise Conflict(
                    f"{student}'s answer to task {task} changed in the meantime. Read the new one."
                )
            rubric = {item.id: item for item in self._rubric.items(task)}
            _validate(declared, chosen, adjustment, rubric)
            if old and _stands(old, key, declared) and _says(old, chosen, adjustment, comment):
                return False
            self._db.put(
                "marks",
                student=student,
                task=task,
                revision=stored + 1,
                items=json.dumps(chosen),
                adjustment=adjustment,
                comment=comment,
                answer_key=key,
                out_of=declared.points,
                who=who,
                at=now(),
                why=why,
            )
            what = f"Marked task {task}: {_describe(self.get(student, task), rubric)}"
            self._db.log(
                who, what + (f". Was: {_describe(old, rubric)}" if old else ""), student=student, why=why
            )
            self._db.touch(student)
            return True


def _stands(mark: Mark, key: str, task: Task) -> bool:
    return (mark.answer_key, mark.out_of, mark.rubric_change) == (key, task.points, "")


def _says(mark: Mark, items: list[int], adjustment: float | None, comment: str) -> bool:
    same_points = (mark.adjustment or 0) == (adjustment or 0) if items else mark.adjustment == adjustment
    return same_points and mark.items == items and mark.comment.strip() == comment.strip()


def _validate(task: Task, items: list[int], adjustment: float | None, rubric: Mapping[int, Item]) -> None:
    if not task.written and (items or adjustment is not None):
        raise AutograderError(f"Task {task.id} is scored automatically. Override its score instead.")
    if set(items) - rubric.keys():
        raise AutograderError(f"A rubric item that you ticked is not in task {task.id}'s rubric now.")
    least = -task.points if items else 0
    if adjustment is not None and not (math.isfinite(adjustment) and least <= adjustment <= task.points):
        raise AutograderError(
            f"Task {task.id} takes {least:g} to {task.points:g} points, not {adjustment:g}."
        )


def _describe(mark: Mark | None, rubric: Mapping[int, Item]) -> str:
    score = mark.score({item.id: item.points for item in rubric.values()}, mark.out_of) if mark else None
    parts = ["no score" if mark is None or score is None else f"{score:g} of {mark.out_of:g}"]
    if mark and mark.items:
        parts.append(f"for {'; '.join(rubric[item].text for item in mark.items)}")
    if mark and mark.comment:
        parts.append(f'"{mark.comment}"')
    return ", ".join(parts)
