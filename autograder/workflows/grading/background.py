"""Grades pending attempts in the background. The gradebook is the queue, so a restart loses nothing."""

import logging
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from filelock import Timeout

from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs
from autograder.workflows.grading.opening import open_grader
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
        self._sandbox, self._workers, self._scheduler = sandbox, workers, scheduler
        self._thread = threading.Thread(target=self._run, name="grading")
        self._stopping = threading.Event()
        self._regrade = threading.Event()
        self._retry_at = self._write_at = 0.0
        self._written = -1

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A notebook that is running stays pending."""
        self._stopping.set()
        self._thread.join()

    def regrade(self) -> None:
        """Also take up results that are out of date or met a fault. An upload never moves others' scores."""
        self._retry_at = 0
        self._regrade.set()

    def _run(self) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            try:
                self._write_files()
                waiting = self._regrade.is_set() or self._book.attempts.pending()
                if waiting and time.monotonic() >= self._retry_at:
                    # Another process that holds the lock is grading the same attempts.
                    with suppress(Timeout, _Stopped), self._book.grading_lock().acquire(timeout=0):
                        self._grade()
            except Exception as error:
                self.problem, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
                _log.error("Grading is held up: %s", error, exc_info=not isinstance(error, AutograderError))
        with self._book:
            write_outputs(self._book)

    def _grade(self) -> None:
        book, setup = self._book, self._book.setup
        # A sandbox that was turned off for trusted notebooks must not stay off for uploads.
        sandbox = self._sandbox or (None if setup.sandbox == "none" else setup.sandbox)
        running = setup.model_copy(update={"sandbox": sandbox, "scheduler": self._scheduler})
        with open_grader(running, book.assignment.id, [book.folder]) as grader:
            book.configure(grader.assignment, setup, grader.score_key)
            outdated = book.attempts.outstanding(retry=True) if self._regrade.is_set() else []
            self._regrade.clear()
            attempts = list(dict.fromkeys([*book.attempts.pending(), *outdated]))
            with closing(
                grade_attempts(book, grader, attempts, self._workers, arrivals=self._poll)
            ) as graded:
                for _ in graded:
                    self.problem = ""
        self.problem = ""

    def _poll(self) -> list[int]:
        if self._stopping.is_set():
            raise _Stopped
        self._write_files()
        return self._book.attempts.pending()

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
