"""Grades pending attempts in the background. The gradebook is the queue, so a restart loses nothing."""

import logging
import threading
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from filelock import Timeout

from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs
from autograder.workflows.course_watcher import CourseWatcher
from autograder.workflows.grading.opening import open_grader
from autograder.workflows.grading.receive import undo_empty_upload
from autograder.workflows.grading.scheduler import grade_attempts
from autograder.workflows.grading.workers import POLL_SECONDS

RETRY_SECONDS = 60
_log = logging.getLogger(__name__)


class _Stopped(Exception):
    """The server is shutting down."""


class BackgroundGrader:
    """It also keeps the score and feedback files in step with what people change."""

    def __init__(
        self,
        folder: Path,
        sandbox: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.problem = ""
        """Why nothing can be graded. It is for staff alone, as it can quote the solution."""
        self._book = Gradebook.open(folder)
        self.course = CourseWatcher(self._book)
        self.regrading: tuple[int, int] | None = None
        """How many attempts a regrade has done, and of how many."""
        self._sandbox, self._workers, self._scheduler = sandbox, workers, scheduler
        self._thread = threading.Thread(target=self._run, name="grading")
        self._stopping = threading.Event()
        self._regrade = threading.Event()
        self._retry_at = self._write_at = 0.0
        self._written = -1
        self._failed_version = ""

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A notebook that is running stays pending."""
        self._stopping.set()
        self._thread.join()

    def regrade(self) -> None:
        """Also take up results that are out of date or met a fault. An upload never moves others' scores."""
        self._retry_at = 0
        if self.regrading is None:
            self.regrading = 0, len(self._book.attempts.outstanding(retry=True))
        self._regrade.set()

    def _run(self) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            try:
                self.course.refresh()
                self._write_files()
                waiting = self._regrade.is_set() or self._book.attempts.pending()
                edited = self.course.version != self._failed_version
                if waiting and (edited or time.monotonic() >= self._retry_at):
                    # Another process that holds the lock is grading the same attempts.
                    with suppress(Timeout, _Stopped), self._book.grading_lock().acquire(timeout=0):
                        self._grade()
            except Exception as error:
                self.problem, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
                self._failed_version, self.regrading = self.course.version, None
                _log.error("Grading is held up: %s", error, exc_info=not isinstance(error, AutograderError))
        with self._book:
            write_outputs(self._book)

    def _grade(self) -> None:
        book, setup, version = self._book, self._book.setup, self.course.version
        # A sandbox that was turned off for trusted notebooks must not stay off for uploads.
        sandbox = self._sandbox or (None if setup.sandbox == "none" else setup.sandbox)
        running = setup.model_copy(update={"sandbox": sandbox, "scheduler": self._scheduler})
        with open_grader(running, book.assignment.id, [book.folder]) as grader:
            book.configure(grader.assignment, setup, grader.score_key)
            if self.course.version != version or self.course.problem:
                self.course.read()
            pending = book.attempts.pending()
            outdated = book.attempts.outstanding(retry=True) if self._regrade.is_set() else []
            self._regrade.clear()
            left = set(outdated)
            self.regrading = (0, len(outdated)) if left else None
            attempts, arrivals = list(dict.fromkeys([*pending, *outdated])), partial(self._poll, version)
            with closing(grade_attempts(book, grader, attempts, self._workers, arrivals=arrivals)) as graded:
                for attempt, _, _ in graded:
                    if attempt.status == "pending":
                        undo_empty_upload(book, grader, attempt)
                    left.discard(attempt.id)
                    self.regrading = (len(outdated) - len(left), len(outdated)) if left else None
                    self.problem = ""
        self.problem = ""

    def _poll(self, version: str) -> list[int]:
        """What arrives after an edit to the course waits for a grader that has read it."""
        if self._stopping.is_set():
            raise _Stopped
        self.course.refresh()
        self._write_files()
        return self._book.attempts.pending() if self.course.version == version else []

    def _write_files(self) -> None:
        """It rests between writes, so that a large class's files take a tenth of the time at most."""
        start = time.monotonic()
        if start >= self._write_at and (change := self._book.last_change()) != self._written:
            self._write_at = start + RETRY_SECONDS
            try:
                write_outputs(self._book)
            except OSError as error:  # A spreadsheet can hold scores.csv open. Grading goes on.
                _log.error("The score and feedback files could not be written: %s", error)
                return
            self._written, self._write_at = change, start + 10 * (time.monotonic() - start)
