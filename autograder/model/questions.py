"""What the sandbox is asked when a task ends. Questions hold no answers."""

import hashlib

from pydantic import JsonValue

from autograder.model.record import Record


class Ask(Record):
    """An expression over the notebook's names and some inputs of the instructor's."""

    expression: str
    inputs: dict[str, JsonValue] = {}
    arrays: dict[str, str] = {}
    """The dtype of each input that is passed as a NumPy array."""

    @property
    def key(self) -> str:
        return "ask:" + hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


class TaskQuestions(Record):
    names: list[str] = []
    asks: dict[str, Ask] = {}
    """By `Ask.key`."""


Questions = dict[str, TaskQuestions]


def answered(wanted: Questions, asked: Questions) -> bool:
    """Whether a run that was asked `asked` holds all that `wanted` needs."""
    return all(
        set(questions.names) <= set(had.names) and questions.asks.keys() <= had.asks.keys()
        for task, questions in wanted.items()
        for had in [asked.get(task, TaskQuestions())]
    )
