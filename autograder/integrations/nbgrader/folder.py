"""Reads `source/ID` as data: its notebooks, what each cell is for, and its other files."""

import math
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

import nbformat
from nbformat import NotebookNode

from autograder.course.loader import CONFIG_NAME
from autograder.integrations.external.handout import CellRole
from autograder.integrations.external.source import assignment_id, task_id
from autograder.integrations.nbgrader.config import NbgraderSettings, course_root, read_settings
from autograder.model.errors import CourseError
from autograder.model.notebook import Unreadable, read_notebook

MAX_FILES = 10_000
DATABASE = "gradebook.db"
_GRADED = ("test", "answer", "task")
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(.+?)[ \t#]*$", re.M)


@dataclass(frozen=True)
class RegionLine:
    text: str
    region: Literal["", "solution", "hidden", "scheme"] = ""
    opens: bool = False
    """Whether it is the delimiter that begins its region. The one that ends it is dropped."""

    @property
    def indent(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip())]


@dataclass(frozen=True)
class NbgraderCell:
    kind: Literal["code", "markdown"]
    role: CellRole
    name: str
    points: float
    lines: list[RegionLine]
    released: str
    heading: str
    """The nearest above it."""
    task: str | None = None
    """Its own, if it is graded."""

    @property
    def is_graded(self) -> bool:
        return self.role in _GRADED

    def text(self, *regions: str) -> str:
        return "\n".join(line.text for line in self.lines if line.region in regions and not line.opens)


@dataclass(frozen=True)
class SourceNotebook:
    file: str
    cells: list[NbgraderCell]
    own: range
    """The cells that are not from the course's header or footer."""


@dataclass(frozen=True)
class SourceFolder:
    path: Path
    root: Path
    settings: NbgraderSettings
    notebooks: list[SourceNotebook]
    files: dict[str, Path]

    @property
    def id(self) -> str:
        return assignment_id(self.path.name) or "nbgrader"


def is_source_folder(path: Path) -> bool:
    """Whether a path names nbgrader's `source/ID`, and not a course."""
    return path.is_dir() and not (path / CONFIG_NAME).exists() and any(path.glob("*.ipynb"))


def read_folder(path: Path, only: str | None = None) -> SourceFolder:
    """`only` names the one notebook to read."""
    if not is_source_folder(path := path.resolve()):
        raise CourseError(f"{path} is not an nbgrader source folder, which holds one assignment's notebooks.")
    settings = read_settings(root := course_root(path))
    header, footer = (
        _read_cells(root / name, settings, {}) if name else [] for name in (settings.header, settings.footer)
    )
    notebooks = []
    for file in sorted(path.glob("*.ipynb")):
        if (
            not file.name.startswith(".")
            and not _is_ignored(file.name, settings)
            and only in (None, file.name)
        ):
            own = _read_cells(file, settings, _generated_tests(root, file))
            cells = [*header, *own, *footer]
            if twice := [n for n, count in Counter(c.name for c in cells if c.name).items() if count > 1]:
                raise CourseError(f"{file}: two cells have the id `{twice[0]}`. Give each its own.")
            notebooks.append(SourceNotebook(file.name, cells, range(len(header), len(header) + len(own))))
    if not any(cell.is_graded for notebook in notebooks for cell in notebook.cells):
        raise CourseError(
            f"No notebook in {path} has a graded cell of nbgrader's. "
            "Give the assignment's source folder first, and the submissions second."
        )
    return SourceFolder(path, root, settings, _with_tasks(notebooks), dict(_other_files(path, settings)))


def _is_ignored(name: str, settings: NbgraderSettings) -> bool:
    return any(fnmatch(name, pattern) for pattern in (*settings.ignore, ".ipynb_checkpoints"))


def _other_files(folder: Path, settings: NbgraderSettings) -> Iterator[tuple[str, Path]]:
    """No notebook is among them, as it would bring the solutions into the sandbox."""
    count = 0
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not _is_ignored(name, settings))
        if (count := count + 1 + len(names)) > MAX_FILES:
            raise CourseError(f"{folder} holds more than {MAX_FILES:,} files, the limit.")
        for path in (Path(parent, name) for name in sorted(names) if not _is_ignored(name, settings)):
            if path.is_file() and path.suffix.lower() != ".ipynb":
                yield path.relative_to(folder).as_posix(), path


def _with_tasks(notebooks: list[SourceNotebook]) -> list[SourceNotebook]:
    """A task has its cell's id, after the notebook's name if two notebooks use that id."""
    uses = Counter(task_id(c.name).lower() for notebook in notebooks for c in notebook.cells if c.is_graded)
    taken: set[str] = set()
    for notebook in notebooks:
        for position, cell in enumerate(notebook.cells):
            if cell.is_graded:
                task = task_id(cell.name)
                if uses[task.lower()] > 1 or not task:
                    task = task_id(f"{notebook.file.removesuffix('.ipynb')}.{cell.name}")
                if task.lower() in taken or not task:
                    task = f"{task or 'cell'}.{len(taken) + 1}"
                taken.add(task.lower())
                notebook.cells[position] = replace(cell, task=task)
    return notebooks


