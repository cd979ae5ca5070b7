"""What one served assignment has to grade, and how far that has come."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.gradebook.book import Gradebook, Setup
from autograder.model.errors import AutograderError
from autograder.workflows.course_watcher import CourseWatcher
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.opening import open_grader
from autograder.workflows.grading.receive import undo_empty_upload
from autograder.workflows.grading.scheduler import grade_attempts
from autograder.workflows.grading.workers import worker_count

RETRY_SECONDS = 60
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerPool:
    """Where uploads run, and how many at once."""

    sandbox: str | None = None
    count: int | None = None
    scheduler: str | None = None


class GradingQueue:
    """Pages read it and ask for a regrade. One thread grades."""

    def __init__(self, book: Gradebook, hidden: Path, wake: Callable[[], None]) -> None:
        """`hidden` is the folder that notebooks must not read, which holds the gradebook."""
        self.book, self._hidden = book, hidden
        self.wake = wake
        """Call it after an upload, so that grading starts at once."""
        self.course = CourseWatcher(book)
        self.problem = ""
        """Why nothing can be graded. It is for staff alone, as it can quote the solution."""
        self._regrade_asked = threading.Event()
        self._to_regrade: list[int] = []
        self._regrade_size = 0
        self._retry_at = 0.0
        self._failed_version = ""
        self._expects_upload = False
        self._open = ExitStack()
        self._kept: tuple[str, Setup, Grader] | None = None
        """The open grader, after the version of the course and the setup that it was opened for."""
        self.used_at = 0.0

    @property
    def regrading(self) -> tuple[int, int] | None:
        """How many attempts a regrade has done, and of how many."""
        if self._regrade_asked.is_set():
            return 0, len(self.book.attempts.outstanding(retry=True))
        left = len(self._to_regrade)
        return (self._regrade_size - left, self._regrade_size) if left else None

    @property
    def waiting(self) -> bool:
        may_try = self.course.version != self._failed_version or time.monotonic() >= self._retry_at
        return may_try and bool(
            self._regrade_asked.is_set() or self._to_regrade or self.book.attempts.pending()
        )

    def regrade(self) -> None:
        """Also take up results that are out of date or met a fault. An upload never moves others' scores."""
        self._retry_at = 0
        self._regrade_asked.set()
        self.wake()

    def expect_upload(self) -> None:
        """A student has the form before them, so the grader can load while they choose a file."""
        self._expects_upload = True
        self.wake()

    def get_ready(self, workers: WorkerPool) -> None:
        """A fault shows when there is something to grade."""
        expected, self._expects_upload = self._expects_upload, False
        if expected and not (workers.scheduler or self.problem or self.course.problem):
            with suppress(Exception):
                kept = self._kept
                grader = self._grader(workers)
                if self._kept is not kept:
                    threading.Thread(target=_prepare_quietly, args=[grader], daemon=True).start()

    @property
    def is_ready(self) -> bool:
        return self._kept is not None

    def close_grader(self) -> None:
        self._kept = None
        self._open.close()

    def hold_up(self, error: Exception) -> None:
        self.close_grader()
        self.problem, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
        self._failed_version, self._to_regrade = self.course.version, []
        self._regrade_asked.clear()
        _log.error(
            "Grading of %s is held up: %s",
            *(self.book.assignment.id, error),
            exc_info=not isinstance(error, AutograderError),
        )

    def grade(self, workers: WorkerPool, may_go_on: Callable[[float], bool]) -> None:
        """Start attempts for as long as `may_go_on`, which is given the seconds so far, and finish those."""
        self.course.refresh()
        book, setup, version = self.book, self.book.setup, self.course.version
        if self._regrade_asked.is_set():
            self.close_grader()  # Staff may have changed what no watched file shows, such as a library.
        grader = self._grader(workers)
        book.configure(grader.assignment, setup, grader.score_key)
        if self.course.version != version or self.course.problem:
            self.course.read()
        if self._regrade_asked.is_set():
            self._to_regrade = book.attempts.outstanding(retry=True)
            self._regrade_size = len(self._to_regrade)
            self._regrade_asked.clear()
        start = time.monotonic()

        def goes_on() -> bool:
            # What waits after an edit to the course is left for a grader that has read it.
            allowed = may_go_on(time.monotonic() - start)
            return allowed and self.course.version == version and not self._regrade_asked.is_set()

        self._work(grader, worker_count(workers.count, workers.scheduler), goes_on)
        self.problem, self.used_at = "", time.monotonic()
        if workers.scheduler:  # An idle cluster may shrink, or go.
            self.close_grader()

    def _grader(self, workers: WorkerPool) -> Grader:
        setup, version = self.book.setup, self.course.version
        # A sandbox that was turned off for trusted notebooks must not stay off for uploads.
        sandbox = workers.sandbox or (None if setup.sandbox == "none" else setup.sandbox)
        running = setup.model_copy(update={"sandbox": sandbox, "scheduler": workers.scheduler})
        if self._kept is None or self._kept[:2] != (version, running):
            self.close_grader()
            opening = open_grader(running, self.book.assignment.id, [self._hidden], warm=True)
            self._kept = version, running, self._open.enter_context(opening)
        self.used_at = time.monotonic()
        return self._kept[2]

    def _work(self, grader: Grader, workers: int, goes_on: Callable[[], bool]) -> None:
        under_way: set[int] = set()

        def next_attempts() -> list[int]:
            """Only a few are handed over at a time, so that a turn can end."""
            wanted = dict.fromkeys([*self.book.attempts.pending(), *self._to_regrade] if goes_on() else [])
            new = [attempt for attempt in wanted if attempt not in under_way][: 2 * workers - len(under_way)]
            under_way.update(new)
            return new

        with closing(grade_attempts(self.book, grader, [], workers, arrivals=next_attempts)) as graded:
            for attempt, _, _ in graded:
                if attempt.status == "pending":
                    undo_empty_upload(self.book, grader, attempt)
                under_way.discard(attempt.id)
                self._to_regrade = [other for other in self._to_regrade if other != attempt.id]
                self.problem = ""


def _prepare_quietly(grader: Grader) -> None:
    with suppress(Exception):
        grader.prepare()
