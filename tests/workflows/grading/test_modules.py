"""A module that students fill in, from their files to their feedback."""

import json
from datetime import UTC, datetime

import nbformat
import pytest

from autograder.authoring.solution import student_notebook
from autograder.gradebook.book import Gradebook
from autograder.model.errors import Refused
from autograder.workflows.grading.opening import read_recogniser
from autograder.workflows.uploads import hand_in
from tests.support.classroom import cli, read_rows, submission, write_files, zipped
from tests.support.module_course import RELEASED, RIGHT, WRONG, make_module_course

MODULES = {"right": {"line.py": RIGHT}, "wrong": {"line.py": WRONG}, "missing": {}}
SLOPES = "slopes = model.coef_"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_module_course(tmp_path_factory.mktemp("course"))


@pytest.fixture
def grade(course, runs, tmp_path):
    def grade(students, notebook=None):
        for name, files in students.items():
            write_files(tmp_path / "class" / name, {"tiny.ipynb": notebook or submission(course), **files})
        return cli("grade", "tiny", tmp_path / "class", "--out", tmp_path / "out", "--course", course.root)

    return grade


def read(folder, student):
    out = folder / "out" / student
    return json.loads((out / "result.json").read_text()), (out / "feedback.html").read_text()


def assert_three_results(folder):
    (right, shown), (wrong, _), (missing, page) = (read(folder, name) for name in MODULES)
    assert (right["score"], wrong["score"], missing["score"]) == (10, 4, 4)
    assert not right["causes"] and not wrong["causes"] and "fitted" in shown
    assert wrong["tasks"][1]["checks"][0]["message"] == "The slopes are off."
    assert missing["causes"][0]["kind"] == "missing_file"
    assert "<code>line.py</code> was not handed in" in page and "was not handed in" not in shown


def test_right_wrong_and_missing_differ_and_a_changed_module_is_a_new_attempt(grade, runs, tmp_path):
    grade(MODULES)
    assert_three_results(tmp_path)
    notes = {row["student"]: row["note"] for row in read_rows(tmp_path / "out/scores.csv")}
    assert "Missing: line.py" in notes["missing"]
    runs.take()
    assert "1 submission new or changed, 2 as before" in grade({"wrong": {"line.py": RIGHT}})
    assert runs.take() == 1 and read(tmp_path, "wrong")[0]["score"] == 10


def test_right_wrong_and_missing_differ_by_upload(course, grade, tmp_path):
    grade({name: {} for name in MODULES}, notebook=b"not yet")
    handout = nbformat.writes(student_notebook(course, course.assignment("tiny")))
    with Gradebook.open(tmp_path / "out") as book:

        def upload(student, files):
            return hand_in(
                book, student, "work.zip", zipped(files), datetime.now(UTC), read_recogniser(book)
            )[0]

        with pytest.raises(Refused, match="no work in it"):
            upload("right", {"tiny.ipynb": handout, "line.py": RELEASED})
        assert upload("right", {"tiny.ipynb": handout, "line.py": RIGHT}).status == "pending"
        notes = [
            upload(name, {"a.ipynb": submission(course), **files}).note for name, files in MODULES.items()
        ]
    assert [note[:16] for note in notes] == ["", "", "Missing: line.py"]
    cli("regrade", tmp_path / "out")
    assert_three_results(tmp_path)


def test_errors_and_findings_give_the_file_and_line(grade, tmp_path):
    modules = {
        "raises": RIGHT.replace("return fitted", "return 1 / 0"),
        "typo": RIGHT.replace("return fitted", "return fitted)"),
        "leaks": RIGHT.replace(".fit(X_train, y_train)", ".fit(X, y)"),
    }
    grade({name: {"line.py": text} for name, text in modules.items()})
    error = read(tmp_path, "raises")[0]["tasks"][1]["error"]
    assert error["message"] == "division by zero (line.py, line 6)" and 'File "line.py"' in error["traceback"]
    assert read(tmp_path, "typo")[0]["tasks"][1]["error"]["message"] == "unmatched ')' (line.py, line 6)"
    (finding,) = [f for f in read(tmp_path, "leaks")[0]["invariants"] if f["status"] == "fail"]
    assert "line.py, line 5" in finding["message"] and finding["task"] == "2"


def test_the_probe_runs_the_students_module(grade, runs, tmp_path):
    by_hand = """\
import numpy as np, types
def fit_line(X_train, y_train, X, y):
    w = np.linalg.lstsq(np.c_[{0}, np.ones(len({1}))], {1}, rcond=None)[0]
    return types.SimpleNamespace(coef_=w[:2], predict=lambda rows: np.c_[rows, np.ones(len(rows))] @ w)
"""
    grade(
        {
            "sound": {"line.py": by_hand.format("X_train", "y_train")},
            "leaks": {"line.py": by_hand.format("X", "y")},
        }
    )
    verdicts = [{f["status"] for f in read(tmp_path, name)[0]["invariants"]} for name in ("sound", "leaks")]
    assert "fail" not in verdicts[0] and verdicts[1] & {"fail", "review"}


def test_other_modules_come_along_and_replace_nothing(course, grade, tmp_path):
    uses = (
        "import colorsys, given, own\nassert (own.N, given.SOURCE) == (1, 'course') and colorsys.ONE_THIRD\n"
    )
    replacing = dict.fromkeys(["colorsys.py", "given.py", "given/__init__.py"], "raise SystemExit")
    files = {"line.py": RIGHT + "# </pre><script>\n", "own.py": "N = 1", **replacing}
    grade({"one": files}, submission(course, (SLOPES, uses + SLOPES)))
    result, page = read(tmp_path, "one")
    assert result["score"] == 10 and "would replace the library colorsys" in " ".join(result["notes"])
    assert "own.py" in page and "<script>" not in page
