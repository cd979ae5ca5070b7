"""Ctrl-C, as a terminal sends it: to the whole process group."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError
from tests.support.classroom import read_rows, submission, write_files
from tests.support.course import make_course
from tests.support.web import eventually


@pytest.mark.slow
def test_ctrl_c_in_grade_keeps_what_was_graded_and_prints_no_traceback(tmp_path):
    def one_is_graded():
        assert process.poll() is None
        with suppress(AutograderError), Gradebook.open(out) as book:
            return book.attempts.progress()["graded"]

    course, out = make_course(tmp_path / "course"), tmp_path / "out"
    endless = submission(course, ("error =", "import time; time.sleep(50)\nerror ="))
    write_files(tmp_path, {"class/a.ipynb": endless, "class/b.ipynb": submission(course)})
    command = [
        sys.executable,
        "-m",
        "autograder",
        "grade",
        "tiny",
        "../class",
        "--out",
        out,
        "--workers",
        "2",
    ]
    with subprocess.Popen(
        command,
        cwd=course.root,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        eventually(one_is_graded)
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=40)[1]
    assert (process.returncode, said.splitlines()) == (
        130,
        ["Stopped. What was graded is stored. Run the same command again for the rest."],
    )
    assert [row["status"] for row in read_rows(out / "scores.csv")] == ["pending", "graded"]
