"""Grades the gradebook's outstanding attempts. Workers run and judge; only the caller records."""

import logging
import sys
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

from joblib import cpu_count
from nbformat import NotebookNode

from autograder.gradebook.attempts import Attempt, Outcome, keep_evidence
from autograder.gradebook.book import Gradebook
from autograder.intake.choice import notebook_in
from autograder.model.errors import CannotRun
from autograder.model.evidence import Evidence
from autograder.model.evidence_file import EvidenceError
from autograder.model.notebook import Unreadable, read_notebook
from autograder.model.results import Result, Status
from autograder.report.outputs import write_student
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.workers import in_forks, in_threads

WORTH_FORKING = 16

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


def grade_attempts(
    book: Gradebook,
    grader: Grader,
    attempts: Sequence[int],
    workers: int | None = None,
    *,
    rerun: bool = False,
    may_fork: bool = False,
) -> Generator[bool, None, None]:
    """Yields, as each result is stored, whether its notebook ran. The caller holds the grading lock.

    Only a process with no busy threads of its own `may_fork`, which re-scores on all cores.
    """

    def record(attempt: Attempt, outcome: Outcome) -> None:
        book.attempts.record(attempt, outcome, grader.score_key)
        write_student(book, attempt.student, outcome)

    if attempts:
        grader.prepare()
    assessor, workers = _Assessor(grader, book.folder), workers or cpu_count()
    stored = [] if rerun else [a.id for a in map(book.attempts.get, attempts) if a.evidence]
    to_run = set(attempts) - set(stored)

    forks = may_fork and sys.platform == "linux" and workers > 1 and len(stored) >= WORTH_FORKING
    earlier = ((attempt, book.attempts.result(attempt)) for attempt in map(book.attempts.get, stored))
    rescored = (
        in_forks(assessor.rescore, earlier, min(workers, cpu_count()))
        if forks
        else in_threads(assessor.rescore, earlier, 1)
    )
    for (attempt, _), outcome in rescored:
        if outcome is None:
            to_run.add(attempt.id)
        else:
            record(attempt, outcome)
            yield False
    for attempt, outcome in in_threads(assessor.run, map(book.attempts.get, sorted(to_run)), workers):
        record(attempt, outcome)
        yield outcome.evidence is not None


@dataclass(frozen=True)
class _Assessor:
    grader: Grader
    folder: Path

    def rescore(self, stored: tuple[Attempt, Result | None]) -> Outcome | None:
        """None if the notebook must run again."""
        attempt, before = stored
        try:
            evidence = attempt.load_evidence(self.folder)
        except EvidenceError:
            return None
        if not (before and evidence and self._stands(attempt, evidence)):
            return None
        try:
            result = self.grader.rejudge(evidence, before, attempt.score_key)
        except Exception as error:
            result = self._fault(attempt, error)
        return Outcome(result, attempt.evidence, attempt.run_key, evidence.log.cells)

    def run(self, attempt: Attempt) -> Outcome:
        place, key = attempt.evidence, attempt.run_key
        try:
            notebook = self._notebook(attempt)
            if not attempt.accepted and (rejection := self.grader.rejection(notebook)):
                return Outcome(rejection)
            evidence = self.grader.run(notebook, attempt.student)
            place, key = keep_evidence(self.folder, evidence), self.grader.run_key(evidence)
            return Outcome(self.grader.judge(evidence), place, key, evidence.log.cells)
        except Unreadable as error:
            return Outcome(self._unscored("unreadable", str(error)))
        except CannotRun:
            raise
        except Exception as error:
            return Outcome(self._fault(attempt, error), place, key)

    def _stands(self, attempt: Attempt, evidence: Evidence) -> bool:
        return self.grader.suffices(evidence) and attempt.run_key == self.grader.run_key(evidence)

    def _notebook(self, attempt: Attempt) -> NotebookNode:
        if attempt.refusal:
            raise Unreadable(attempt.refusal)
        data = attempt.notebook_path(self.folder).read_bytes()
        if attempt.origin == "upload":
            return notebook_in(attempt.filename, data, self.grader.assignment, self.grader.suitability)
        return read_notebook(data)

    def _fault(self, attempt: Attempt, error: Exception) -> Result:
        _log.error(
            "Attempt %s of %r met a fault of the grader", attempt.number, attempt.student, exc_info=error
        )
        return self._unscored("grader_error", f"{type(error).__name__}: {error}")

    def _unscored(self, status: Status, reason: str) -> Result:
        return Result(status=status, reason=reason, max_score=self.grader.assignment.max_score)
