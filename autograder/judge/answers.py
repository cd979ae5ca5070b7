"""Finds a written answer wherever the student typed it.

No answer scores 0 with nobody looking, so any text that may be an answer goes to the marker.
"""

import io
import re
import tokenize
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import takewhile

import numpy as np

from autograder.course.config import ANSWER_PLACEHOLDER, Task
from autograder.judge.answer_notes import image_notes, length_note, number_notes
from autograder.judge.quoted_numbers import numbers_in
from autograder.model.cells import Cell
from autograder.model.pasted_images import IMAGE
from autograder.model.python_source import statements_in
from autograder.model.results import Answer

PROMPT_WORDS = 4
"""A shorter line of the handout may begin a student's sentence by chance."""
STRAY_WORDS = 12
"""Shorter text under another task's heading is a remark on that task."""

_PLACEHOLDER = re.compile(
    r"[_*]{0,3}" + r"\W{1,9}".join(re.findall(r"[A-Za-z]+", ANSWER_PLACEHOLDER)) + r"\.?[_*]{0,3}",
    re.IGNORECASE,
)
_LABEL = re.compile(r"[\W_]*+(?:(?:your|my) )?(?:answer|response)?[\W_]*+", re.IGNORECASE)
_SCAFFOLD = re.compile(r"(?:[^#]*[=:] ?|return )?\.\.\.,?(?:\s+# TODO)?|pass|grader\.\w+\(.*\)")


class _GivenText:
    """Tells the student's lines from the instructor's."""

    def __init__(self, sources: Collection[str], task: Task) -> None:
        self.lines = {_single_spaced(line) for source in sources for line in source.splitlines()}
        self.paragraphs = {_single_spaced(part) for source in sources for part in _paragraphs(source)}
        prompts = (line for line in self.lines if len(line.split()) >= PROMPT_WORDS)
        self.prompts = sorted(prompts, key=lambda line: (-len(line), line))
        title = re.escape(task.title)
        self.heading = re.compile(
            rf"[\W_]*Task {task.id}[\W_]*+(?:{title})?[\W_]*+(?:[\d.]+ points?|optional)?[\W_]*+",
            re.IGNORECASE,
        )

    def owns(self, line: str) -> bool:
        line = _single_spaced(line)
        return line in self.lines or bool(_LABEL.fullmatch(line) or self.heading.fullmatch(line))

    def student_text(self, cell: Cell) -> str:
        """What the student typed in a Markdown cell."""
        text = _PLACEHOLDER.sub("", cell.source).strip()
        kept = [
            "\n".join(self._without_prompt(line) for line in part.splitlines() if not self.owns(line))
            for part in _paragraphs(text)
            if _single_spaced(part) not in self.paragraphs
        ]
        if cell.answer and any(kept):
            return text
        return _join(kept)

    def student_code(self, cell: Cell) -> dict[int, str]:
        """The lines that the student wrote in a code cell, by number."""
        lines = enumerate((_PLACEHOLDER.sub("", line) for line in cell.source.split("\n")), 1)
        return {n: line for n, line in lines if not self.owns(line) and not _SCAFFOLD.fullmatch(line.strip())}

    def _without_prompt(self, line: str) -> str:
        prompt = next((prompt for prompt in self.prompts if line.startswith(prompt)), "")
        return line.removeprefix(prompt).strip() if prompt else line


