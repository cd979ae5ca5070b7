"""What student code cannot do, as root and as an ordinary user, and under older versions of Landlock."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from autograder.execute import Executor
from autograder.execute.launcher import SandboxError
from autograder.execute.linux import landlock
from tests.execute.isolation_trials import ALLOWED, REFUSED
from tests.execute.notebooks import job, printed, statuses

CHECKOUT = Path(__file__).parents[2]
ORDINARY = 54321
NATIVE = landlock.abi_version()
PASSES_OVER_FILE_MODES = 0b110


def as_user(who):
    """The command that starts Python as that kind of user."""
    if (who == "root") == (os.getuid() == 0) and who != "user-without-namespaces":
        return [sys.executable]
    if os.getuid() != 0 or not shutil.which("setpriv"):
        pytest.skip("changing user needs root and setpriv")
    command = ["setpriv", f"--reuid={ORDINARY}", f"--regid={ORDINARY}", "--clear-groups"]
    if who == "user-without-namespaces":
        # With Python in root's home, the kernel keeps this capability and so cannot enter a namespace.
        return [*command, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search", sys.executable]
    for python in (sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"):
        trial = subprocess.run(
            [*command, "env", python, "-c", f"import json; open({__file__!r})"], capture_output=True
        )
        if trial.returncode == 0:
            return [*command, python]
    pytest.skip("no ordinary user can read this Python and this checkout")


@pytest.fixture(
    scope="module",
    params=[
        ("root", NATIVE),
        ("user", NATIVE),
        ("user", 1),
        *(
            pytest.param(case, marks=pytest.mark.slow)
            for case in [
                ("root", 1),
                ("user", 2),
                ("user", 3),
                ("user", 5),
                ("user-without-namespaces", NATIVE),
            ]
        ),
    ],
    ids=lambda case: f"{case[0]}-landlock-{case[1]}",
)
def report(request):
    who, abi = request.param
    command = [*as_user(who), "-m", "tests.execute.isolation_trials"]
    with tempfile.TemporaryDirectory() as base:
        Path(base).chmod(0o777)
        environment = {"PATH": os.defpath, "PYTHONPATH": sysconfig.get_path("purelib"), "HOME": base}
        done = subprocess.run(
            [*command, base, str(min(abi, NATIVE))],
            cwd=CHECKOUT,
            env=environment,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_each_way_out_raises_an_ordinary_error_that_costs_nothing(report):
    assert report["attempts"] == dict.fromkeys(REFUSED, "refused") | dict.fromkeys(ALLOWED, "allowed")
    assert report["harm"] == {"sockets": 0, "files": [], "process": False}
    assert report["gaps"] == []


def test_the_kernel_is_not_root_and_inherits_no_secret(report):
    kernel = report["kernel"]
    assert kernel["uid"] != 0 and kernel["capabilities"] & ~PASSES_OVER_FILE_MODES == 0
    assert (kernel["environment"], kernel["host_memory"], kernel["own_memory"]) == (False, False, True)
    assert not Path(kernel["folder"]).exists()


def test_a_flood_of_processes_is_stopped_and_none_outlives_the_run(report):
    assert report["flood"]["status"] in ("error", "died")
    assert report["flood"]["started"] < 16 or report["flood"]["status"] == "died"
    assert report["flood"]["survivors"] == []


def test_an_orphan_does_not_outlive_the_run(executor):
    assert not psutil.pid_exists(int(printed(executor.run(job("!sleep 60 >/dev/null 2>&1 & echo $!")))))


def test_planted_links_are_never_followed(executor, tmp_path):
    (victim := tmp_path / "victim").write_text("intact")
    (data := tmp_path / "t.csv").write_text("rows")
    plant = f"""import os
os.remove('data/t.csv')
os.symlink({str(victim)!r}, 'data/t.csv')
os.symlink({str(tmp_path)!r}, 'folder')
os.mkdir('unlistable', 0)
os._exit(0)"""
    evidence = executor.run(job(plant, "open('data/t.csv').read()", files={"data/t.csv": data}))
    assert (printed(evidence), victim.read_text()) == ("'rows'", "intact")


def test_a_killed_grader_leaves_no_kernel_and_no_folder(tmp_path):
    script = """
from autograder.execute import Executor
from tests.execute.notebooks import job
with Executor() as executor:
    executor.run(job("!sleep 60"))
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=CHECKOUT, env=environment) as grader:
        started = wait_for_sleep(psutil.Process(grader.pid))
        grader.kill()
    _, alive = psutil.wait_procs(started, timeout=30)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert list(tmp_path.iterdir()) == []


def wait_for_sleep(ancestor):
    for _ in range(2400):
        started = ancestor.children(recursive=True)
        with contextlib.suppress(psutil.NoSuchProcess):
            if any(process.name() == "sleep" for process in started):
                return started
        time.sleep(0.05)
    pytest.fail("the notebook never started")


def test_a_killed_parent_is_the_graders_fault_and_is_replaced():
    with Executor() as executor, ThreadPoolExecutor(1) as thread:
        running = thread.submit(executor.run, job("!sleep 60"))
        parent = psutil.Process(executor._launcher._parent.pid)
        wait_for_sleep(parent)
        parent.kill()
        with pytest.raises(SandboxError, match="parent process"):
            running.result()
        assert printed(executor.run(job("1 + 1"))) == "2"


@pytest.mark.parametrize(
    ("lack", "remedy"),
    [
        (lambda patch: patch.setattr(landlock, "abi_version", lambda: 0), "Linux 5.13"),
        (lambda patch: patch.setitem(sys.modules, "pyseccomp", None), "libseccomp2"),
        (lambda patch: patch.setattr(sys, "platform", "darwin"), "--sandbox container"),
    ],
)
def test_without_isolation_the_grader_refuses_and_names_the_remedy(monkeypatch, lack, remedy):
    lack(monkeypatch)
    with pytest.raises(SandboxError, match=remedy), Executor():
        pass


def test_one_students_processes_do_not_count_against_another(executor):
    start = "import subprocess\nchildren = [subprocess.Popen(['sleep', '60']) for _ in range(12)]"
    limits = {"processes": 16, "cell_seconds": 1}
    with ThreadPoolExecutor(2) as threads:
        runs = list(threads.map(executor.run, [job(start, "children[0].wait()", limits=limits)] * 2))
    assert [statuses(run) for run in runs] == [["ok", "timeout"]] * 2
