"""Writes cells with native markers, and rewords what would be taken for a marker or a task's label."""

import re
from collections.abc import Iterable

from autograder.authoring.markers import Line, apply_markers, read_marker
from autograder.authoring.parts import BEGIN_ANSWER, END_ANSWER, is_stray_marker, parses
from autograder.integrations.importing.conversion import NativeCell
from autograder.model.errors import CourseError

NO_MODEL_ANSWER = "The source of this assignment had no model answer."
_TASK_LABEL = re.compile(r"^([ \t]*#[\W_]*)task(?=[ \t]*#?\d|[ \t]+(?:[a-z]|\w*\d\w*)\b)", re.I | re.M)


def code_cell(lines: Iterable[str], released: str) -> NativeCell:
    """`lines` have native markers. `released` is used if they do not leave students valid Python."""
    source = "\n".join(lines)
    versions = apply_markers([Line(text, "") for text in source.split("\n")])
    if versions.hidden and parses("\n".join(versions.solution)) and not parses("\n".join(versions.student)):
        prompt = ['""" # BEGIN PROMPT', *map(plain_code, released.split("\n")), '""" # END PROMPT']
        source = "\n".join(["# BEGIN SOLUTION NO PROMPT", *versions.solution, "# END SOLUTION", *prompt])
    return NativeCell("code", source, is_work=bool(versions.hidden))


def plain_code(text: str) -> str:
    """A line that must not act as a marker."""
    text = _TASK_LABEL.sub(r"\1Part", text)
    try:
        if read_marker(Line(text, ""))[1] is None:
            return text
    except CourseError:
        pass
    return re.sub(r"#+ *([^#]*)", lambda comment: f"# note: {comment[1].lower()}", text)


def text_cell(text: str) -> NativeCell:
    return NativeCell("markdown", _plain_text(text))


def answer_cell(model: str) -> NativeCell:
    model = _plain_text(model).strip() or NO_MODEL_ANSWER
    return NativeCell("markdown", f"{BEGIN_ANSWER}\n{model}\n{END_ANSWER}", is_work=True)


def _plain_text(text: str) -> str:
    lines = _TASK_LABEL.sub(r"\1Part", text).split("\n")
    return "\n".join(_reworded(line) if is_stray_marker(line) else line for line in lines)


def _reworded(line: str) -> str:
    if line.lstrip().startswith("**"):
        line = line.replace("**", "__", 2)
    line = re.sub(r"<!-+", "<!-- a note:", re.sub(r"<!--.*?-->", "", line))
    return f"Note: {line.strip('# ').lower()}" if is_stray_marker(line) else line