def find_answer(
    task: Task,
    cells: Sequence[Cell],
    handout: Collection[str],
    numbers: Sequence[float],
    written: Collection[str] = (),
) -> Answer | None:
    """The answer to `task` with notes for its marker, or None if the student certainly gave none.

    `cells` is the whole notebook, `handout` the sources of the cells that the instructor wrote, `numbers`
    the student's results, and `written` the ids of the assignment's written tasks.
    """
    own = [cell for cell in cells if cell.task == task.id]
    code = [cell for cell in own if cell.kind == "code"]
    if not handout and any(map(_is_answer_place, own)):
        handout = [cell.source for cell in takewhile(lambda cell: not _is_answer_place(cell), own)]
    given = _GivenText(handout, task)
    notes = []
    text = _join([given.student_text(cell) for cell in own if cell.kind == "markdown"])
    in_code = _join([_prose_in_code(cell, given) for cell in code])
    from_outputs = bool(task.written and task.written.saved_output)
    if len(in_code) > len(text) and not (text and from_outputs):
        text = _join([text, in_code])
        notes.append("Text from the task's code cells is included.")
    if not text and (text := _join(_stray_text(task, cells, given, written))):
        notes.append("Nothing is written under this task's heading. This text stands elsewhere.")
    if not text:
        if from_outputs and any(given.student_code(cell) or _has_own_outputs(cell) for cell in code):
            return Answer(
                text="", notes=["There is no text, but the task has changed code or saved outputs."]
            )
        return None
    if task.written and task.written.sentences:
        notes.append(length_note(text, task.written.sentences))
    notes += image_notes(text)
    printed = [
        n
        for cell in cells
        for output in cell.outputs + cell.saved_outputs
        if output.kind not in ("png", "svg")
        for n in numbers_in(output.data)
    ]
    settings = [cell.source for cell in cells if cell.kind == "code" and cell.task != task.id]
    stated = {number for source in [*handout, *settings] for number in numbers_in(IMAGE.sub(" ", source))}
    results = np.array([*numbers, *printed], dtype=float)
    return Answer(text=text, notes=notes + number_notes(text, results[np.isfinite(results)], stated))


def _prose_in_code(cell: Cell, given: _GivenText) -> str:
    """The student's comments and strings, or all of their lines if the cell is not Python."""
    lines = given.student_code(cell)
    if statements_in(cell.source) is None:
        return "\n".join(line for line in lines.values() if not line.startswith(("%", "!")))
    found = []
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(cell.source).readline):
            kind = tokenize.tok_name[token.type]
            is_own = any(number in lines for number in range(token.start[0], token.end[0] + 1))
            if is_own and kind in ("COMMENT", "STRING", "FSTRING_MIDDLE"):
                words = re.sub(r"""^(?:#+|[A-Za-z]{0,2}["']+)""", "", token.string).rstrip("\"'")
                found.append(_PLACEHOLDER.sub("", words).strip())
    return "\n".join(words for words in found if not given.owns(words))


def _stray_text(task: Task, cells: Sequence[Cell], given: _GivenText, written: Collection[str]) -> list[str]:
    """Text that names the task, ends the notebook, or may be the answer after its place was deleted."""
    names_task = re.compile(rf"^[#*_> ]*(?:task|question|answer(?: to)?|q) ?{task.id}\b", re.I | re.MULTILINE)
    has_place = any(cell.task == task.id and _is_answer_place(cell) for cell in cells)
    last_code = max((i for i, cell in enumerate(cells) if cell.kind == "code" and cell.source), default=-1)
    found = []
    for position, cell in enumerate(cells):
        if cell.kind == "markdown" and cell.task != task.id:
            text = given.student_text(cell)
            is_long = len(text.split()) >= STRAY_WORDS or IMAGE.search(text)
            unclaimed = is_long and not cell.answer and cell.task not in written
            if names_task.search(text) or (unclaimed and (position > last_code or not has_place)):
                found.append(text)
    return found


def _is_answer_place(cell: Cell) -> bool:
    return cell.answer or bool(_PLACEHOLDER.search(cell.source))


def _has_own_outputs(cell: Cell) -> bool:
    """Whether the saved outputs hold more than the grader's own run gave, such as a notice of skipping."""
    saved, fresh = (
        "".join(o.data for o in outputs).split() for outputs in (cell.saved_outputs, cell.outputs)
    )
    return bool(saved) and saved != fresh and not _SCAFFOLD.fullmatch(cell.source.strip())


def _join(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\r?\n[ \t]*\r?\n", text)


def _single_spaced(text: str) -> str:
    return " ".join(text.split())
