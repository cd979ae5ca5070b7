"""Tells work from an untouched handout, which may be of an earlier release with other prose."""

import re

from nbformat import NotebookNode

from autograder.course.config import Assignment
from autograder.course.tasks import Part, split_into_parts
from autograder.model.pasted_images import without_images

_NO_WORK = re.compile(
    r"\s*([!#]|%(?!%|time|run)|import [\w., ]+$|from [\w.]+ import [\w, ]+$|grader\.check\()"
)
"""Comments, and the lines that only set things up."""


def has_work(notebook: NotebookNode, handout: NotebookNode, assignment: Assignment) -> bool:
    """Whether it holds code, or an answer to a written task, that the handout does not."""
    own, given = split_into_parts(notebook, assignment), split_into_parts(handout, assignment)
    if _statements(own) - _statements(given):
        return True
    return any(
        _is_answered([p for p in own if p.task == task.id], [p for p in given if p.task == task.id])
        or (task.written.saved_output and any(cell.get("outputs") for cell in notebook.cells))
        for task in assignment.tasks
        if task.written
    )


def _statements(parts: list[Part]) -> set[str]:
    lines = (line for part in parts if part.kind == "code" for line in part.source.splitlines())
    return {"".join(line.split()) for line in lines if not _NO_WORK.match(line)} - {""}


def _is_answered(own: list[Part], given: list[Part]) -> bool:
    """Other words are no answer only where they stand in place of the question's."""
    texts, released = set(map(_text, own)) - {""}, set(map(_text, given)) - {""}
    new, gone = [part for part in own if _text(part) in texts - released], released - texts
    if not new:
        return False
    placeholders = {_text(part) for part in given if part.answer}
    if not placeholders or placeholders & gone or len(new) > len(gone):
        return True
    return any(part.answer or part.kind == "code" or any(old in _text(part) for old in gone) for part in new)


def _text(part: Part) -> str:
    return "".join(without_images(part.source).split())
