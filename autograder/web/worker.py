"""Grades pending attempts in the background. The gradebook is the queue, so a restart loses nothing."""

import logging
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from filelock import Timeout
from joblib import cpu_count

from autograder.gradebook.book import Gradebook, Setup
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs
from autograder.workflows.grading.batch import grade_attempts
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.opening import open_grader

POLL_SECONDS = 0.5
RETRY_SECONDS = 60
_log = logging.getLogger(__name__)


def last_change(book: Gradebook) -> int:
    return max((change.id for change in book.history(limit=1)), default=0)


class Worker:
    """It also keeps the score and feedback files in step with what people change."""

    def __init__(self, folder: Path, sandbox: str | None = None, workers: int | None = None) -> None:
        self.problem = ""
        """Why nothing can be graded. It is for staff alone, as it can quote the solution."""
        self._book = Gradebook.open(folder)
        self._sandbox, self._workers = sandbox, workers or cpu_count()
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
        folder = self._book.folder
        while not self._stopping.wait(POLL_SECONDS):
            try:
                self._write_files()
                if time.monotonic() >= self._retry_at and (self._regrade.is_set() or self._pending()):
                    # Another process that holds the lock is grading the same attempts.
                    with suppress(Timeout), self._book.grading_lock().acquire(timeout=0):
                        self._grade()
            except Exception as error:
                self.problem, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
                _log.error("Grading is held up: %s", error, exc_info=not isinstance(error, AutograderError))
        self._book.close()
        with Gradebook.open(folder) as book:
            write_outputs(book)

    def _pending(self) -> list[int]:
        return [
            row[0] for row in self._book.rows("SELECT id FROM attempts WHERE status = 'pending' ORDER BY id")
        ]

    def _grade(self) -> None:
        setup = self._book.setup
        # A sandbox that was turned off for trusted notebooks must not stay off for uploads.
        sandbox = self._sandbox or (None if setup.sandbox == "none" else setup.sandbox)
        running = Setup(**{**dict(setup), "sandbox": sandbox})
        with (
            ThreadPoolExecutor(self._workers) as pool,
            open_grader(running, self._book.assignment.id, [self._book.folder]) as grader,
            # Closed before the kernels are, so that a run which we cut short can record no result.
            Gradebook.open(self._book.folder) as recording,
        ):
            self._book.configure(grader.assignment, setup, grader.score_key)
            queued = self._book.attempts.outstanding(retry=True) if self._regrade.is_set() else []
            self._regrade.clear()
            under_way: dict[int, Future[None]] = {}
            while not self._stopping.is_set():
                for attempt in [attempt for attempt, future in under_way.items() if future.done()]:
                    under_way.pop(attempt).result()
                    self.problem = ""
                # Read afresh, so that one endless notebook does not hold up those that came after it.
                waiting = [a for a in dict.fromkeys([*self._pending(), *queued]) if a not in under_way]
                if not waiting and not under_way:
                    self.problem = ""
                    return
                for attempt in waiting[: 2 * self._workers - len(under_way)]:
                    under_way[attempt] = pool.submit(_grade_one, recording, grader, attempt)
                queued = [attempt for attempt in queued if attempt not in under_way]
                wait(under_way.values(), POLL_SECONDS, FIRST_COMPLETED)
                self._write_files()

    def _write_files(self) -> None:
        """It rests between writes, so that a large class's files take a tenth of the time at most."""
        start = time.monotonic()
        if start >= self._write_at and (change := last_change(self._book)) != self._written:
            self._write_at = start + RETRY_SECONDS
            try:
                write_outputs(self._book)
            except OSError as error:  # A spreadsheet can hold scores.csv open. Grading goes on.
                _log.error("The score and feedback files could not be written: %s", error)
                return
            self._written, self._write_at = change, start + 10 * (time.monotonic() - start)


def _grade_one(book: Gradebook, grader: Grader, attempt: int) -> None:
    list(grade_attempts(book, grader, [attempt], workers=1))
