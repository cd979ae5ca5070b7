"""`--sandbox container`, against a stand-in for the engine. tests/image runs the real image."""

import ast
import dataclasses
import io
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import autograder
from autograder.course.config import Limits
from autograder.execute import Job
from autograder.execute.container import wire
from autograder.execute.container.engine import Engine
from autograder.execute.container.executor import ContainerExecutor
from autograder.execute.container.image import ensure_image
from autograder.execute.fit_cache.cache import FitCacheBuilder
from autograder.execute.launcher import SandboxError
from autograder.gradebook.book import Setup
from autograder.kernel.fit_cache_entries import COST, FIT, KEY_BYTES
from autograder.kernel.frames import Kind
from autograder.workflows.grading.opening import make_executor
from tests.execute.notebooks import job, printed
from tests.support.classroom import cli, read_rows, submission, write_files
from tests.support.course import CHECKS, LEAK_BY_HAND, make_course
from tests.support.module_course import RIGHT, WRONG, make_module_course
from tests.support.otter import notebook, ok_file, otter_zip, scores_of
from tests.support.users import AS_ORDINARY, import_paths, public_python

CONFINED = {
    *("--rm", "--network=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
    *("--pull=never", "--log-driver=none"),
}
FOREST = """from sklearn.ensemble import RandomForestRegressor
import numpy as np
rows = np.arange(900.0).reshape(300, 3) % 17
print(RandomForestRegressor(30, random_state=0).fit(rows, rows[:, 0]).predict(rows[:1]))"""
REACH = """import os, psutil, socket
def refused(attempt):
    try:
        attempt()
    except OSError:
        return True
    return False
parent = psutil.Process().parent()
attempts = [socket.socket]
for pid in (parent.pid, parent.ppid()):
    attempts += [lambda path=f"/proc/{pid}/{name}": open(path, "rb") for name in ("mem", "fd/4", "environ")]
    attempts.append(lambda pid=pid: os.kill(pid, 0))
print(sum(map(refused, attempts)), "of", len(attempts), "| Landlock:", refused(lambda: os.listdir("/")))"""


@pytest.mark.slow
def test_the_probe_runs_in_containers(engine, tmp_path):
    engine.install("docker")
    course, out = make_course(tmp_path / "course"), tmp_path / "out"
    handed_in = write_files(tmp_path / "class", {"leaky.ipynb": submission(course, LEAK_BY_HAND)})
    cli("grade", "tiny", handed_in, "--out", out, "--course", course.root, "--sandbox", "container")
    assert [row["total"] for row in read_rows(out / "scores.csv")] == ["9"]


ASKS_THE_MODULE = """
import pandas as pd
from autograder.checks import *
ROWS = pd.read_csv(sealed("rows.csv"))

def slope(X, y):
    import line
    return line.fit_line(X, y, X, y).coef_[0]

@graded(2, weight=3, found=ask(slope, X=ROWS[["a"]], y=ROWS["y"]))
def sealed_slope(found):
    "The slope of other rows"
    return credit(share_between(found, floor=-4, target=2))
"""


@pytest.mark.slow
def test_modules_and_asks_work_in_containers(engine, tmp_path):
    engine.install("docker")
    course, out = make_module_course(tmp_path / "course"), tmp_path / "out"
    own = {"checks.py": CHECKS + ASKS_THE_MODULE, "rows.csv": "a,y\n0,0\n1,2\n"}
    write_files(course.root / "solutions/tiny", own)
    files = {"right/line.py": RIGHT, "wrong/line.py": WRONG}
    files |= {f"{name}/tiny.ipynb": submission(course) for name in ("right", "wrong", "missing")}
    handed_in = write_files(tmp_path / "class", files)
    cli("grade", "tiny", handed_in, "--out", out, "--course", course.root, "--sandbox", "container")
    scores = {row["student"]: row["task_2"] for row in read_rows(out / "scores.csv")}
    assert scores == {"right": "4", "wrong": "1", "missing": "0"}


def test_a_class_is_graded_in_one_container_a_notebook(engine, tmp_path):
    engine.install("docker")
    course = make_course(tmp_path / "course")
    leaky = submission(course, ("fit(X_train, y_train)", "fit(X, y)"))
    handed_in = write_files(tmp_path / "class", {"right.ipynb": submission(course), "leaky.ipynb": leaky})
    cli(
        "grade",
        "tiny",
        handed_in,
        "--out",
        tmp_path / "out",
        "--course",
        course.root,
        "--sandbox",
        "container",
    )

    rows = read_rows(tmp_path / "out" / "scores.csv")
    assert {row["student"]: row["total"] for row in rows} == {"right": "10", "leaky": "8"}
    runs = engine.calls("run")
    assert len(runs) == 4, "one to greet, one for the solution, and one for each student"
    for command in runs:
        options = dict(word.partition("=")[::2] for word in command if word.startswith("--"))
        assert set(command) >= CONFINED and not {"--volume", "--mount", "--privileged"} & set(options)
        assert options["--memory"] == options["--memory-swap"] and int(options["--pids-limit"]) > 64
        assert not options["--user"].startswith("0") and str(tmp_path) not in " ".join(command)


@pytest.mark.slow
def test_an_otter_zip_is_graded_too_and_its_packages_go_into_the_image(engine, tmp_path):
    engine.install("docker")
    files = {"requirements.txt": "no-such-package", "files/n.txt": "7"}
    archive = otter_zip(tmp_path / "a.zip", {"q1": ok_file("q1", ">>> n\n'7'")}, files)
    handed_in = write_files(tmp_path / "class", {"right.ipynb": notebook("n = open('n.txt').read()")})
    cli("grade", archive, handed_in, "--out", tmp_path / "out", "--sandbox", "container")
    assert scores_of(tmp_path / "out", "right") == {"q1": 1}
    (pins,) = engine.folder.glob("autograder-sandbox*/requirements.txt")
    assert "no-such-package" in pins.read_text().split()


@pytest.mark.slow
def test_the_solutions_fits_stay_outside_and_are_reused(engine):
    engine.install("podman")
    with ContainerExecutor(["sklearn"]) as executor:
        first = executor.run(dataclasses.replace(job(FOREST), fit_cache=(builder := FitCacheBuilder())))
        second = executor.run(dataclasses.replace(job(FOREST), fit_cache=builder.finish()))
    assert second.log.stats["fits_reused"] == 1 and printed(first) == printed(second)


def test_without_landlock_a_notebook_cannot_reach_the_worker(engine):
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o777)
        environment = {"HOME": home, "PYTHONPATH": ":".join(import_paths())}
        python = [*AS_ORDINARY, public_python()]
        engine.install("docker", worker="WITHOUT_LANDLOCK", python=python, environment=environment)
        with ContainerExecutor() as executor:
            assert printed(executor.run(job(REACH))) == "9 of 9 | Landlock: False"


