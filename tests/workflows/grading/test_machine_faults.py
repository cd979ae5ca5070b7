"""What the student's own limits did not cause is the grader's error, and never a zero."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.execute.test_isolation import wait_for_sleep
from tests.support.classroom import cli, submission, write_files
from tests.support.course import CONFIG, make_course

NO_RULES = CONFIG[: CONFIG.index("    invariants:")] + CONFIG[CONFIG.index("    tasks:") :]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_kernel_that_is_killed_from_outside_is_a_grader_error(tmp_path, runs, warm, number):
    course, out = make_course(tmp_path / "course", config=NO_RULES), tmp_path / "out"
    waits = submission(course, ("slopes = ", "__import__('subprocess').run(['sleep', '3'])\nslopes = "))
    command = "grade", "tiny", write_files(tmp_path / "in", {"s.ipynb": waits}), "--out", out

    def kill_the_kernel():
        started = wait_for_sleep(psutil.Process(warm._launcher._parent.pid))
        next(process for process in started if process.name() == "sleep").parent().send_signal(number)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(kill_the_kernel)
        cli(*command, "--course", course.root)
    result = json.loads((out / "s/result.json").read_text())
    assert (result["status"], result["final"]) == ("grader_error", False)
    assert "killed its Python" in result["reason"]

    cli(*command, "--course", course.root)
    assert json.loads((out / "s/result.json").read_text())["score"] == 10
