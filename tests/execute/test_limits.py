"""Hangs, deaths and exhausted resources cost their own cell, and the rest is graded."""

import itertools
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from autograder.checks import ask
from autograder.course.config import Limits
from autograder.execute import Executor, connection
from autograder.execute.launcher import SandboxError
from autograder.execute.meter import WALL_BACKSTOP, Meter
from autograder.execute.run import MAX_RESTARTS
from tests.execute.notebooks import FIT, events, job, printed, snapshots, statuses

QUICK = {"cell_seconds": 0.5}
DIE = "import os\nos._exit(0)"
SPIN = "while True:\n    pass"


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(connection, "_GRACE_SECONDS", 0.5)


@pytest.mark.parametrize(
    "hang",
    [
        SPIN,
        "import time\ntime.sleep(600)",
        "import threading\nthreading.Event().wait()",
        "!while true; do :; done",
        "while True:\n    print('again')",
        "while True:\n    model.predict([[x]])",
    ],
)
def test_a_hang_is_interrupted_and_keeps_what_the_cell_had_done(executor, hang):
    evidence = executor.run(job(FIT, f"x = 1\n{hang}", "x", limits=QUICK))
    assert statuses(evidence) == ["ok", "timeout", "ok"]
    assert (printed(evidence), evidence.log.stats["restarts"], events(evidence, "gap")) == ("1", 0, [])


@pytest.mark.parametrize(
    ("fatal", "status", "message"),
    [
        (DIE, "died", "exit code 0"),
        ("import ctypes\nctypes.string_at(0)", "died", "Segmentation fault"),
        ("import os\nos.kill(os.getpid(), 9)", "died", "killed"),
        ("import os\nos.closerange(3, 512)", "died", "ended Python"),
        ("import os\nos.kill(os.getpid(), 19)", "timeout", "0.5 seconds"),
        ("import time\nwhile True:\n    try: time.sleep(9)\n    except: pass", "timeout", "0.5 seconds"),
    ],
)
def test_after_a_death_the_state_is_rebuilt_and_no_event_counts_twice(executor, fatal, status, message):
    first = f"# Task 1\n{FIT}\nimport numpy\nx = numpy.random.rand()\nopen('log', 'a').write('once')"
    last = "# Task 3\nmodel.predict([[1.0]])\nprint(open('log').read())"
    evidence = executor.run(
        job(first, f"# Task 2\nprint('so far')\n{fatal}", last, names=["x"], limits=QUICK)
    )
    assert statuses(evidence) == ["ok", status, "ok"]
    assert message in evidence.log.cells[1].error.message
    assert (printed(evidence, 1), printed(evidence)) == ("so far", "once")
    (fit,), (prediction,) = events(evidence, "fit"), events(evidence, "predict")
    assert prediction.fit == fit.id
    before, *after = [values for _, values in snapshots(evidence)]
    assert after == [before, before] and "x" in before
    assert not events(evidence, "gap")


def test_a_fit_made_just_before_a_death_is_not_taken_back(executor):
    assert len(events(executor.run(job(f"{FIT}\n{DIE}")), "fit")) == 1


def test_a_cell_that_hung_is_not_replayed(executor):
    evidence = executor.run(job("x = 1", f"x = 2\n{SPIN}", DIE, "x", limits=QUICK))
    assert (statuses(evidence), printed(evidence)) == (["ok", "timeout", "died", "ok"], "1")


def test_endless_deaths_are_given_up_for_a_person_to_see(executor):
    evidence = executor.run(job(*[DIE] * (MAX_RESTARTS + 2)))
    assert statuses(evidence)[-2:] == ["died", "not_run"]
    assert [gap.tampering for gap in events(evidence, "gap")] == [False]


def test_the_notebook_has_a_limit_of_its_own(executor):
    evidence = executor.run(job("x = 1", SPIN, "x = 2", names=["x"], limits={"notebook_seconds": 0.5}))
    assert statuses(evidence) == ["ok", "timeout", "not_run"]
    assert snapshots(evidence)[-1] == ("3", {"x": 1})


@pytest.mark.parametrize(("body", "answers"), [("time.sleep(600)", 2), ("os._exit(0)", 1)])
def test_a_function_that_never_returns_loses_no_variable(executor, body, answers):
    public = "from autograder.checks import public\n@public(1)\ndef calls(f):\n    f()"
    cell = f"# Task 1\nimport os, time\nx = 1\ndef f():\n    {body}"
    asks = [ask("f()"), ask("x + 1")]
    evidence = executor.run(
        job(cell, "# Task 2\nf = int", names=["x"], asks=asks, public_checks=public, limits=QUICK)
    )
    (_, values), (_, later), _ = snapshots(evidence)
    assert (values["x"], len(values), len(later)) == (1, answers, 3)
    assert not any(check.passed for check in events(evidence, "public_check"))
    assert not events(evidence, "gap")


