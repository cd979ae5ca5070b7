"""A solution as a list of parts: cells that know their task, and both of their versions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.authoring.marked_files import files_to_hand_in
from autograder.authoring.markers import MARKERS, Line, apply_markers, refuse_nbgrader
from autograder.authoring.source import SourceCell, read_source, solution_path
from autograder.course.config import ANSWER_PLACEHOLDER, Assignment
from autograder.course.loader import Course
from autograder.course.yaml_file import choices
from autograder.model.errors import CourseError
from autograder.model.python_source import statements_in

_HEADING = re.compile(r"(?P<level>#{1,6})[\s*_]*Task\s+(?P<id>[a-z0-9]+)\b", re.I)
_CELL_MARKER = re.compile(r"\s*#\s*((BEGIN|END) (QUESTION|TESTS)|ASSIGNMENT CONFIG)\s*$", re.I)
BEGIN_ANSWER, END_ANSWER = "<!-- BEGIN SOLUTION -->", "<!-- END SOLUTION -->"
_LIKE_ANSWER_MARKER = re.compile(
    r"<!-+\W*(\w+\W+)?sol\w*\W*>|<!-+\s*(begin|end)\b|^\W*(begin|end)\W*solution\W*$|^\*\*solution:?\*\*",
    re.I,
)
_DEFINED = re.compile(r"(?m)(?:(?<=def )|(?<=class )|^(?=\w+ =))\w+")


@dataclass(frozen=True)
class SolutionCell:
    kind: str
    task: str | None
    solution: str
    student: str
    answer: bool = False
    hidden: list[Line] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)


def read_solution(course: Course, assignment: Assignment) -> list[SolutionCell]:
    path = solution_path(course.solution_dir(assignment))
    parts: list[SolutionCell] = []
    headed: list[str] = []
    for cell in read_source(path):
        if cell.is_ignored:
            continue
        for line in cell.lines:
            if _CELL_MARKER.match(line.text):
                raise line.error(
                    "Otter's cell markers are not used here. Tasks are `## Task N` headings, which "
                    "`autograder import` makes from a master notebook."
                )
        if cell.kind == "code":
            parts.append(_code_part(cell, headed[-1] if headed else None))
        else:
            parts += _text_parts(cell, assignment, headed)
    for task in assignment.tasks:
        own = [part for part in parts if part.task == task.id]
        if task.id not in headed:
            raise CourseError(f"{path} has no heading `## Task {task.id}` in a Markdown cell.")
        if task.written and not task.written.saved_output and not any(part.answer for part in own):
            raise CourseError(
                f"{path}: task {task.id} is written, so it needs a model answer between the lines "
                f"`{BEGIN_ANSWER}` and `{END_ANSWER}` in a Markdown cell."
            )
        if (
            task.points
            and not any(part.hidden for part in own)
            and not _is_done_in_files(own, course, assignment)
        ):
            raise CourseError(
                f"{path}: task {task.id} has no solution markers, so its answer would be released. "
                "Put `# BEGIN SOLUTION` and `# END SOLUTION` around it. If the work is done in a "
                "released file with markers, name that file in the task."
            )
    return [part for part in parts if part.solution or part.student]


def _is_done_in_files(task: list[SolutionCell], course: Course, assignment: Assignment) -> bool:
    """Whether the task has no code to give away, or names a file to hand in or something that it defines."""
    words = set(re.findall(r"\w+", " ".join(part.student for part in task)))
    return any(
        not any(part.kind == "code" and part.student for part in task)
        or words & {*re.findall(r"\w+", Path(name).stem), *_DEFINED.findall(content.decode(errors="replace"))}
        for name, content in files_to_hand_in(course, assignment).items()
    )


def _join(lines: list[str]) -> str:
    return "\n".join(lines).lstrip("\n").rstrip()


def _code_part(cell: SourceCell, task: str | None) -> SolutionCell:
    versions = apply_markers(cell.lines)
    solution, student = _join(versions.solution), _join(versions.student)
    if versions.hidden and task is None:
        raise versions.hidden[0].error("this solution stands above the first `## Task` heading.")
    if versions.hidden and not versions.prompted and parses(solution) and not parses(student):
        raise versions.hidden[0].error(
            "without its solution lines this cell is not valid Python. A trailing `# SOLUTION` hides one "
            "line; put `# BEGIN SOLUTION` and `# END SOLUTION` around a longer statement."
        )
    return SolutionCell("code", task, solution, student, hidden=versions.hidden)


def without_magics(source: str) -> str:
    return re.sub(r"(?m)^(\s*)[%!][A-Za-z%].*", r"\1pass", source)


def parses(source: str) -> bool:
    return statements_in(without_magics(source)) is not None


def _text_parts(cell: SourceCell, assignment: Assignment, headed: list[str]) -> Iterator[SolutionCell]:
    """Splits a cell at its answers and task headings, and adds the headings' tasks to `headed`."""

    def part(lines: list[Line], answer: bool = False) -> SolutionCell:
        text = _join([line.text for line in lines])
        task = headed[-1] if headed else None
        if answer:
            return SolutionCell("markdown", task, text, ANSWER_PLACEHOLDER, answer=True, hidden=lines)
        return SolutionCell(cell.kind, task, text, text, attachments=cell.attachments_in(text))

    lines: list[Line] = []
    opened: Line | None = None
    fenced = False
    for line in cell.lines:
        text = " ".join(line.text.split())
        fenced ^= text.startswith(("```", "~~~"))
        if text in (BEGIN_ANSWER, END_ANSWER):
            if (text == BEGIN_ANSWER) == bool(opened):
                raise line.error(f"`{text}` is out of place. Each `{BEGIN_ANSWER}` needs one `{END_ANSWER}`.")
            yield part(lines, answer=bool(opened))
            lines, opened = [], None if opened else line
            continue
        _refuse_stray_marker(line, text)
        if not (fenced or opened) and (task := _opened_task(line, assignment, headed)):
            yield part(lines)
            lines = []
            headed.append(task)
        lines.append(line)
    if opened:
        raise opened.error(f"`{BEGIN_ANSWER}` has no `{END_ANSWER}` in its cell.")
    yield part(lines)


def is_stray_marker(text: str) -> bool:
    text = " ".join(text.split())
    return bool(_LIKE_ANSWER_MARKER.search(text)) or text.rpartition("#")[2].strip() in MARKERS


def _refuse_stray_marker(line: Line, text: str) -> None:
    refuse_nbgrader(line)
    if is_stray_marker(text):
        raise line.error(
            f"`{text}` is not a marker in a text cell. A model answer stands between the lines "
            f"`{BEGIN_ANSWER}` and `{END_ANSWER}`. If this is code, start a code cell above it. "
            "If it is nbgrader's, use `autograder import`."
        )


def _opened_task(line: Line, assignment: Assignment, headed: list[str]) -> str | None:
    heading = _HEADING.match(line.text.strip())
    if heading is None or heading["id"] in headed[-1:]:
        return None
    task = heading["id"]
    if [*headed, task] == assignment.task_ids[: len(headed) + 1]:
        return task
    if len(heading["level"]) > 2 or not (task in assignment.task_ids or task.isdigit() or len(task) == 1):
        return None  # Such as "### Task 1 revisited" or "## Task list".
    if task not in assignment.task_ids:
        raise line.error(f"the config has no task `{task}`. {choices(task, assignment.task_ids)}")
    raise line.error(f"task {task} is out of order. The config has {', '.join(assignment.task_ids)}.")
