from contextlib import contextmanager

import pytest

from autograder.execute import Executor
from autograder.workflows.grading import opening
from tests.support.course import make_course


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        with Executor(preload=["pandas", "sklearn"]) as executor:
            yield executor


class Counting:
    """The real sandbox, shared between tests. A notebook that holds `faulty` meets a fault of the grader."""

    def __init__(self, executor):
        self.executor, self.jobs, self.faulty = executor, [], None

    def run(self, job):
        self.jobs.append(job)
        if self.faulty and any(self.faulty in cell.source for cell in job.notebook.cells):
            raise RuntimeError("The disk is full.")
        return self.executor.run(job)

    def take(self):
        """How many notebooks ran since this was last asked."""
        count, self.jobs = len(self.jobs), []
        return count


@pytest.fixture
def runs(warm, monkeypatch):
    counting = Counting(warm)
    monkeypatch.setattr(opening, "make_executor", contextmanager(lambda *_: (yield counting)))
    return counting


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")
