"""Reads an Otter master notebook with `otter assign`'s own code, which runs none of its cells."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from autograder.model.errors import CourseError
from autograder.model.notebook import Unreadable, read_notebook

_QUESTION = re.compile(r"^\s*#\s+BEGIN\s+QUESTION\s*$", re.I | re.M)
_SECTION = "autograder"


@dataclass(frozen=True)
class MasterCase:
    code: str
    """A doctest, or the definition of a function."""
    hidden: bool
    points: float


@dataclass(frozen=True)
class MasterQuestion:
    name: str
    manual: bool
    points: float | None
    all_or_nothing: bool
    cases: list[MasterCase]


@dataclass(frozen=True)
class Master:
    """In both of its notebooks, `question_of` gives a cell's question."""

    settings: Any
    """Otter's `Assignment`."""
    questions: list[MasterQuestion]
    solved: NotebookNode
    released: NotebookNode


def read_cells(path: Path) -> NotebookNode:
    try:
        return read_notebook(path.read_bytes())
    except (Unreadable, OSError) as error:
        raise CourseError(f"{path} cannot be read: {error}") from error


def is_master(notebook: NotebookNode) -> bool:
    return any(cell.cell_type != "code" and _QUESTION.search(cell.source) for cell in notebook.cells)


def question_of(cell: NotebookNode) -> str | None:
    """Empty outside all questions, and None for a cell that Otter added."""
    return cell.metadata.get(_SECTION, {}).get("question")  # type: ignore[no-any-return]


def read_master(path: Path) -> Master:
    try:
        return _transformed(path)
    except Exception as error:  # Otter reports a fault of the notebook with many kinds, asserts included.
        raise CourseError(f"{path} is not a master notebook that `otter assign` takes: {error}") from error


def _transformed(path: Path) -> Master:
    from otter.assign import blocks
    from otter.assign.assignment import Assignment
    from otter.assign.notebook_transformer import NotebookTransformer
    from otter.assign.tests_manager import AssignmentTestsManager
    from otter.test_files import TestFile

    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise ValueError(f"it is written in {language}, and only Python notebooks can be graded here.")
    notebook.cells = blocks.extract_all_fenced_otter_cells(notebook.cells)
    name = ""
    for cell in notebook.cells:
        if blocks.is_assignment_config_cell(cell):
            config = yaml.safe_load(cell.source) or {}
            if config.get("config_file"):  # Otter runs in the notebook's folder.
                config["config_file"] = str(path.parent / config["config_file"])
            cell.source = f"# ASSIGNMENT CONFIG\n{yaml.safe_dump(config)}"
        elif blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION):
            name = str(yaml.safe_load(cell.source)["name"])
        elif blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION, end=True):
            name = ""
        cell.metadata[_SECTION] = {"question": name}

    settings = Assignment()
    settings.master, settings.lang = path, "python"
    tests = AssignmentTestsManager(settings)
    made = NotebookTransformer(settings, tests).transform_notebook(notebook)
    questions = []
    for name, question in tests._questions.items():
        cases, points = [], question.points
        if tests.has_tests(question):
            described = tests._create_test_file_info(name)
            cases = [
                MasterCase(case.body, bool(case.hidden), float(case.points))
                for case in TestFile.resolve_test_file_points(described["points"], described["test_cases"])
            ]
            points = sum(case.points for case in cases)
        points = None if points is None else float(points)
        questions.append(
            MasterQuestion(str(name), bool(question.manual), points, question.all_or_nothing, cases)
        )
    return Master(settings, questions, made.transformed_nb, made._get_sanitized_nb())
