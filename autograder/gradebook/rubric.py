"""The rubric items of written tasks. A mark holds items, so it follows their points."""

import math
from collections.abc import Sequence

from pydantic import BaseModel

from autograder.course.config import Assignment, RubricItem
from autograder.gradebook.database import GRADER, Database
from autograder.model.errors import AutograderError


class Item(BaseModel):
    id: int
    task: str
    text: str
    points: float
    configured_points: float | None
    """What the config last said. None for an item that the config does not hold."""


class Rubric:
    def __init__(self, database: Database) -> None:
        self._db = database

    def items(self, task: str | None = None) -> list[Item]:
        query = """SELECT * FROM rubric WHERE ? IS NULL OR task = ?
            ORDER BY task, configured_points IS NULL, position, id"""
        return [Item(**row) for row in self._db.rows(query, task, task)]

    def add(self, task: str, text: str, points: float, *, who: str) -> int:
        """Returns the new item's id. Negative points make a deduction."""
        if not any(known.id == task and known.written for known in self._db.assignment.tasks):
            raise AutograderError(f"Task {task} is not a written task, so it has no rubric.")
        if not text.strip():
            raise AutograderError("A rubric item needs a text.")
        with self._db.transaction():
            self._db.log(who, f"Added a rubric item to task {task}, worth {points:g}: {text}")
            return self._db.put("rubric", task=task, position=0, text=text, points=_finite(points))

    def set_points(self, item: int, points: float, *, who: str, why: str = "") -> None:
        with self._db.transaction():
            old = next((known for known in self.items() if known.id == item), None)
            if old is None:
                raise AutograderError(f"There is no rubric item {item}.")
            if old.points != _finite(points):
                self._db.rows("UPDATE rubric SET points = ? WHERE id = ?", points, item)
                what = f"Task {old.task}'s rubric item went from {old.points:g} to {points:g}: {old.text}"
                self._db.log(who, what, why=why)
                self._db.touch()

    def follow(self, assignment: Assignment) -> None:
        """Take over what changed in the config, keeping what people changed here."""
        for task in assignment.tasks:
            wanted = task.written.rubric if task.written else []
            held = [item for item in self.items(task.id) if item.configured_points is not None]
            pairs = _pair(wanted, held)
            for position, (new, old) in enumerate(zip(wanted, pairs, strict=True)):
                item = old.id if old else self.add(task.id, new.text, new.points, who=GRADER)
                if old and old.configured_points != new.points:
                    self.set_points(item, new.points, who=GRADER, why="The config changed.")
                query = "UPDATE rubric SET text = ?, position = ?, configured_points = ? WHERE id = ?"
                self._db.rows(query, new.text, position, new.points, item)
            for dropped in (item for item in held if item not in pairs):
                self._retire(dropped)

    def _retire(self, item: Item) -> None:
        """An item that some mark holds stays, so that the mark does."""
        if self._db.rows("SELECT 1 FROM marks, json_each(marks.items) WHERE value = ?", item.id):
            self._db.rows("UPDATE rubric SET configured_points = NULL WHERE id = ?", item.id)
        else:
            self._db.rows("DELETE FROM rubric WHERE id = ?", item.id)


def _pair(wanted: Sequence[RubricItem], held: Sequence[Item]) -> list[Item | None]:
    """The held item for each wanted one: by its text, else one reworded in its place at the same points."""
    by_text = {item.text: item for item in held}
    pairs = [by_text.pop(new.text, None) for new in wanted]
    for position, (new, old) in enumerate(zip(wanted, held, strict=False)):
        if pairs[position] is None and old not in pairs and old.configured_points == new.points:
            pairs[position] = old
    return pairs


def _finite(points: float) -> float:
    if not math.isfinite(points):
        raise AutograderError("Points must be a number.")
    return points
