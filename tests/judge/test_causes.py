import pytest

from autograder.judge.causes import find_causes
from autograder.model.cells import Cell, CellError
from autograder.model.results import TaskResult
from tests.support.method import judge_for, lab, run_lab

MISSING = CellError(name="ModuleNotFoundError", message="No module named 'seabourn'")


def code(number, task, error=None):
    return Cell(kind="code", number=number, task=task, source="x = f()", error=error)


def causes(cells, short):
    tasks = [TaskResult(id=task, score=0 if task in short else 10, max_score=10) for task in "1234"]
    return find_causes(lab(), cells, tasks)


def test_an_error_in_a_set_up_cell_is_the_first_cause_in_the_result(tmp_path):
    evidence = run_lab(lab())
    evidence.log.cells[0].error = MISSING
    evidence.log.cells[1].error = CellError(name="NameError", message="name 'sns' is not defined")
    [cause] = judge_for(tmp_path, lab())(evidence).causes
    assert (cause.cell, cause.task, cause.error) == (1, None, MISSING)
    assert "ModuleNotFoundError: No module named 'seabourn'" in cause.message


def test_a_deleted_task_comes_before_the_error_that_follows_from_it():
    found = causes([code(1, "1"), code(2, "3", MISSING), code(3, "4")], short="23")
    assert [(cause.kind, cause.task) for cause in found] == [("missing_task", "2"), ("error", "3")]


def test_a_lost_heading_that_cost_nothing_is_no_cause():
    assert causes([code(1, "1"), code(2, "3"), code(3, "4")], short="") == []


@pytest.mark.parametrize(
    ("task", "text", "named"),
    [
        ("2", "# Task 2\nmodel = Ridge().fit(X, y)", True),
        ("2", "%%time\nmodel.fit(X, y)\n", True),
        (None, "import numpy as np", True),
        ("2", "## Task 2\nFit a model with `model.fit(X, y)`.", False),
        ("2", "Use this:\n```python\nmodel.fit(X, y)\n```", False),
        ("2", "Results (final)", False),
        ("2", "k = 5", False),
        ("3", "model.fit(X, y)", False),
    ],
)
def test_code_turned_into_markdown_is_named_where_points_were_lost(task, text, named):
    cells = [Cell(kind="markdown", task=task, source=text), *(code(n, str(n)) for n in (1, 2, 3, 4))]
    assert [cause.kind for cause in causes(cells, short="2")] == ["code_as_markdown"] * named
