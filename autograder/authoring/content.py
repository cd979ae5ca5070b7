"""What a notebook says, less what a student adds only to set things up."""

import re
from collections.abc import Iterable

from nbformat import NotebookNode

from autograder.model.digests import digest
from autograder.model.pasted_images import without_images

_NO_WORK = re.compile(
    r"\s*([!#]|%(?!%|time|run)|import [\w., ]+$|from [\w.]+ import [\w, ]+$|grader\.check\()"
    r"|\s*([\w, ]+=\s*)?\.\.\.,?\s*(#.*)?$"
)
"""Comments, the lines that only set things up, and blanks that are still to be filled in."""


def statements(sources: Iterable[str]) -> list[str]:
    lines = (line for source in sources for line in source.splitlines())
    return ["".join(line.split()) for line in lines if line.strip() and not _NO_WORK.match(line)]


def prose(source: str) -> str:
    return "".join(without_images(source).split())


def content_digest(notebook: NotebookNode) -> str:
    """A released notebook carries its own, and so can be known as untouched after any later release."""
    code = statements(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return digest(code, "".join(prose(cell.source) for cell in notebook.cells if cell.cell_type != "code"))
