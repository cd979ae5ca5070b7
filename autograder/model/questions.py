"""What the sandbox is asked when a task ends. Questions hold no answers."""

import hashlib
from functools import cached_property

from pydantic import BaseModel, Field, JsonValue

from autograder.model.record import Record

MAX_ASK_BYTES = 30 << 20
"""Of one task's asks as JSON, which travel in one frame."""
FILE_KEY = "file:"
"""How the key of an ask for a file begins."""


class Ask(BaseModel):
    """An expression over the notebook's names and some inputs of the instructor's."""

    expression: str = ""
    definition: str = ""
    """Source that defines the function `__ask__`, for the expression to call."""
    inputs: dict[str, JsonValue] = {}
    file: str = ""
    """In place of an expression: a file that the notebook wrote, whose bytes are the answer."""
    columns: dict[str, list[str]] = Field(default={}, exclude=True)
    """Those of each input that is a DataFrame."""

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]
        return (FILE_KEY if self.file else "ask:") + digest

    @property
    def brings_rows(self) -> bool:
        """Whether any input is more than a single number or text."""
        return any(isinstance(value, list | dict) for value in self.inputs.values())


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
