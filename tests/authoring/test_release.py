import io
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from typer.testing import CliRunner

from autograder.authoring.folder import released_files
from autograder.authoring.handout import extra_packages
from autograder.authoring.manifest import read_manifest
from autograder.cli import build_app
from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.execute.wheel import build_wheel
from autograder.model.errors import AutograderError, CourseError
from tests.support.course import CHECKS, CONFIG, PUBLIC_CHECKS, SOLUTION, make_course

SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)"
LISTING = CONFIG.replace("    tasks:", "    release: [helpers.py]\n    tasks:")


def release(root, *options):
    return CliRunner().invoke(
        build_app(), ["release", "--course", str(root), *options], catch_exceptions=False
    )


def test_only_listed_files_ship(tmp_path):
    make_course(tmp_path, config=LISTING)
    (tmp_path / "solutions/tiny/helpers.py").write_text("SIZE = 3\n")
    (tmp_path / "solutions/tiny/notes.txt").write_text("private")
    assert release(tmp_path).exit_code == 0
    with zipfile.ZipFile(tmp_path / "dist/tiny.zip") as handout:
        names = {name.removeprefix("tiny/") for name in handout.namelist()}
        assert f"pip install {build_wheel()[0]}\n" in handout.read("tiny/START-HERE.md").decode()
    folder = tmp_path / "assignments/tiny"
    shipped = {
        "tiny.ipynb",
        "tests/1.py",
        "assignment.json",
        "data/line.csv",
        "data/CREDITS.md",
        "helpers.py",
    }
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")} == shipped
    assert names == shipped | {"START-HERE.md", build_wheel()[0]}
    assert "Made up for the tests." in (folder / "data/CREDITS.md").read_text()


def test_the_notebook_has_gaps_and_no_answers(tmp_path):
    course = make_course(tmp_path)
    files = released_files(course, course.assignment("tiny"))
    notebook = nbformat.reads(files["tiny.ipynb"].decode(), as_version=4)
    assert notebook.metadata.autograder.assignment == "tiny"
    assert "# Task 3\nerror = ...  # TODO" in [cell.source for cell in notebook.cells]
    assert notebook.cells[-1].source == ANSWER_PLACEHOLDER
    assert notebook.cells[-1].metadata.autograder == {"task": "4", "answer": True}
    for secret in (b"coef_", b"well under one unit", b"Quotes the test error", b"slopes_fit"):
        assert not any(secret in content for content in files.values())


def test_release_is_repeatable_and_check_sees_staleness(tmp_path):
    make_course(tmp_path)
    assert release(tmp_path, "--check").exit_code == 1
    assert not (tmp_path / "assignments").exists()
    release(tmp_path)
    first = (tmp_path / "dist/tiny.zip").read_bytes()
    release(tmp_path)
    assert (tmp_path / "dist/tiny.zip").read_bytes() == first
    assert release(tmp_path, "--check").exit_code == 0
    make_course(tmp_path, solution=SOLUTION.replace("How good", "How bad"))
    stale = release(tmp_path, "--check")
    assert stale.exit_code == 1 and "tiny.ipynb is out of date" in stale.output


def test_an_unlisted_file_is_moved_aside(tmp_path):
    make_course(tmp_path)
    release(tmp_path)
    (tmp_path / "assignments/tiny/my-answers.ipynb").write_text("only copy")
    assert release(tmp_path, "--check").exit_code == 1
    release(tmp_path)
    assert release(tmp_path, "--check").exit_code == 0
    assert [path.read_text() for path in tmp_path.glob("dist/*/my-answers.ipynb")] == ["only copy"]


@pytest.mark.parametrize(
    ("changes", "helpers", "said"),
    [
        ({}, SPLIT.replace(" ", ""), "line 17: task 1's answer also stands in helpers.py"),
        ({}, "It misses by well under one unit on rows that it never saw.", "task 4's answer"),
        ({}, CHECKS, "helpers.py holds a `@graded` check"),
        ({"solution": SOLUTION + f"\n# %%\n{SPLIT}\n"}, "", "stands in tiny.ipynb"),
        ({"solution": SOLUTION.replace("How good", f"`{SPLIT}`")}, "", "stands in tiny.ipynb"),
        ({"public_checks": PUBLIC_CHECKS + f"    {SPLIT}\n"}, "", "stands in tests/1.py"),
        ({}, CHECKS.replace("@graded", "@public"), "all of error_is_small also stands in helpers.py"),
        ({"config": LISTING.replace("helpers.py", "./checks.py")}, "", "holds answers"),
        ({"config": LISTING.replace("helpers.py", "absent.py")}, "", "there is no file"),
        ({"public_checks": PUBLIC_CHECKS.replace("(1)", "(8)")}, "", "line 5: rows_match is for task 8"),
        ({"public_checks": "import autograder.checks"}, "", "run without the grader"),
    ],
)
def test_a_refused_release_writes_nothing(tmp_path, changes, helpers, said):
    make_course(tmp_path, **{"config": LISTING, **changes})
    (tmp_path / "solutions/tiny/helpers.py").write_text(helpers)
    with pytest.raises(CourseError) as caught:
        release(tmp_path)
    assert said in str(caught.value)
    assert not (tmp_path / "assignments").exists()


def test_public_checks_run_in_otter_without_the_grader(tmp_path):
    public = PUBLIC_CHECKS.replace("import public", "import close, public")
    public += '\n\n@public(2)\ndef two(slopes):\n    """Two slopes, ±0"""\n    assert close(len(slopes), 2)\n'
    make_course(tmp_path, public_checks=public)
    release(tmp_path)
    script = """
import sys; sys.modules["autograder"] = None
import otter
grader = otter.Notebook()
print("no value yet" in repr(grader.check("1")))
X_train, y_train, slopes = [1], [1, 2], [1, 3]
print("They differ in length" in repr(grader.check("1")), grader.check("2").passed_all)
y_train, slopes = [1], [1]
print(grader.check("1").passed_all, grader.check("2").passed_all)
"""
    folder = tmp_path / "assignments/tiny"
    ran = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    assert ran.stdout.split() == ["True", "True", "True", "True", "False"], ran.stderr


def test_the_install_line_names_what_the_solution_imports(tmp_path):
    course = make_course(
        tmp_path, solution=SOLUTION.replace("import pandas", "import os\nimport pytest, pandas")
    )
    assert extra_packages(course, course.assignment("tiny")) == ["pytest"]


def test_the_wheel_installs_and_builds_itself_again(tmp_path):
    name, content = build_wheel()
    (tmp_path / name).write_bytes(content)
    assert not [path for path in zipfile.ZipFile(io.BytesIO(content)).namelist() if "solutions/" in path]
    install = ["pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", "site", name]
    subprocess.run([sys.executable, "-m", *install], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "site/bin/autograder").exists()
    script = "import sys, autograder.execute.wheel as w; assert 'site' in w.__file__;"
    script += "sys.stdout.buffer.write(w.build_wheel()[1])"
    environment = {**os.environ, "PYTHONPATH": "site"}
    again = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True)
    assert again.stdout == content, again.stderr


def test_a_newer_manifest_is_refused(tmp_path):
    (tmp_path / "assignment.json").write_text('{"format": 2}')
    with pytest.raises(AutograderError, match="newer grader"):
        read_manifest(tmp_path)
