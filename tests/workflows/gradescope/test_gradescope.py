"""The zip, unpacked into Gradescope's layout and run. tests/image also runs its setup.sh for real."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.model import evidence_file
from autograder.model.errors import AutograderError
from autograder.workflows.gradescope import bundle
from tests.support.classroom import bare_notebook, cli, submission, write_files, zipped
from tests.support.course import CONFIG, make_course
from tests.support.gradescope import entry, submit, unpack
from tests.support.users import import_paths, public_python

FIT = "slopes = model.coef_"
NO_LANDLOCK = "import autograder.execute.linux.landlock as landlock; landlock.abi_version = lambda: 0"
PRYING = """
import os
reached = []
for path, mode in {!r}:
    try:
        open(path, mode).close()
        reached.append(path)
    except OSError:
        pass
raise RuntimeError(f"root: {{os.getuid() == 0}}, reached: {{reached}}")
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The course, its zip, and what the command said."""
    folder = tmp_path_factory.mktemp("gradescope")
    config = CONFIG.replace("    invariants:", "    limits: {cell_seconds: 900}\n    invariants:")
    course = make_course(folder / "course", config=config)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        said = cli("gradescope", "tiny", "--course", course.root)
    return course, course.root / "dist" / "tiny-gradescope.zip", " ".join(said.split())


@pytest.fixture(scope="module")
def prefix():
    """What setup.sh would install, made from this environment without a download."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        subprocess.run([public_python(), "-m", "venv", "--without-pip", f"{folder}/venv"], check=True)
        (packages,) = Path(folder).glob("venv/lib/*/site-packages")
        (packages / "grader.pth").write_text("\n".join(import_paths()))
        yield Path(folder)


