"""The ends of what pyproject.toml allows: the oldest dependencies, the newest Python, and Colab's kernel."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import nbformat
import pytest

from autograder.authoring.folder import released_files
from autograder.authoring.handout import write_handout
from autograder.authoring.solution import worked_notebook
from tests.cases.test_sample_class import assert_each_mistake_costs_its_own_task
from tests.installed.test_installed import CHECKOUT, run
from tests.support.course import make_course
from tests.support.live_notebook import running_kernel

pytestmark = pytest.mark.slow

UV = [sys.executable, "-m", "uv", "--quiet"]
NEWEST_PYTHON = "3.15"
COLAB = {
    "ipykernel": "6.17.1",
    "ipython": "7.34.0",
    "jupyter-client": "7.4.9",
    "psutil": "5.9.5",
}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", run(*UV[:-1], "cache", "dir", cwd=tmp_path).strip())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def new_environment(folder, python=sys.executable):
    run(*UV, "venv", "--python", python, folder / "venv", cwd=folder)
    return folder / "venv/bin/python"


def install(python, *arguments, cwd):
    run(*UV, "pip", "install", "--python", python, *arguments, cwd=cwd)


def versions(python):
    listed = run(*UV[:-1], "pip", "list", "--python", python, "--format=json", cwd=python.parent)
    return {package["name"]: package["version"] for package in json.loads(listed)}


def grade_the_demo_class(python, folder):
    run(sys.executable, CHECKOUT / "examples/sample_class.py", folder / "class", cwd=CHECKOUT)
    command = python.with_name("autograder")
    assert "--out" in run(command, "grade", "--help", cwd=folder)
    run(command, "grade", "grouped-cv", "class", "--out", "out", "--course", CHECKOUT, cwd=folder)
    results = {path.parent.name: json.loads(path.read_bytes()) for path in folder.glob("out/*/result.json")}
    assert len(results) == 9
    assert_each_mistake_costs_its_own_task(results)


def test_the_demo_class_on_the_oldest_dependencies(repository, tmp_path):
    python = new_environment(tmp_path)
    install(python, "--resolution=lowest-direct", "-r", repository / "pyproject.toml", cwd=tmp_path)
    install(python, "--no-deps", repository, cwd=tmp_path)
    assert versions(python)["ipykernel"] == COLAB["ipykernel"]
    grade_the_demo_class(python, tmp_path)


def test_the_demo_class_on_the_newest_python(repository, tmp_path):
    """`NEWEST_PYTHON` in the environment names its program. Without that, uv finds or fetches it."""
    if not (named := os.environ.get("NEWEST_PYTHON")):
        trial = [*UV, "venv", "--python", NEWEST_PYTHON, tmp_path / "trial"]
        if subprocess.run(trial, cwd=tmp_path, capture_output=True).returncode:
            pytest.skip(f"Python {NEWEST_PYTHON} is not here. Set NEWEST_PYTHON to its program.")
    python = new_environment(tmp_path, named or NEWEST_PYTHON)
    assert run(python, "--version", cwd=tmp_path).startswith(f"Python {NEWEST_PYTHON}.")
    install(python, repository, cwd=tmp_path)
    grade_the_demo_class(python, tmp_path)


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    """The tiny course, its unpacked handout, and a Python with Colab's kernel after the install line."""
    tmp_path = tmp_path_factory.mktemp("colab")
    course = make_course(tmp_path / "course")
    tiny = course.assignment("tiny")
    shutil.unpack_archive(write_handout(course, tiny, released_files(course, tiny)), tmp_path)
    folder, python = tmp_path / "tiny", new_environment(tmp_path)
    install(
        python, *(f"{name}=={version}" for name, version in COLAB.items()), "traitlets==5.7.1", cwd=folder
    )

    (line,) = [
        line for line in (folder / "START-HERE.md").read_text().splitlines() if "!python -m pip" in line
    ]
    install(python, *shlex.split(line.partition(" install ")[2]), cwd=folder)
    return course, folder, python


def test_a_students_install_leaves_colabs_kernel_alone_and_check_works(colab):
    course, folder, python = colab
    tiny = course.assignment("tiny")
    assert versions(python).items() >= COLAB.items()

    notebook = worked_notebook(course, tiny, done=tiny.task_ids)
    nbformat.write(notebook, folder / "tiny.ipynb")
    assert "Nothing to put right" in run(python, "-m", "autograder", "check", cwd=folder)

    notebook.cells.append(nbformat.v4.new_code_cell("model.fit(X, y).predict(X_test)\n1 / 0"))
    nbformat.write(notebook, folder / "tiny.ipynb")
    done = subprocess.run([python, "-m", "autograder", "check"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "ZeroDivisionError" in done.stdout and "Broken: No leakage" in done.stdout


def test_the_coach_on_colabs_kernel(colab):
    course, folder, python = colab
    tiny = course.assignment("tiny")
    nbformat.write(worked_notebook(course, tiny, done=tiny.task_ids), folder / "tiny.ipynb")
    with running_kernel(folder, python) as kernel:
        notebook = kernel.notebook(folder, "colab")
        assert COLAB["ipykernel"] in notebook.evaluate("import ipykernel; print(ipykernel.__version__)")
        notebook.open(folder / "tiny.ipynb")
        notebook.run_all()
        assert notebook.notes == {}

        (fit,) = [cell for cell in notebook.document.cells if ".fit(" in cell.source]
        (test,) = [cell for cell in notebook.document.cells if ".predict(" in cell.source]
        sound = fit.source
        notebook.run(fit.id, sound.replace("X_train, y_train", "X, y"))
        assert "Leakage. Cell" in notebook.run(test.id)
        notebook.run(fit.id, sound)
        assert notebook.notes == {}
        assert "Nothing to put right" in notebook.run("check", "%autograder check tiny.ipynb")
