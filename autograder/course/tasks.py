"""Which task each cell belongs to: by metadata, else by a `# Task N` comment, else by the heading above."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from nbformat import NotebookNode

from autograder.course.config import Assignment

_LABEL = r"task(?:[ \t]*+#?(?=\d)|[ \t]++)(?P<id>[a-z0-9]+)\b(?P<rest>.*)"
_HEADING = re.compile(rf"^ {{0,3}}(?P<level>#{{1,6}})[^\w\n]*+_*{_LABEL}", re.I | re.M)
_COMMENT = re.compile(rf"^[ \t]*#[^\w\n]*+{_LABEL}", re.I | re.M)
_OPENING_LINES = re.compile(r"(?:[ \t]*+(?:[#%!].*)?(?:\n|\Z))*+")
_FENCE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.M | re.S)
_COMMENT_OR_STRING = re.compile(
    r"""\#[^\n]*|("{3}|'{3})(?:\\.|[^\\])*?(?:\1|\Z)|(["'])(?:\\.|[^\\\n])*?(?:\2|$)""", re.S | re.M
)
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|capture\b)")
_CONTINUES_A_BLOCK = re.compile(r"[ \t)\]}]|(?:else|elif|except|finally)\b")


@dataclass(frozen=True)
class Part:
    """A cell, or one task's share of a cell that holds several."""

    kind: Literal["code", "markdown"]
    source: str
    task: str | None
    number: int | None = None
    """The cell's count among the code cells, from 1."""
    answer: bool = False
    saved_outputs: Sequence[Any] = ()


@dataclass
class _Tasks:
    """The assignment's tasks. With no assignment, the ones that the notebook names, as they appear."""

    titles: dict[str, str]
    closed: bool
    headed: set[str | None] = field(default_factory=set)
    """Those that have a heading somewhere in the notebook."""
    claimed: set[str | None] = field(default_factory=set)
    """Those that some code cell names as its own."""

    def named(self, name: object) -> str | None:
        text = str(name).lower()
        number = re.sub(r"^0*(\d+)[a-z]?$", r"\1", text)  # "Task 3b" is a part of task 3.
        known = {task.lower(): task for task in self.titles}
        if task := known.get(text) or known.get(number):
            return task
        if self.closed or not re.fullmatch(r"\d\d?|[a-z]", number):
            return None
        self.titles[number.upper()] = ""
        return number.upper()

    def position(self, task: str | None) -> int:
        return -1 if task is None else list(self.titles).index(task)


