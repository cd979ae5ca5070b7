"""`make image-test`: the Dockerfile, the `container` sandbox and Gradescope's setup.sh, in real images."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.image.building import BASE, IMAGE, build_image, container, ensure_base, inside, pip_volumes
from tests.support.classroom import cli, read_rows, submission, write_files
from tests.support.course import make_course
from tests.support.gradescope import entry, submit, unpack

CHECKOUT = Path(__file__).parents[2]
FIT = "slopes = model.coef_"
PRYING = """
import glob, os
found = [path for pattern in {!r} for path in glob.glob(pattern)]
raise RuntimeError(f"root: {{os.getuid() == 0}}, found: {{found}}")
"""
FACTS = """
import json, os, pathlib, autograder, torch, xgboost, seaborn, fastapi
left = [*pathlib.Path(autograder.__path__[0]).rglob("solution*/"), *pathlib.Path("/course").iterdir()]
print(json.dumps({"root": os.getuid() == 0, "cuda": torch.version.cuda, "left": list(map(str, left))}))
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    build_image(tmp_path_factory.mktemp("build"), CHECKOUT)
    return IMAGE


@pytest.fixture
def shared(monkeypatch):
    """A folder that the image's own user can write to."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        monkeypatch.setenv("XDG_CACHE_HOME", f"{folder}/cache")
        yield Path(folder)


def prying(course, *patterns):
    return submission(course, (FIT, FIT + PRYING.format(patterns)))


def error_of(out, student):
    return json.loads((out / student / "result.json").read_text())["tasks"][1]["error"]["message"]


def grade_in(image, course, assignment, folder):
    """As the documented `docker run` line does."""
    options = [f"--volume={course}:/course:ro", f"--volume={folder}:/class", "--cap-drop=ALL"]
    with container(image) as name:
        command = ["autograder", "grade", assignment, "/class/submissions", "--out", "/class/grades"]
        subprocess.run(inside(name, *command, options=options), check=True)


def test_it_holds_the_cpu_stack_and_no_solution_and_is_not_root(image):
    with container(image) as name:
        facts = json.loads(subprocess.check_output(inside(name, "python", "-c", FACTS)))
    assert not facts["root"] and facts["left"] == []
    assert facts["cuda"] is None or os.environ.get("TORCH") == "any"


def test_the_demo_class_scores_inside_as_it_does_outside(image, shared):
    course = shared / "course"
    for name in ("solutions", "data"):
        shutil.copytree(CHECKOUT / name, course / name)
    shutil.copy(CHECKOUT / "grading_config.yml", course)
    subprocess.run(
        [sys.executable, CHECKOUT / "examples/sample_class.py", shared / "submissions"], check=True
    )
    grade_in(image, course, "grouped-cv", shared)
    cli("grade", "grouped-cv", shared / "submissions", "--out", shared / "outside", "--course", course)

    rows = read_rows(shared / "grades/scores.csv")
    assert rows == read_rows(shared / "outside/scores.csv")
    assert {row["status"] for row in rows} == {"graded"} and len({row["total"] for row in rows}) > 3


def test_inside_it_a_student_reaches_no_solution_gradebook_or_other_work(image, shared):
    course = make_course(shared / "course")
    notebooks = {
        "pries.ipynb": prying(course, "/course/*", "/class/*/*", "/tmp/*"),
        "a.ipynb": submission(course),
    }
    write_files(shared / "submissions", notebooks)
    grade_in(image, course.root, "tiny", shared)
    assert error_of(shared / "grades", "pries") == "root: False, found: []"


def test_the_container_sandbox_builds_its_image_and_grades_in_it(image, shared, monkeypatch):
    launch = f'#!/bin/sh\ncd "{CHECKOUT}" && exec "{sys.executable}" -m tests.image.engine "$@"\n'
    (write_files(shared, {"engine": launch}) / "engine").chmod(0o755)
    monkeypatch.setenv("AUTOGRADER_ENGINE", str(shared / "engine"))
    course, out = make_course(shared / "course"), shared / "grades"
    leaky = submission(course, ("fit(X_train, y_train)", "fit(X, y)"))
    write_files(shared / "class", {"pries.ipynb": prying(course, f"{shared}/*"), "leaky.ipynb": leaky})
    cli("grade", "tiny", shared / "class", "--out", out, "--course", course.root, "--sandbox", "container")

    assert {row["student"]: row["total"] for row in read_rows(out / "scores.csv")} == {
        "pries": "10",
        "leaky": "8",
    }
    assert error_of(out, "pries") == "root: False, found: []"


def test_gradescopes_scripts_work_on_a_bare_debian(shared):
    ensure_base()
    course = make_course(shared / "course")
    cli("gradescope", "tiny", "--course", course.root, "--out", shared / "bundle.zip")
    root = unpack(shared / "bundle.zip", shared / "autograder")
    mounted = [f"--volume={root}:/autograder"]
    with container(BASE) as name:
        setup = inside(name, "/autograder/source/setup.sh", options=[*mounted, *pip_volumes(shared)])
        subprocess.run(setup, check=True)
        command = inside(name, "/autograder/run_autograder", options=mounted)
        results = submit(root, {"a.ipynb": prying(course, "/autograder/*/*")}, command=command)
    assert results["score"] == 10
    assert "root: False, found: []" in entry(results, "Public checks")["output"]
