"""Otter's manual questions, which its zip does not hold, from the master or the released notebook."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode, writes

from autograder.course.config import ANSWER_PLACEHOLDER, Question, Task
from autograder.integrations.external.handout import HandoutCell, Text, fenced
from autograder.integrations.external.source import manual_task, task_id
from autograder.integrations.otter.master import Master, is_master, question_of, read_cells, read_master
from autograder.model.errors import CourseError
from autograder.model.notebook import read_notebook

ANSWER_TAG = "otter_answer_cell"
SOLUTION_TAG = "otter_assign_solution_cell"
CHECK_CALL = re.compile(r"""^[^#\n]*\.check\(\s*["']([^"'\n]+)["']""", re.M)
BOUNDARY = re.compile(r"<!--\s*(BEGIN|END) QUESTION\s*-->\s*")
_POINTS = re.compile(r"^_Points:_ (\d+(?:\.\d+)?)\s*$", re.M)


@dataclass
class ManualQuestions:
    tasks: list[Task] = field(default_factory=list)
    cells: list[HandoutCell] = field(default_factory=list)
    """The whole released notebook."""


def read_manual_questions(path: Path, configured: Mapping[str, Question]) -> ManualQuestions:
    released = read_cells(path)
    points: dict[str, float | None]
    guides: dict[str, str] = {}
    if is_master(released):
        master = read_master(path)
        released = read_notebook(writes(master.released).encode())
        points = {task_id(q.name): q.points for q in master.questions if q.manual and not q.cases}
        owners = _of_master(released)
        guides = {task_id(name): guide for name, guide in model_answers(master).items()}
    else:
        owners, points = _of_released(released, path)
    found = ManualQuestions()
    for cell, owner in zip(released.cells, owners, strict=True):
        task, kind = owner if owner in points else None, cell.cell_type
        is_place = kind == "code" or ANSWER_TAG in cell.metadata.get("tags", ()) or _is_placeholder(cell)
        found.cells.append(
            HandoutCell(
                "code" if kind == "code" else "markdown",
                Text(cell.source),
                "answer" if task and is_place else "given",
                task,
            )
        )
    for name, worth in points.items():
        own = configured.get(name, Question())
        if worth is None and own.points is None and not own.rubric:
            raise CourseError(
                f"{path} does not say what the manual question `{name}` is worth. Give its points in the "
                f"master notebook, or in the config as `questions: {{{name}: {{points: 2}}}}`."
            )
        prompt = next((cell.released.text for cell in found.cells if cell.task == name), "")
        found.tasks.append(manual_task(name, title_of(prompt), worth or 0, guides.get(name, "")))
    return found


def model_answers(master: Master) -> dict[str, str]:
    """For the marker, by question."""
    guides: dict[str, str] = {}
    for cell in (cell for cell in master.solved.cells if SOLUTION_TAG in cell.metadata.get("tags", ())):
        model = fenced(cell.source) if cell.cell_type == "code" else cell.source
        name = question_of(cell) or ""
        guides[name] = f"{guides.get(name, '**Model answer**')}\n\n{model}"
    return guides


def title_of(prompt: str) -> str:
    """The start of a question's text."""
    words = re.sub(r"[#*_`$]", "", BOUNDARY.sub("", prompt).strip().partition("\n")[0]).split()
    return " ".join(words[:8]) + "…" * (len(words) > 8)


def _is_placeholder(cell: NotebookNode) -> bool:
    return bool(cell.source.strip() == ANSWER_PLACEHOLDER)


def _of_master(released: NotebookNode) -> list[str | None]:
    """The cell that Otter adds for a written answer belongs to the question above it."""
    owners: list[str | None] = []
    for cell in released.cells:
        name = question_of(cell)
        owners.append(
            owners[-1] if name is None and owners and _is_placeholder(cell) else task_id(name or "")
        )
    return owners


def _of_released(released: NotebookNode, path: Path) -> tuple[list[str | None], dict[str, float | None]]:
    """It keeps no names, and points only under `show_question_points`. An exported question has tests."""
    regions: list[list[int]] = []
    is_open = False
    for position, cell in enumerate(released.cells):
        for edge in BOUNDARY.findall(cell.source) if cell.cell_type == "markdown" else ():
            # Where one question ends and the next begins in one cell, Otter writes the end first.
            if is_open := edge == "BEGIN":
                regions.append([])
        if is_open:
            regions[-1].append(position)
    owners: list[str | None] = [None] * len(released.cells)
    points: dict[str, float | None] = {}
    for region in regions:
        cells = [released.cells[position] for position in region]
        if not any(CHECK_CALL.search(c.source) or c.metadata.get("otter", {}).get("tests") for c in cells):
            stated = _POINTS.findall("\n".join(cell.source for cell in cells))
            points[name := f"manual{len(points) + 1}"] = float(stated[-1]) if stated else None
            for position in region:
                owners[position] = name
    if not regions:
        raise CourseError(f"{path} has no manual question of Otter's. Name the master notebook, or none.")
    return owners, points
