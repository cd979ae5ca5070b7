"""The notebook's cells, with what became of each."""

from typing import Literal

from autograder.model.record import Record


class Output(Record):
    """One output. All of it is the student's text."""

    kind: Literal["text", "html", "markdown", "latex", "svg", "png"]
    data: str
    """Base64 for `png`."""


class CellError(Record):
    name: str
    message: str
    traceback: str = ""
    """Plain text, without colour codes or the grader's frames."""
    hint: str = ""
    """The likely cause in a student's words, such as an absolute path or a missing package."""


class Cell(Record):
    """A cell, or a file that the student handed in with the notebook. The files follow the cells."""

    kind: Literal["code", "markdown", "file"]
    number: int | None = None
    """Its count among the code cells, from 1. The parts of a cell that holds several tasks share it."""
    task: str | None = None
    source: str
    answer: bool = False
    """Whether the released notebook marked it as the place for a written answer."""
    status: Literal["ok", "error", "timeout", "died", "not_run"] = "not_run"
    error: CellError | None = None
    outputs: list[Output] = []
    saved_outputs: list[Output] = []
    """Outputs as handed in, kept only for a task that a person marks from them."""
    seconds: float = 0
    path: str = ""
    """A file's, from the notebook's folder."""
    missing: bool = False
    """The file was to be handed in and was not, so this is the released one."""
    worked: bool = False
    """The file was to be handed in, and differs from the released one."""