@pytest.mark.parametrize(
    ("greedy", "restarts"),
    [
        ("import numpy\nnumpy.ones(1 << 28)", 0),
        ("pile = []\nwhile len(pile) < 2000:\n    pile.append(b'x' * (1 << 20))", 1),
        ("import mmap, time\npile = mmap.mmap(-1, 700 << 20)\npile[::4096] = bytes(700 << 8)", 1),
    ],
    ids=["at-once", "bit-by-bit", "shared-mapping"],
)
def test_exhausted_memory_leaves_room_for_later_cells(executor, greedy, restarts):
    evidence = executor.run(job("x = 1", greedy, "len(b'x' * (100 << 20)) and x", limits={"memory_mb": 256}))
    assert "memory" in evidence.log.cells[1].error.hint + evidence.log.cells[1].error.message
    assert (printed(evidence), evidence.log.stats["restarts"], events(evidence, "gap")) == ("1", restarts, [])


def test_a_cell_that_fails_while_the_machine_is_out_of_memory_is_not_the_students_fault(
    executor, monkeypatch
):
    monkeypatch.setattr(connection, "machine_oom_kills", itertools.count().__next__)
    assert statuses(executor.run(job("x = 1"))) == ["ok"]
    with pytest.raises(SandboxError, match="ran out of memory"):
        executor.run(job("raise RuntimeError('A worker was terminated abruptly')"))


def test_a_full_machine_disk_is_not_the_students_fault(executor, monkeypatch):
    full = job("raise OSError(28, 'No space left on device')")
    assert statuses(executor.run(full)) == ["error"]
    monkeypatch.setattr(connection.shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    with pytest.raises(SandboxError, match="is full"):
        executor.run(full)


@pytest.mark.parametrize(
    "fill",
    [
        "open('big', 'wb').write(bytes(9 << 20))\n",
        "for n in range(9):\n    open(f'part{n}', 'wb').write(bytes(1 << 20))",
        "import tempfile\nheld = [tempfile.TemporaryFile() for _ in 'abc']\n"
        "[file.write(bytes(2 << 20)) for file in held]",
        "import os\nfor n in range(1500):\n    os.mkdir('deeper')\n    os.chdir('deeper')",
    ],
    ids=["one-file", "many-files", "deleted-files", "deep-folders"],
)
def test_a_full_disk_costs_the_cell_and_is_cleared(executor, fill):
    where = "import os\nprint(os.getcwd())"
    evidence = executor.run(job(where, fill, "open('after', 'w').write('ok')", limits={"disk_mb": 4}))
    error = evidence.log.cells[1].error
    assert "disk" in error.message
    assert statuses(evidence)[2] == "ok"
    assert not Path(printed(evidence, 0)).exists()


def test_waiting_for_a_core_is_not_charged_and_sleeping_is(tmp_path, monkeypatch):
    clock = itertools.count(step=0.25)
    monkeypatch.setattr("autograder.execute.meter.time", type("Clock", (), {"monotonic": clock.__next__}))
    monkeypatch.setattr(Meter, "_cpu_seconds", lambda self: 0.0)
    charged = []
    for work in ("while True: pass", "input()"):
        command = [sys.executable, "-uSc", f"print()\n{work}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            while work == "input()" and psutil.Process(process.pid).status() != psutil.STATUS_SLEEPING:
                pass
            charged.append(Meter(process.pid, tmp_path, Limits()).sample(may_be_asleep=True))
            process.kill()
    assert charged == [0.25 / WALL_BACKSTOP, 0.25]


def test_a_timeout_spares_a_kernel_that_is_a_launchers_child(tmp_path, monkeypatch):
    """So it is in a Windows venv."""
    (launcher := tmp_path / "python").write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    with Executor(sandbox="none") as executor:
        evidence = executor.run(
            job("x = 1\nimport os\nos.system('sleep 600')\nwhile True: pass", "x", limits=QUICK)
        )
    assert (statuses(evidence), printed(evidence), evidence.log.stats["restarts"]) == (
        ["timeout", "ok"],
        "1",
        0,
    )
