"""The rubric items of written tasks. A mark holds items, so it follows their points."""

import json
import sqlite3
from collections.abc import Sequence
from difflib import SequenceMatcher

from pydantic import BaseModel

from autograder.course.config import Assignment, RubricItem
from autograder.gradebook.database import GRADER, Database
from autograder.model.errors import AutograderError

_REWORDED = 0.6
"""How alike two texts must be to pass for one item, wherever it stands in the list."""


class Item(BaseModel):
    id: int
    task: str
    text: str
    points: float
    configured_text: str | None
    configured_points: float | None
    """What the config last said. None for an item that the config does not hold."""
    removed: bool


class Rubric:
    def __init__(self, database: Database) -> None:
        self._db = database

    def items(self, task: str | None = None, *, removed_too: bool = False) -> list[Item]:
        query = """SELECT * FROM rubric WHERE (? IS NULL OR task = ?) AND (? OR NOT removed)
            ORDER BY task, configured_points IS NULL, position, id"""
        return [Item(**row) for row in self._db.rows(query, task, task, removed_too)]

    def get(self, item: int) -> Item:
        for known in self.items():
            if known.id == item:
                return known
        raise AutograderError("That rubric item has been removed.")

    def add(self, task: str, text: str, points: float, *, who: str) -> int:
        """Returns the item's id. Negative points make a deduction."""
        with self._db.transaction():
            if not any(known.id == task and known.written for known in self._db.assignment.tasks):
                raise AutograderError(f"Task {task} is not a written task, so it has no rubric.")
            for known in self.items(task):
                if (known.text, known.points) == (text, points):
                    return known.id
            self._require_new_text(task, text)
            self._require_within_task(task, points)
            return self._insert(task, text, points, who)

    def set_points(self, item: int, points: float, *, who: str, why: str = "") -> None:
        with self._db.transaction():
            if (old := self.get(item)).points != points:
                self._require_within_task(old.task, points)
                self._set_points(old, points, who, why)

    def rename(self, item: int, text: str, *, who: str) -> None:
        with self._db.transaction():
            if (old := self.get(item)).text != text:
                self._require_new_text(old.task, text)
                self._rename(old, text, who)

    def remove(self, item: int, *, who: str) -> int:
        """The marks that hold it lose it, and are flagged. Returns how many they are."""
        with self._db.transaction():
            old, marks = self.get(item), self._marks_with(item)
            self._flag(marks, f'"{old.text}" was removed')
            for mark in marks:
                items = json.dumps([held for held in json.loads(mark["items"]) if held != item])
                self._change(
                    mark, items=items, adjustment=mark["adjustment"] or 0, revision=mark["revision"] + 1
                )
                what = f"Task {old.task}'s mark lost a removed item, worth {old.points:g}: {old.text}"
                self._db.log(who, what, student=mark["student"])
            self._db.update("rubric", item, removed=True)
            self._db.log(who, f"Removed a rubric item from task {old.task}, worth {old.points:g}: {old.text}")
            self._db.touch()
            return len(marks)

    def follow(self, assignment: Assignment) -> None:
        """Take over what changed in the config, keeping what people changed here.

        A mark follows an item's new words or its new points. Any other change flags it.
        """
        for task in assignment.tasks:
            wanted = task.written.rubric if task.written else []
            held = self.items(task.id, removed_too=True)
            pairs = _pair(wanted, held)
            for position, (new, old) in enumerate(zip(wanted, pairs, strict=True)):
                item = self._update(old, new) if old else self._add_configured(task.id, new)
                self._db.update(
                    "rubric", item, position=position, configured_text=new.text, configured_points=new.points
                )
            for dropped in (item for item in held if item.configured_text is not None and item not in pairs):
                self._retire(dropped)

    def _add_configured(self, task: str, new: RubricItem) -> int:
        marks = self._db.rows("SELECT * FROM marks WHERE task = ? AND items != '[]'", task)
        self._flag(marks, f'"{new.text}" was added')
        return self._insert(task, new.text, new.points, GRADER)

    def _update(self, old: Item, new: RubricItem) -> int:
        reworded = new.text not in (old.configured_text, old.text)
        repriced = new.points not in (old.configured_points, old.points)
        if reworded:
            self._rename(old, new.text, GRADER, "The config changed.")
        if repriced:
            self._set_points(old, new.points, GRADER, "The config changed.")
        if reworded and repriced:
            change = f'"{old.text}" ({old.points:g}) became "{new.text}" ({new.points:g})'
            self._flag(self._marks_with(old.id), change)
        return old.id

    def _retire(self, item: Item) -> None:
        """An item that some mark holds stays, so that the mark does."""
        marks = self._marks_with(item.id)
        self._flag(marks, f'"{item.text}" left the config')
        self._db.update("rubric", item.id, configured_text=None, configured_points=None, removed=not marks)

    def _insert(self, task: str, text: str, points: float, who: str) -> int:
        self._db.log(who, f"Added a rubric item to task {task}, worth {points:g}: {text}")
        self._db.touch()
        return self._db.put("rubric", task=task, position=0, text=text, points=points)

    def _set_points(self, old: Item, points: float, who: str, why: str) -> None:
        self._db.update("rubric", old.id, points=points)
        what = f"Task {old.task}'s rubric item went from {old.points:g} to {points:g}: {old.text}"
        self._db.log(who, what, why=why)
        self._db.touch()

    def _rename(self, old: Item, text: str, who: str, why: str = "") -> None:
        self._db.update("rubric", old.id, text=text)
        self._db.log(who, f'Renamed a rubric item of task {old.task} from "{old.text}" to "{text}"', why=why)
        self._db.touch()

    def _marks_with(self, item: int) -> list[sqlite3.Row]:
        return self._db.rows("SELECT marks.* FROM marks, json_each(marks.items) WHERE value = ?", item)

    def _flag(self, marks: Sequence[sqlite3.Row], change: str) -> None:
        for mark in marks:
            self._change(mark, rubric_change=change)

    def _change(self, mark: sqlite3.Row, **columns: object) -> None:
        self._db.update("marks", {"student": mark["student"], "task": mark["task"]}, **columns)

    def _require_new_text(self, task: str, text: str) -> None:
        if not text.strip():
            raise AutograderError("A rubric item needs a text.")
        if any(known.text == text for known in self.items(task)):
            raise AutograderError(f'The rubric already has "{text}". Change that item instead.')

    def _require_within_task(self, task: str, points: float) -> None:
        most = self._db.assignment.task(task).points
        if not -most <= points <= most:
            raise AutograderError(
                f"An item of task {task} takes {-most:g} to {most:g} points, not {points:g}."
            )


def _pair(wanted: Sequence[RubricItem], held: Sequence[Item]) -> list[Item | None]:
    """The held item for each wanted one: with its text, else with a like text, else the one in its place."""
    configured = [item for item in held if item.configured_text is not None]
    likenesses = [
        (SequenceMatcher(None, new.text, old.configured_text or old.text).ratio(), position, old)
        for position, new in enumerate(wanted)
        for old in held
        if old in configured or (old.text == new.text and not old.removed)
    ]
    alike = [(at, old) for ratio, at, old in sorted(likenesses, key=lambda c: -c[0]) if ratio >= _REWORDED]
    pairs: list[Item | None] = [None] * len(wanted)
    for position, old in [*alike, *enumerate(configured[: len(wanted)])]:
        # What takes the place of a removed item, in other words, is a new item.
        is_gone = old.removed and old.configured_text != wanted[position].text
        if pairs[position] is None and old not in pairs and not is_gone:
            pairs[position] = old
    return pairs
