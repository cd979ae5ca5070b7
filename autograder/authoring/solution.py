"""The notebooks that are made from a solution."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from nbformat import NotebookNode, v4

from autograder.authoring.content import content_digest
from autograder.authoring.otter_tests import checked_tasks
from autograder.authoring.parts import SolutionCell, read_solution
from autograder.authoring.setup_code import setup_cells
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.model.pasted_images import with_attachments


def solution_notebook(course: Course, assignment: Assignment) -> NotebookNode:
    """The solution as it runs, with its markers removed."""
    parts = read_solution(course, assignment)
    return _notebook(assignment, [_cell(part, part.solution) for part in parts if part.solution])


def solution_code(course: Course, assignment: Assignment) -> NotebookNode:
    """The solution with its released modules as further cells, to tell what it imports."""
    notebook = solution_notebook(course, assignment)
    modules = [path for name, path in course.listed_files(assignment).items() if name.endswith(".py")]
    notebook.cells += [v4.new_code_cell(path.read_text("utf-8", errors="replace")) for path in modules]
    return notebook


def student_notebook(course: Course, assignment: Assignment) -> NotebookNode:
    """The notebook that is released."""
    notebook = worked_notebook(course, assignment, done=())
    notebook.metadata["autograder"]["released"] = content_digest(notebook)
    return notebook


def handout_sources(course: Course, assignment: Assignment) -> list[str]:
    """The released cells' text. One with an attached image comes twice: as saved, and as it is read."""
    cells = student_notebook(course, assignment).cells
    as_read = [with_attachments(cell, cell.source) for cell in cells if "attachments" in cell]
    return [cell.source for cell in cells] + as_read


def worked_notebook(course: Course, assignment: Assignment, done: Collection[str]) -> NotebookNode:
    """The released notebook, with the solution's work filled in for the tasks in `done`."""
    parts = read_solution(course, assignment)
    checked = checked_tasks(course.public_checks(assignment))
    uses_otter = checked or any(
        re.search(r"\bgrader\.(run_plugin|add_plugin)", part.student) for part in parts
    )
    downloads = {name: file for name in assignment.data if (file := course.config.data[name]).url}
    setup = setup_cells(assignment, downloads, bool(uses_otter))

    cells: list[NotebookNode] = []
    for task, own in groupby(parts, key=lambda part: part.task):
        section = list(_released_cells(own, solved=task is not None and task in done))
        if task in checked:
            last_code = max((n for n, cell in enumerate(section) if cell.cell_type == "code"), default=0)
            check = SolutionCell("code", task, "", f'grader.check("{task}")')
            section.insert(last_code + 1, _cell(check, check.student))
        cells += section
    start = next(
        n for n, cell in enumerate(cells) if cell.cell_type == "code" or "autograder" in cell.metadata
    )
    cells[start:start] = [v4.new_code_cell(source) for source in setup]
    return _notebook(assignment, cells)


def _released_cells(parts: Iterable[SolutionCell], solved: bool) -> Iterator[NotebookNode]:
    for part in parts:
        source = part.solution if solved else part.student
        if part.kind == "code" and part.task and not re.match(rf"%%|#\s*Task\s+{part.task}\b", source):
            # The comment keeps the cell with its task when an editor drops metadata or cells are merged.
            source = source and f"# Task {part.task}\n{source}"
        if source:
            yield _cell(part, source)


def _cell(part: SolutionCell, source: str) -> NotebookNode:
    cell: NotebookNode = getattr(v4, f"new_{part.kind}_cell")(source)
    if part.task:
        cell.metadata["autograder"] = {"task": part.task, **({"answer": True} if part.answer else {})}
    if part.attachments:
        cell["attachments"] = part.attachments
    return cell


def _notebook(assignment: Assignment, cells: list[NotebookNode]) -> NotebookNode:
    for position, cell in enumerate(cells, 1):
        cell["id"] = f"cell-{position}"
    metadata = {
        "autograder": {"assignment": assignment.id},
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata=metadata)
    return notebook
