"""A parent that starts before its executor is confined as any other, and never left behind."""

from pathlib import Path

import numpy.ma
import psutil

from autograder.execute import Executor
from autograder.execute.executor import head_start
from tests.execute.notebooks import job, printed

HIDDEN = Path(numpy.ma.__file__)
PEEK = f"try: open({str(HIDDEN)!r})\nexcept PermissionError: print('hidden')"


def children():
    return {process.pid for process in psutil.Process().children()}


def test_the_next_executor_takes_it_and_hides_its_folders():
    before = children()
    with head_start():
        started = children() - before
        with Executor(hidden=[HIDDEN.parent]) as executor:
            assert printed(executor.run(job(PEEK))) == "hidden"
            assert children() - before == started != set()
    assert children() == before


def test_one_that_nobody_takes_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = children()
    with head_start():
        assert any(tmp_path.iterdir())
    assert children() == before and not any(tmp_path.iterdir())
