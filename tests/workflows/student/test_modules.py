import zipfile

import pytest

from autograder.authoring.folder import released_files
from autograder.workflows.student.progress import open_work, unanswered, unfinished_files
from tests.support.classroom import cli, submission, write_files
from tests.support.module_course import RELEASED, RIGHT, make_module_course


@pytest.fixture
def folder(tmp_path, monkeypatch):
    course = make_module_course(tmp_path / "course")
    files = released_files(course, course.assignment("tiny")) | {"tiny.ipynb": submission(course)}
    monkeypatch.chdir(write_files(tmp_path / "tiny", files))
    return tmp_path / "tiny"


def test_what_is_left_to_do_in_a_module(folder):
    assert (folder / "line.py").read_text() == RELEASED
    assert unfinished_files(open_work(None)) == ["line.py is not started."]
    (folder / "line.py").write_text("import os\n" + RELEASED)
    assert unfinished_files(open_work(None)) == ["line.py has a TODO left at line 6."]
    (folder / "line.py").unlink()
    assert "line.py is missing" in cli("package") and not unanswered(open_work(None))


def test_the_package_holds_the_students_modules(folder):
    write_files(
        folder, {"line.py": RIGHT, "own.py": "", "env/pyvenv.cfg": "", "env/bin/activate_this.py": ""}
    )
    assert "tiny.ipynb, line.py, own.py" in cli("package")
    with zipfile.ZipFile(folder / "tiny-submission.zip") as package:
        assert package.namelist() == ["tiny.ipynb", "line.py", "own.py"]
        assert package.read("line.py") == RIGHT.encode()


@pytest.mark.slow
def test_check_runs_the_students_module(folder):
    (folder / "line.py").write_text(RIGHT)
    said = cli("check")
    assert "Kept: No leakage" in said and "Nothing to put right" in said