def split_into_parts(notebook: NotebookNode, assignment: Assignment | None) -> list[Part]:
    """Every cell in order with its task. Raw cells count as Markdown, since answers get typed into them."""
    titles = {task.id: task.title for task in assignment.tasks} if assignment else {}
    tasks = _Tasks(titles, closed=assignment is not None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            tasks.claimed.add(_declared(cell, tasks) or _opening_comment(cell.source, tasks, None))
        else:
            tasks.headed.update(task for task, _ in _headings(cell.source, tasks))

    parts: list[Part] = []
    current: str | None = None
    seen: set[str | None] = set()
    number = 0
    for cell in notebook.cells:
        if cell.cell_type == "code":
            number += 1
            parts += _code_parts(cell, number, tasks, current)
            # Where a heading was deleted, the first cell that names the task stands in for it.
            last = parts[-1].task
            if last not in tasks.headed and tasks.position(last) > tasks.position(current):
                current = last
        else:
            markdown, current = _markdown_parts(cell, tasks, current, seen)
            parts += markdown
    return parts


def _settings(cell: NotebookNode) -> dict[str, Any]:
    settings = cell.get("metadata", {}).get("autograder")
    return settings if isinstance(settings, dict) else {}


def _declared(cell: NotebookNode, tasks: _Tasks) -> str | None:
    return tasks.named(_settings(cell).get("task"))


def _opening_length(source: str) -> int:
    opening = _OPENING_LINES.match(source)
    return opening.end() if opening else 0


def _opening_comment(source: str, tasks: _Tasks, current: str | None) -> str | None:
    for comment in _COMMENT.finditer(source, 0, _opening_length(source)):
        task = tasks.named(comment["id"])
        # "# Task 3 chose this model" under a later heading is a remark, not a label.
        is_remark = re.match(r"\s+[a-z]|['’]s", comment["rest"]) and current not in (None, task)
        if task and not (
            is_remark and (task in tasks.headed or tasks.position(task) < tasks.position(current))
        ):
            return task
    return None


def _code_parts(cell: NotebookNode, number: int, tasks: _Tasks, current: str | None) -> list[Part]:
    declared = _declared(cell, tasks)
    labels = list(_inner_labels(cell.source, tasks))
    # A merged cell keeps the metadata of one of its halves, which may be the lower.
    if any(task == declared for _, task in labels):
        declared = None
    starts = [(0, declared or _opening_comment(cell.source, tasks, current) or current)]
    for offset, task in labels:
        if tasks.position(task) > tasks.position(starts[-1][1]):
            starts.append((offset, task))
    return [
        Part("code", source, owner, number, saved_outputs=cell.get("outputs", ()))
        for source, owner in _cut(cell.source, starts)
    ]


def _inner_labels(source: str, tasks: _Tasks) -> Iterator[tuple[int, str]]:
    """The `# Task N` comments after the opening lines at which the code can be cut in two."""
    if _OTHER_LANGUAGE.match(source):
        return
    code_from = _opening_length(source)
    for token in _COMMENT_OR_STRING.finditer(source, code_from):
        comment = _COMMENT.match(source, token.start())
        if not comment or not (task := tasks.named(comment["id"])):
            continue
        words = re.findall(r"\w+", comment["rest"].lower())
        is_label = words in ([], re.findall(r"\w+", tasks.titles[task].lower())) or task not in tasks.claimed
        if is_label and token.start() >= code_from:
            following = _OPENING_LINES.match(source, token.start())
            code_from = following.end() if following else token.end()
            if not _CONTINUES_A_BLOCK.match(source, code_from):
                yield token.start(), task


def _headings(source: str, tasks: _Tasks) -> Iterator[tuple[str, re.Match[str]]]:
    prose = _FENCE.sub(lambda fence: " " * len(fence[0]), source)
    for heading in _HEADING.finditer(prose):
        if task := tasks.named(heading["id"]):
            yield task, heading


def _markdown_parts(
    cell: NotebookNode, tasks: _Tasks, current: str | None, seen: set[str | None]
) -> tuple[list[Part], str | None]:
    """The cell's parts, and the task whose heading is the nearest after it."""
    declared, answer = _declared(cell, tasks), _settings(cell).get("answer") is True
    starts = [(0, declared or current)]
    blank = len(cell.source) - len(cell.source.lstrip())
    for task, heading in _headings(cell.source, tasks):
        opens_cell = heading.start() <= blank
        # A student's own subheading may refer to another task, as in "### Task 3 results".
        like_handout = len(heading["level"]) == 2 and (task not in seen or (opens_cell and not answer))
        if not like_handout and (answer or tasks.position(task) < tasks.position(current)):
            continue
        seen.add(current := task)
        if opens_cell:
            starts = [(0, task)]
        elif task != starts[-1][1]:
            starts.append((heading.start(), task))
    answered = declared or starts[0][1]
    pieces = _cut(cell.source, starts)
    return [
        Part("markdown", text, task, answer=answer and task == answered) for text, task in pieces
    ], current


def _cut(source: str, starts: list[tuple[int, str | None]]) -> list[tuple[str, str | None]]:
    ends = [offset for offset, _ in starts[1:]] + [len(source)]
    return [(source[offset:end], task) for (offset, task), end in zip(starts, ends, strict=True)]