@pytest.fixture
def root(built):
    """Open to all, like Gradescope's own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield unpack(built[1], Path(folder, "autograder"))


def run(root, prefix, files, landlock=False):
    (packages,) = prefix.glob("venv/lib/*/site-packages")
    (packages / "kernel.pth").write_text("" if landlock else NO_LANDLOCK)
    return submit(root, files, {"PATH": os.defpath, "AUTOGRADER_PREFIX": str(prefix)})


def test_the_zip_has_gradescopes_shape_and_the_command_says_what_to_set(built):
    with zipfile.ZipFile(built[1]) as archive:
        executable = {member.filename for member in archive.infolist() if member.external_attr >> 16 & 0o111}
        assert executable == {"setup.sh", "run_autograder"}
        assert "torch" not in archive.read("requirements.txt").decode()
        assert evidence_file.loads(archive.read("solution-run.zip")).log.events
    assert "points to 10 and its timeout to 10 minutes" in built[2] and "task 4 (2)" in built[2]


def test_a_task_is_a_test_and_only_guidance_shows_before_publication(built, root, prefix):
    # It would stop the grading if the solution ran there.
    (root / "source/course/solutions/tiny/solution.py").write_text(
        (built[0].root / "solutions/tiny/solution.py").read_text().replace(FIT, f"{FIT}; 1 / 0")
    )
    stray = ('table["y"]', 'table["y"]\nundefined')
    leaky = submission(built[0], ("fit(X_train, y_train)", "fit(X, y)"), stray)
    results = run(root, prefix, {"work.zip": zipped({"tiny.ipynb": leaky})}, landlock=True)

    scored = [test for test in results["tests"] if "score" in test]
    assert [(test["score"], test["max_score"]) for test in scored] == [(4, 4), (2, 4), (2, 2), (0, 0)]
    assert results["score"] == 8 and {test["visibility"] for test in scored} == {"after_published"}
    leak = entry(results, "Method: No leakage")
    assert (leak["status"], leak["visibility"]) == ("failed", "visible") and "test rows" in leak["output"]
    assert leak["output"].splitlines()[0] in entry(results, "Task 2")["output"]
    shown = json.dumps([test for test in results["tests"] if test["visibility"] == "visible"])
    assert "NameError" in shown and "Features and targets" in shown and "The slopes fit" not in shown
    assert (results["stdout_visibility"], results["test_output_format"]) == ("hidden", "text")


@pytest.mark.parametrize("landlock", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_notebook_is_not_root_and_reaches_neither_source_nor_results(built, root, prefix, landlock):
    targets = [
        (f"{root}/source/course/solutions/tiny/checks.py", "r"),
        (f"{root}/source/solution-run.zip", "r"),
        (f"{root}/submission_metadata.json", "r"),
        (f"{root}/results/results.json", "a"),
        (f"{root}/run_autograder", "a"),
        ("/etc/passwd", "r"),
    ]
    results = run(
        root, prefix, {"a.ipynb": submission(built[0], (FIT, FIT + PRYING.format(targets)))}, landlock
    )
    reached = [] if landlock else ["/etc/passwd"]
    assert f"root: False, reached: {reached}" in entry(results, "Public checks")["output"]
    assert results["score"] == 10


@pytest.mark.parametrize(
    "hang",
    [
        "import time; time.sleep(3600)",
        pytest.param(
            "import itertools; sum(itertools.repeat(0))", marks=pytest.mark.slow, id="uninterruptible"
        ),
    ],
)
def test_a_hanging_notebook_keeps_what_it_earned(built, root, prefix, hang):
    settings = json.loads((root / "source/settings.json").read_text())
    (root / "source/settings.json").write_text(json.dumps(settings | {"wall_seconds": 8}))
    results = run(
        root, prefix, {"a.ipynb": submission(built[0], ("error = float(", f"{hang}\nerror = float("))}
    )
    assert (results["score"], results["extra_data"]["status"]) == (8, "graded")
    assert "Timeout" in entry(results, "Task 3")["output"]


@pytest.mark.parametrize(
    ("files", "status"),
    [
        pytest.param({}, "unreadable", marks=pytest.mark.slow),
        ({"a.ipynb": "%PDF"}, "unreadable"),
        pytest.param({"a.ipynb": bare_notebook("print(1)")}, "wrong_assignment", marks=pytest.mark.slow),
    ],
)
def test_what_cannot_be_graded_says_why(root, prefix, files, status):
    results = run(root, prefix, files)
    assert (results["score"], results["extra_data"]["status"]) == (0, status)
    assert entry(results, "Your submission")["visibility"] == "visible"


def test_a_fault_of_the_grader_is_explained_to_staff_alone(root, prefix):
    (root / "source/course/solutions/tiny/checks.py").write_text("raise ValueError('SECRET')")
    results = run(root, prefix, {"a.ipynb": bare_notebook("1")})
    assert [t["visibility"] for t in results["tests"] if "SECRET" in t["output"]] == ["hidden"]
    assert "not your grade" in entry(results, "The grader failed")["output"]


@pytest.mark.parametrize("python", ["exit 1", "exec sleep 3600"])
def test_there_is_a_result_even_if_the_grader_crashes_or_hangs(root, tmp_path, python):
    write_files(tmp_path, {"venv/bin/python": f"#!/bin/sh\n{python}"})
    (tmp_path / "venv/bin/python").chmod(0o755)
    script = root / "run_autograder"
    script.write_text(script.read_text().replace("--signal=KILL 580 ", "--signal=KILL 1 "))
    results = submit(root, {}, {"PATH": os.defpath, "AUTOGRADER_PREFIX": str(tmp_path)})
    assert results["extra_data"] == {"status": "grader_error", "needs_review": True}


@pytest.mark.parametrize("found", [sysconfig.get_python_version(), "3.8"])
def test_setup_brings_its_own_python_only_if_it_must(root, tmp_path, found):
    """Each program is a stand-in that notes its arguments."""
    programs = ["bin/apt-get", "bin/python3", "uv/bin/uv", "venv/bin/python"]
    for name in programs:
        write_files(tmp_path, {name: f'#!/bin/sh\necho "{name} $*" >> {tmp_path}/calls\necho {found}'})
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}/bin:{os.defpath}", "AUTOGRADER_PREFIX": str(tmp_path)}
    subprocess.run([root / "source/setup.sh"], env=environment, check=True, capture_output=True)
    calls = (tmp_path / "calls").read_text()
    wanted = f"--python {sys.version_info.major}.{sys.version_info.minor} {tmp_path}/venv"
    assert (wanted in calls, "python3 -m venv" in calls) == (found == "3.8", found != "3.8")
    assert f"--no-deps {root}/source/autograder-" in calls


def test_a_solution_too_slow_for_the_timeout_is_refused(built, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(built[0].root.parent / "cache"))
    monkeypatch.setattr(bundle, "_SLOWER", 10**9)
    with pytest.raises(AutograderError, match="may not finish in 10 minutes"):
        cli("gradescope", "tiny", "--course", built[0].root, "--out", tmp_path / "a.zip")
    assert not (tmp_path / "a.zip").exists()
