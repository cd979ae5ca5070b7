"""The grader as users install it: into a clean environment, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from autograder.authoring.solution import worked_notebook
from autograder.course.loader import load_course

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
HEAVY = {"torch", "dask", "distributed", "fastapi", "uvicorn", "xgboost", "xgboost-cpu"}


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


def wheel(repository, folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, repository, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


def git_url(repository, folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_init_release_and_grade_work(repository, venv, tmp_path, monkeypatch, source):
    pip = [venv / "python", "-m", "pip"]
    # The libraries stay from one source to the next, as installing them is most of the work.
    run(*pip, "uninstall", "--yes", "autograder", cwd=tmp_path)
    pins = CHECKOUT / "constraints.txt"
    run(*pip, "install", "--no-compile", "--constraint", pins, source(repository, tmp_path), cwd=tmp_path)
    installed = {
        package["name"].lower() for package in json.loads(run(*pip, "list", "--format=json", cwd=venv))
    }
    assert "autograder" in installed and not installed & HEAVY

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    run(venv / "autograder", "init", "course", cwd=tmp_path)
    course = load_course(tmp_path / "course")
    (assignment,) = course.config.assignments
    run(venv / "autograder", "release", cwd=course.root)
    (handed_in := tmp_path / "class").mkdir()
    shutil.copy(course.release_dir(assignment) / f"{assignment.id}.ipynb", handed_in / "blank.ipynb")
    automatic = [task for task in assignment.tasks if not task.written]
    nbformat.write(worked_notebook(course, assignment, [t.id for t in automatic]), handed_in / "right.ipynb")
    run(venv / "autograder", "grade", assignment.id, handed_in, "--out", "out", cwd=course.root)

    results = [
        json.loads((course.root / "out" / name / "result.json").read_text()) for name in ("right", "blank")
    ]
    assert [result["score"] for result in results] == [sum(task.points for task in automatic), 0]
    run(venv / "autograder", "gradescope", assignment.id, cwd=course.root)
    assert (course.root / "dist" / f"{assignment.id}-gradescope.zip").is_file()
