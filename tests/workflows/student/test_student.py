import os
import shutil
import signal
import subprocess
import sys
import zipfile

import nbformat
import psutil
import pytest

from autograder.authoring.folder import released_files
from autograder.authoring.handout import write_handout
from autograder.authoring.solution import worked_notebook
from autograder.model.errors import AutograderError
from autograder.workflows.student.progress import open_work, unanswered
from tests.execute.test_isolation import wait_for_sleep
from tests.support.command import autograder
from tests.support.course import SOLUTION, make_course


@pytest.fixture
def solved(tmp_path, monkeypatch):
    """Enters the unzipped handout, with the course deleted. Gives the text of a solved notebook."""
    course = make_course(tmp_path / "course")
    tiny = course.assignment("tiny")
    shutil.unpack_archive(write_handout(course, tiny, released_files(course, tiny)), tmp_path)
    text = nbformat.writes(worked_notebook(course, tiny, done=tiny.task_ids))
    shutil.rmtree(course.root)
    monkeypatch.chdir(tmp_path / "tiny")
    return text


def save(text, name="tiny.ipynb"):
    nbformat.write(nbformat.reads(text, as_version=4), name)


def test_correct_work_checks_clean(solved):
    save(solved)
    code, said = autograder("check", "tiny.ipynb")
    assert code == 0, said
    for words in ("Passed: Features and targets", "Kept: No leakage", "Answered.", "graded checks remain"):
        assert words in said


def test_check_shows_a_leak_an_error_and_a_gap(solved):
    text = solved.replace("fit(X_train, y_train)", "fit(X, y)")
    text = text.replace(".mean())", ".mean()); raise ValueError('[/red]' + chr(27) + '[2J')")
    save(text.replace("It misses by well under one unit on rows that it never saw.", ""))
    code, said = autograder("check")
    assert code == 1
    for words in ("Broken: No leakage", "ValueError: [/red]", "Unanswered: no written answer", "3 things"):
        assert words in said
    assert "\x1b" not in said


def test_check_works_when_its_output_is_cp1252(solved):
    save(solved.replace(".mean())", ".mean()); raise ValueError('R' + chr(0x2248) + chr(0xE9))"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-m", "autograder", "check"], capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"ValueError: R\\u2248\xe9" in done.stdout and b"graded checks remain" in done.stdout


def test_ctrl_c_in_a_running_cell_prints_no_traceback(solved):
    save(solved.replace(".mean())", ".mean()); __import__('subprocess').run(['sleep', '60'])"))
    with subprocess.Popen([sys.executable, "-m", "autograder", "check"], stderr=subprocess.PIPE) as check:
        started = wait_for_sleep(psutil.Process(check.pid))
        check.send_signal(signal.SIGINT)
        said = check.communicate()[1].decode()
    assert check.returncode == 130 and "Traceback" not in said and "DeadKernelError" not in said
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(started, 3)[1])


@pytest.mark.parametrize(("library", "is_named"), [("xgboost", True), ("pandas", False)])
def test_the_handout_names_libomp_where_macos_needs_it(tmp_path, library, is_named):
    course = make_course(
        tmp_path, solution=SOLUTION.replace("import pandas", f"import {library}\nimport pandas")
    )
    tiny = course.assignment("tiny")
    with zipfile.ZipFile(write_handout(course, tiny, released_files(course, tiny))) as handout:
        assert (b"brew install libomp" in handout.read("tiny/START-HERE.md")) == is_named


def test_unanswered_tasks(solved):
    blank = dict.fromkeys("123", "not started") | {"4": "no written answer"}
    assert unanswered(open_work(None)) == blank
    notebook = open_work(None).notebook
    for cell in notebook.cells:
        cell.metadata = {}
        cell.source = cell.source.replace("# Task 3\n", "guess = 1\n")
    nbformat.write(notebook, "tiny.ipynb")
    assert unanswered(open_work(None)) == blank | {"3": "a TODO is left"}
    save(solved)
    assert unanswered(open_work(None)) == {}


def test_package_holds_the_named_notebook(solved, tmp_path):
    save(solved, "my work.ipynb")
    with pytest.raises(AutograderError, match=r"my work\.ipynb, tiny\.ipynb"):
        autograder("package")
    assert "Task 2 is unanswered" in autograder("package", "tiny.ipynb")[1]
    assert "unanswered" not in autograder("package", "my work.ipynb")[1]
    with zipfile.ZipFile("tiny-submission.zip") as package:
        assert package.namelist() == ["tiny.ipynb"]
        assert package.read("tiny.ipynb") == (tmp_path / "tiny/my work.ipynb").read_bytes()


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda folder, text: (folder / "tiny.ipynb").write_text(text[:500]), "cut off"),
        (lambda folder, text: save(text.replace('"tiny"', '"other"')), "the notebook of 'other'"),
        (lambda folder, text: (folder / "assignment.json").unlink(), "no assignment.json here"),
        (lambda folder, text: (folder / "assignment.json").write_text("[]"), "is damaged"),
        (lambda folder, text: (folder / "data/line.csv").unlink(), "line.csv is missing"),
    ],
)
def test_a_damaged_folder_gets_a_reason(solved, tmp_path, damage, said):
    damage(tmp_path / "tiny", solved)
    with pytest.raises(AutograderError, match=said):
        autograder("check", "tiny.ipynb")


@pytest.mark.slow
def test_the_probe_does_not_write_over_a_file_that_has_a_full_path(solved, tmp_path):
    log = tmp_path / "runs.txt"
    by_hand = (
        "import numpy as np; guesses = X_test.to_numpy() @ np.linalg.lstsq(X, y)[0]; "
        f"print('ran', file=open('{log}', 'a')); error = float(abs(guesses - y_test).mean())"
    )
    save(solved.replace("error = float(abs(model.predict(X_test) - y_test).mean())", by_hand))
    code, said = autograder("check")
    assert code == 1 and "changed when we changed only" in " ".join(said.split())
    assert log.read_text() == "ran\n"
