"""Grades a term's pending attempts in the background. Assignments take turns with the same workers.

The gradebooks are the queue, so a restart loses nothing.
"""

import logging
import threading
import time
from contextlib import suppress
from functools import partial

from filelock import Timeout

from autograder.gradebook.book import Gradebook
from autograder.gradebook.term import Term
from autograder.gradebook.upkeep import delete_unused_evidence
from autograder.model.errors import AutograderError, CourseError
from autograder.report.outputs import write_outputs
from autograder.workflows.grading.queue import RETRY_SECONDS, GradingQueue, WorkerPool
from autograder.workflows.grading.workers import POLL_SECONDS
from autograder.workflows.term import follow_term

TURN_SECONDS = 30
"""How long one assignment goes on starting notebooks while another waits."""
MOST_READY, READY_SECONDS = 2, 3600
"""How many assignments keep their grader and its libraries in memory, and for how long unused."""
_QUICK_TURN_SECONDS = 3
"""A turn puts off writing the class's files for this long, so that a single upload need not wait."""
_log = logging.getLogger(__name__)


class _Stopped(Exception):
    """The server is shutting down."""


class BackgroundGrader:
    """It also keeps the score and feedback files in step with what people change."""

    def __init__(self, term: Term, workers: WorkerPool | None = None) -> None:
        self._term, self._workers = term, workers or WorkerPool()
        self.problem = ""
        """What is wrong with the term's folder."""
        self._queues: dict[Gradebook, GradingQueue] = {}
        self._thread = threading.Thread(target=self._run, name="grading")
        self._stopping, self._woken = threading.Event(), threading.Event()
        self._write_at = 0.0
        self._written: dict[Gradebook, tuple[float, int]] = {}
        """When each one's files may next be written, and the last change that they show."""

    def queue(self, book: Gradebook) -> GradingQueue:
        hidden = (self._term.enclosing or self._term).folder
        return self._queues.get(book) or self._queues.setdefault(
            book, GradingQueue(book, hidden, self._woken.set)
        )

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A notebook that is running stays pending."""
        self._stopping.set()
        self._woken.set()
        self._thread.join()

    def read_course(self) -> None:
        self._follow_term(course_changed=True)
        for queue in self._all():
            queue.course.read()

    def refresh(self, book: Gradebook | None = None) -> None:
        """Follow the term's folder, and the course's files for one assignment or for all."""
        changes = [queue.course.refresh() for queue in ([self.queue(book)] if book else self._all())]
        self._follow_term(any(changes))

    def _follow_term(self, course_changed: bool) -> None:
        """A fault is noted and not raised, so that uploads and marking go on."""
        try:
            if course_changed:
                with suppress(CourseError):  # Each assignment's queue tells of it.
                    follow_term(self._term.enclosing or self._term)
            self._term.refresh()
            self.problem = ""
        except AutograderError as error:
            self.problem = str(error)

    def _all(self) -> list[GradingQueue]:
        return list(map(self.queue, self._term.books.values()))

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._woken.wait(POLL_SECONDS)
            self._woken.clear()
            # Each in turn, so that a fault in one holds up no other.
            for queue in self._all():
                try:
                    self._take_turn(queue)
                except _Stopped:
                    break
                except Exception as error:
                    queue.hold_up(error)
                self._close_graders(but=MOST_READY)
            self._keep_up()
        self._close_graders(but=0)
        for book in self._term.books.values():
            write_outputs(book)

    def _take_turn(self, queue: GradingQueue) -> None:
        if self._stopping.is_set():
            raise _Stopped
        if not queue.waiting:
            queue.get_ready(self._workers)
            return
        # Another process that holds the lock is grading the same attempts.
        with suppress(Timeout):
            with queue.book.grading_lock().acquire(timeout=0):
                queue.grade(self._workers, partial(self._may_go_on, queue))
            delete_unused_evidence(queue.book)

    def _may_go_on(self, queue: GradingQueue, seconds: float) -> bool:
        if self._stopping.is_set():
            raise _Stopped
        self._keep_up(write=seconds > _QUICK_TURN_SECONDS)
        return seconds < TURN_SECONDS or not any(other.waiting for other in self._all() if other is not queue)

    def _close_graders(self, but: int) -> None:
        ready = [queue for queue in list(self._queues.values()) if queue.is_ready]
        for place, queue in enumerate(sorted(ready, key=lambda queue: -queue.used_at)):
            if place >= but or time.monotonic() - queue.used_at > READY_SECONDS:
                queue.close_grader()

    def _keep_up(self, write: bool = True) -> None:
        try:
            self.refresh()
            if write:
                self._write_files()
        except Exception:  # Grading goes on.
            _log.exception("The term could not be brought up to date")

    def _write_files(self) -> None:
        """One assignment's. It rests between writes, so that they take a tenth of the time at most."""
        start = time.monotonic()
        if start < self._write_at:
            return
        states = {book: self._written.get(book, (0, -1)) for book in self._term.books.values()}
        for book, (not_before, written) in sorted(states.items(), key=lambda state: state[1]):
            if start >= not_before and (change := book.last_change()) != written:
                self._written[book] = start + RETRY_SECONDS, written
                try:
                    write_outputs(book)
                    self._written[book] = start, change
                except OSError as error:  # A spreadsheet can hold scores.csv open.
                    _log.error("The score and feedback files could not be written: %s", error)
                self._write_at = start + min(10 * (time.monotonic() - start), RETRY_SECONDS)
                return