def _read_cells(path: Path, settings: NbgraderSettings, generated: dict[str, str]) -> list[NbgraderCell]:
    try:
        notebook = read_notebook(data := path.read_bytes())
        kernel = (
            nbformat.reader.parse_json(data.decode("utf-8-sig")).get("metadata", {}).get("kernelspec", {})
        )
    except (Unreadable, OSError, ValueError) as error:
        raise CourseError(f"{path} cannot be read: {error}") from error
    if str(language := kernel.get("language", "python")).lower() != "python":
        raise CourseError(f"{path} is written in {language}, and only Python notebooks can be graded here.")
    _refuse_released(path, notebook, settings)
    cells, heading = [], ""
    for position, cell in enumerate(notebook.cells, 1):
        read = _cell(cell, settings, generated, f"{path}, cell {position}")
        if read.kind == "markdown" and read.role != "answer":
            heading = [heading, *_HEADING.findall(re.sub(r"(?s)```.*?```", "", read.released))][-1]
        cells.append(replace(read, heading=re.sub(r"[*`]", "", heading)[:100]))
    return cells


def _refuse_released(path: Path, notebook: NotebookNode, settings: NbgraderSettings) -> None:
    """Only a release has checksums, but a source may have been made from last year's release."""
    text = "\n".join(cell.source for cell in notebook.cells)
    is_source = (
        "source" in path.parts[-3:-1] or settings.begin_solution in text or settings.begin_hidden in text
    )
    if not is_source and any(cell.metadata.get("nbgrader", {}).get("checksum") for cell in notebook.cells):
        raise CourseError(
            f"{path} is a released or submitted notebook, which has no hidden tests. "
            "Give the assignment's folder under `source` first, and the submissions second."
        )


def _cell(
    cell: NotebookNode, settings: NbgraderSettings, generated: dict[str, str], where: str
) -> NbgraderCell:
    metadata = cell.metadata.get("nbgrader", {})
    kind: Literal["code", "markdown"] = "code" if cell.cell_type == "code" else "markdown"
    role, source = _role(metadata, kind), cell.source
    name = "" if role == "given" else str(metadata.get("grade_id", ""))
    if role in _GRADED and not name:
        raise CourseError(f"{where} is graded, but has no id.")
    try:
        points = float(metadata.get("points") or 0) if role in _GRADED else 0
    except ValueError:
        points = math.nan
    if not 0 <= points < math.inf:
        raise CourseError(f"{where} has {metadata['points']!r} points. Give a number, at least 0.")
    if role == "test" and re.search(rf"(?m)^\s*#.*{re.escape(settings.autotest)}", source):
        if name not in generated:
            raise CourseError(
                f"{where} uses {settings.autotest}, and the course's {DATABASE} does not hold the tests made "
                "from it. Run `nbgrader generate_assignment` in the course folder."
            )
        source = generated[name]
    lines = _regions(source, settings, where)
    stub = settings.python_stub if kind == "code" else settings.text_stub
    if role in ("solution", "answer") and not any(line.region == "solution" for line in lines):
        own = [replace(line, region=line.region or "solution") for line in lines]
        lines = [RegionLine("", "solution", opens=True), *own]
    released = []
    for line in lines:
        if not line.region:
            released.append(line.text)
        elif line.opens and line.region == "solution":
            released += [line.indent + text for text in stub.split("\n")]
    return NbgraderCell(kind, role, name, points, lines, "\n".join(released), heading="")


def _role(metadata: dict[str, object], kind: str) -> CellRole:
    if metadata.get("task"):
        return "task"
    if metadata.get("solution"):
        return "answer" if metadata.get("grade") else "solution"
    if metadata.get("grade"):
        return "test" if kind == "code" else "task"
    return "locked" if metadata.get("locked") else "given"


def _regions(source: str, settings: NbgraderSettings, where: str) -> list[RegionLine]:
    delimiters: list[tuple[Literal["solution", "hidden", "scheme"], str, str]] = [
        ("solution", settings.begin_solution, settings.end_solution),
        ("hidden", settings.begin_hidden, settings.end_hidden),
        ("scheme", settings.begin_scheme, settings.end_scheme),
    ]
    lines: list[RegionLine] = []
    opened = []
    for text in source.split("\n"):
        begun = next((region for region in delimiters if region[1] in text), None)
        ended = next((region for region in delimiters if region[2] in text), None)
        if begun and begun in opened:
            raise CourseError(f"{where} has `{begun[1]}` twice, with no `{begun[2]}` between them.")
        if begun:
            opened.append(begun)
        elif ended:
            opened = [region for region in opened if region is not ended]
            continue
        lines.append(RegionLine(text, opened[-1][0] if opened else "", opens=bool(begun)))
    if opened:
        raise CourseError(f"{where} has `{opened[0][1]}` and no `{opened[0][2]}`.")
    return lines


def _generated_tests(root: Path, notebook: Path) -> dict[str, str]:
    """nbgrader turns AUTOTEST lines into tests when it releases a notebook, and keeps them by cell id."""
    query = """SELECT source_cell.name, source_cell.source FROM source_cell
        JOIN notebook ON notebook.id = notebook_id JOIN assignment ON assignment.id = assignment_id
        WHERE notebook.name = ? AND assignment.name = ?"""
    address = f"{(root / DATABASE).as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
        return dict(database.execute(query, (notebook.stem, notebook.parent.name)))
    return {}
