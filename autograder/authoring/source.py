"""Reads a solution file into cells of numbered lines."""

import re
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml

from autograder.authoring.markers import Line, numbered_lines, refuse_nbgrader_cell
from autograder.model.errors import AutograderError, CourseError
from autograder.model.notebook import read_notebook

_IGNORED_CELL = re.compile(r"\s*(#\s*IGNORE|(?i:##\s*ignore\s*##))\s*")


@dataclass(frozen=True)
class SourceCell:
    kind: str
    lines: list[Line]
    attachments: dict[str, Any]

    @property
    def is_ignored(self) -> bool:
        return bool(_IGNORED_CELL.fullmatch(self.lines[0].text))

    def attachments_in(self, text: str) -> dict[str, Any]:
        return {name: image for name, image in self.attachments.items() if f"attachment:{name}" in text}


def solution_path(folder: Path) -> Path:
    found = [path for name in ("solution.py", "solution.ipynb") if (path := folder / name).is_file()]
    if len(found) != 1:
        have = "both" if found else "neither"
        raise CourseError(f"{folder} needs one of solution.py and solution.ipynb, and has {have}.")
    return found[0]


def read_source(path: Path) -> list[SourceCell]:
    try:
        return _from_script(path) if path.suffix == ".py" else _from_notebook(path)
    except (
        AutograderError,
        SyntaxError,
        ValueError,
        OSError,
        yaml.YAMLError,
        nbformat.ValidationError,
    ) as error:
        raise CourseError(f"{path} cannot be read: {error}") from error


def _from_notebook(path: Path) -> list[SourceCell]:
    read_notebook(path.read_bytes())  # It says what is wrong with a damaged file, but drops attachments.
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    cells = []
    for position, cell in enumerate(notebook.cells, 1):
        lines = numbered_lines(cell.source, f"{path}, cell {position}")
        refuse_nbgrader_cell(cell, lines)
        cells.append(SourceCell(cell.cell_type, lines, dict(cell.get("attachments", {}))))
    return cells


def _from_script(path: Path) -> list[SourceCell]:
    import jupytext

    with tokenize.open(path) as file:
        script = file.read()
    file_lines, cursor, cells = script.split("\n"), 0, []
    for cell in jupytext.reads(script, fmt="py:percent").cells:
        lines = []
        for text in cell.source.split("\n"):
            # Jupytext keeps no line numbers, and takes the comment sign off Markdown and magics.
            if text.strip():
                later = range(cursor, len(file_lines))
                cursor = next((n + 1 for n in later if _bare(file_lines[n]) == _bare(text)), cursor)
            lines.append(Line(text, f"{path}, line {cursor}"))
        refuse_nbgrader_cell(cell, lines)
        cells.append(SourceCell(cell.cell_type, lines, dict(cell.get("attachments", {}))))
    return cells


def _bare(text: str) -> str:
    return text.strip("# \t")
