"""The one scheduler, for `grade`, `regrade` and uploads. Workers run and judge; only the caller records.

Where notebooks run, here or on a Dask cluster, is up to the grader's executor (see `opening`).
"""

import logging
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from autograder.gradebook.attempts import Attempt, GradedAttempt, keep_evidence
from autograder.gradebook.book import Gradebook
from autograder.gradebook.integrity import Damaged
from autograder.model.errors import CannotRun
from autograder.model.evidence import Evidence
from autograder.model.evidence_file import EvidenceError
from autograder.model.notebook import Unreadable
from autograder.model.results import Result
from autograder.report.outputs import write_student
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.stored import stored_submission
from autograder.workflows.grading.workers import in_forks, in_threads, worker_count

WORTH_FORKING = 16

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class Graded(NamedTuple):
    attempt: Attempt
    ran: bool
    damage: str
    """What was found damaged in the store, if anything."""


class _Job(NamedTuple):
    attempt: Attempt
    before: Result | None
    rerun: bool


class _Done(NamedTuple):
    outcome: GradedAttempt | None
    """None leaves the stored result as it is."""
    ran: bool = False
    damage: str = ""


def grade_attempts(
    book: Gradebook,
    grader: Grader,
    attempts: Sequence[int],
    workers: int | None = None,
    *,
    rerun: bool = False,
    may_fork: bool = False,
    arrivals: Callable[[], Iterable[int]] = list,
) -> Generator[Graded, None, None]:
    """Yields as each result is stored. The caller holds the grading lock.

    `arrivals` is asked all along for attempts to take up ahead of the rest. What it raises ends the work.
    Only a process with no busy threads of its own `may_fork`, which re-scores on all cores.
    """
    taken = set(attempts)

    def jobs(ids: Iterable[int]) -> Iterator[_Job]:
        return (_Job(one, book.attempts.result(one), rerun) for one in map(book.attempts.get, ids))

    def new_jobs() -> Iterator[_Job]:
        new = [attempt for attempt in arrivals() if attempt not in taken]
        taken.update(new)
        return jobs(new)

    def record(attempt: Attempt, done: _Done) -> Graded:
        if done.damage:
            _log.error("%s", done.damage)
        if done.outcome:
            book.attempts.record(attempt, done.outcome, grader.score_key)
            write_student(book, attempt.student, done.outcome)
        return Graded(attempt, done.ran, done.damage)

    workers = worker_count(workers)
    assessor = _Assessor(grader, book.folder, threading.Semaphore(workers))
    left = dict.fromkeys(attempts)
    stored = [] if rerun else [one.id for one in map(book.attempts.get, attempts) if one.evidence]
    if may_fork and sys.platform == "linux" and workers > 1 and len(stored) >= WORTH_FORKING:
        grader.prepare()
        for job, rescored in in_forks(assessor.rescore, jobs(stored), workers):
            if rescored.outcome:
                del left[job.attempt.id]
                yield record(job.attempt, rescored)
    # With one thread more, the next notebook runs while the last is judged and stored.
    for job, done in in_threads(assessor.grade, jobs(left), workers + 1, new_jobs):
        yield record(job.attempt, done)


@dataclass(frozen=True)
class _Assessor:
    grader: Grader
    folder: Path
    running: threading.Semaphore
    preparing: threading.Lock = field(default_factory=threading.Lock)
    prepared: threading.Event = field(default_factory=threading.Event)

    def grade(self, job: _Job) -> _Done:
        # A notebook that needs none of the solution's fits runs beside it.
        self._prepare(wait=bool(job.attempt.evidence) and not job.rerun)
        done = self._grade(job)
        self._prepare(wait=True)  # No outcome stands without a sound solution.
        return done

    def _prepare(self, wait: bool) -> None:
        """In a worker, so that the caller can be stopped while the solution runs."""
        if not self.prepared.is_set() and self.preparing.acquire(blocking=wait):
            try:
                if not self.prepared.is_set():
                    with self.running:
                        self.grader.prepare()
                    self.prepared.set()
            finally:
                self.preparing.release()

    def _grade(self, job: _Job) -> _Done:
        rescored = _Done(None) if job.rerun else self.rescore(job)
        if rescored.outcome:
            return rescored
        try:
            outcome = self._run(job.attempt)
        except Damaged as damage:
            if job.before and job.before.status == "graded":
                return _Done(None, damage=str(damage))
            return _Done(
                GradedAttempt(self.grader.assignment.unscored("grader_error", str(damage))),
                damage=str(damage),
            )
        return _Done(outcome, outcome.evidence is not None, rescored.damage)

    def rescore(self, job: _Job) -> _Done:
        """It has no outcome if the notebook must run again."""
        attempt, before = job.attempt, job.before
        try:
            evidence = attempt.load_evidence(self.folder)
        except EvidenceError as error:
            return _Done(None, damage=f"Attempt {attempt.number} of {attempt.student!r} ran again. {error}")
        if not (before and evidence and self._stands(attempt, evidence)):
            return _Done(None)
        try:
            result = self.grader.rejudge(evidence, before, attempt.score_key)
        except Exception as error:
            result = self._fault(attempt, error)
        return _Done(GradedAttempt(result, attempt.evidence, attempt.run_key, evidence.log.cells))

    def _run(self, attempt: Attempt) -> GradedAttempt:
        place, key = attempt.evidence, attempt.run_key
        try:
            submission = stored_submission(attempt, self.folder, self.grader.assignment, self.grader)
            notebook = submission.notebook()
            if not attempt.accepted and (rejection := self.grader.rejection(notebook)):
                return GradedAttempt(rejection)
            with self.running:
                evidence = self.grader.run(notebook, attempt.student, submission.files)
            place, key = keep_evidence(self.folder, evidence), self.grader.run_key(evidence)
            return GradedAttempt(self.grader.judge(evidence), place, key, evidence.log.cells)
        except Unreadable as error:
            return GradedAttempt(self.grader.assignment.unscored("unreadable", str(error)))
        except (CannotRun, Damaged):
            raise
        except Exception as error:
            self._prepare(wait=True)  # The fault may be the solution's.
            return GradedAttempt(self._fault(attempt, error), place, key)

    def _stands(self, attempt: Attempt, evidence: Evidence) -> bool:
        return self.grader.suffices(evidence) and attempt.run_key == self.grader.run_key(evidence)

    def _fault(self, attempt: Attempt, error: Exception) -> Result:
        _log.error(
            "Attempt %s of %r met a fault of the grader", attempt.number, attempt.student, exc_info=error
        )
        return self.grader.assignment.unscored("grader_error", f"{type(error).__name__}: {error}")
