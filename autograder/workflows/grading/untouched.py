"""Tells work from an untouched handout, which may be of an earlier release."""

from nbformat import NotebookNode

from autograder.authoring.content import content_digest, prose, statements
from autograder.course.config import Assignment
from autograder.course.tasks import Part, split_into_parts


def has_work(notebook: NotebookNode, handout: NotebookNode, assignment: Assignment) -> bool:
    """Whether it holds code, or an answer to a written task, that the handout does not."""
    if notebook.metadata.get("autograder", {}).get("released") == content_digest(notebook):
        handout = notebook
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
    return set(statements(part.source for part in parts if part.kind == "code"))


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
    return prose(part.source)
