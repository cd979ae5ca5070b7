import nbformat
import pytest

from autograder.course.config import ANSWER_PLACEHOLDER
from examples import sample_class

BROKEN_RULES = {
    "split-by-row": ("split_disjoint", "1"),
    "leaky-scaler": ("no_leakage", "1"),
    "over-budget": ("search_budget", "4"),
    "half-a-figure": ("figure_panels", "4"),
    "tests-every-model": ("test_once", "6"),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["sample_class.py", str(tmp_path / "class")])
    sample_class.main()
    return tmp_path / "class"


def test_every_student_has_code_and_an_answer_of_their_own(folder):
    notebooks = {path.stem: nbformat.read(path, 4) for path in folder.glob("*.ipynb")}
    code, answers = set(), {}
    for student, notebook in notebooks.items():
        nbformat.validate(notebook)
        code.add(tuple(cell.source for cell in notebook.cells if cell.cell_type == "code"))
        (answer,) = [cell for cell in notebook.cells if cell.metadata.get("autograder", {}).get("answer")]
        answers[student] = answer.source
    assert len(code) == len(set(answers.values())) == len(notebooks) == 9
    assert [student for student, text in answers.items() if ANSWER_PLACEHOLDER in text] == ["blank"]


@pytest.mark.slow
def test_each_mistake_costs_its_own_task(folder, grade):
    assert_each_mistake_costs_its_own_task(grade("grouped-cv", folder))


def assert_each_mistake_costs_its_own_task(results):
    assert results.pop("blank")["score"] == 0
    for student, result in results.items():
        charged = [task["id"] for task in result["tasks"] if task["score"] not in (None, task["max_score"])]
        broken = [(f["id"], f["task"]) for f in result["invariants"] if f["status"] in ("fail", "review")]
        if student == "crash":
            assert charged == ["5"]
        elif student in BROKEN_RULES:
            assert (broken, charged) == ([BROKEN_RULES[student]], [BROKEN_RULES[student][1]]), student
        else:
            assert (broken, result["score"]) == ([], 80), student