def test_the_image_is_built_once_from_the_grader_and_its_pins(engine, monkeypatch):
    engine.install("docker")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "https://name:password@example.org/cpu")
    image, again = (ensure_image(Engine.find(), ["sklearn", "catboost"]) for _ in range(2))
    (build,) = engine.calls("build")
    assert image == again and "--build-arg=PIP_EXTRA_INDEX_URL" in build and "password" not in str(build)

    pins = (engine.folder / image / "requirements.txt").read_text().split()
    assert {f"scikit-learn=={metadata.version('scikit-learn')}", "catboost"} <= set(pins)
    assert not [pin for pin in pins if pin.startswith(("torch", "dask", "fastapi", "sklearn"))]
    (wheel,) = (engine.folder / image).glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "/solutions/" in name]
    with_torch = ensure_image(Engine.find(), ["torch"])
    assert "\ntorch" in (engine.folder / with_torch / "requirements.txt").read_text()


def test_podman_serves_when_docker_is_not_running(engine):
    engine.install("docker", fails="info")
    engine.install("podman")
    assert Path(Engine.find().program).name == "podman"


@pytest.mark.parametrize(
    ("behaviour", "variables", "cause"),
    [
        (None, {}, "needs Docker or Podman"),
        ({}, {"AUTOGRADER_ENGINE": "other"}, "names other, which was not found"),
        ({"fails": "info"}, {}, "(?s)Start it.*docker: info went wrong"),
        ({"fails": "build"}, {}, "could not be built"),
        ({}, {"AUTOGRADER_IMAGE": "mine"}, "names the image mine"),
        ({"fails": "run"}, {}, "code 1 and gave no result. run went wrong"),
        ({"worker": "OTHER_NUMPY"}, {}, "numpy 1.0 against"),
    ],
)
def test_an_engine_that_cannot_serve_is_refused_with_the_cause(
    engine, monkeypatch, behaviour, variables, cause
):
    if behaviour is not None:
        engine.install("docker", **behaviour)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SandboxError, match=cause), ContainerExecutor():
        pass


def test_a_container_that_overstays_is_removed(engine, monkeypatch):
    engine.install("docker")
    with ContainerExecutor() as executor:
        monkeypatch.setattr("autograder.execute.container.executor._START_SECONDS", 1)
        monkeypatch.setattr("autograder.execute.container.executor.WALL_BACKSTOP", 0)
        with pytest.raises(SandboxError, match="gave no result"):
            executor.run(job("import time; time.sleep(30)"))
    assert f"--name={engine.calls('rm')[0][-1]}" in engine.calls("run")[-1]


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_it_is_the_default_beyond_linux(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    assert isinstance(make_executor(Setup(source=Path()), [], []), ContainerExecutor)


def test_host_side_modules_import_nothing_that_windows_lacks():
    lacking = ("fcntl", "resource", "termios", "pwd", "grp", "pyseccomp", "autograder.execute.linux")
    package = Path(autograder.__file__).parent
    for path in package.rglob("*.py"):
        if not path.is_relative_to(package / "execute" / "linux"):
            for node in ast.parse(path.read_bytes()).body:
                if isinstance(node, ast.Import | ast.ImportFrom):
                    names = (
                        [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                    )
                    assert not any(str(name).startswith(lacking) for name in names), path


def test_an_order_carries_the_whole_job_but_the_fits():
    builder, key = FitCacheBuilder(), FIT.ljust(KEY_BYTES, b"k")
    builder.add(key, COST.pack(1.0) + b"SECRET")
    sent = dataclasses.replace(job("x = 1"), seed=3, prelude="pass", limits=Limits(disk_mb=9), wall_seconds=5)
    text = wire.JobMessage.of(dataclasses.replace(sent, fit_cache=builder.finish()), []).model_dump_json()
    assert "SECRET" not in text and wire.JobMessage.model_validate_json(text).job({}, None) == sent
    assert {field.name for field in dataclasses.fields(Job)} <= set(wire.JobMessage.model_fields)


@given(st.lists(st.binary(max_size=20), max_size=4))
def test_messages_of_any_length_arrive_whole(messages):
    stream = io.BytesIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wire, "MAX_PAYLOAD", 4)
        for message in messages:
            wire.send(stream, Kind.EVIDENCE, message)
        stream.seek(0)
        assert [data for _, data in iter(lambda: wire.receive(stream), None)] == messages
