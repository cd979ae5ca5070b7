"""Grades the gradebook's outstanding attempts. Workers run and judge; only the caller records."""

import io
import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from pathlib import Path

from joblib import cpu_count
from nbformat import NotebookNode

from autograder.evidence.store import EvidenceError
from autograder.export.outputs import write_outputs, write_student
from autograder.gradebook.attempts import Attempt, Outcome, keep_evidence
from autograder.gradebook.book import Gradebook
from autograder.grading.opening import CannotRun
from autograder.grading.scheme import Scheme
from autograder.intake.choice import choose
from autograder.intake.notebook import Unreadable, read_notebook
from autograder.intake.tree import Entry
from autograder.judge.results import Result

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


def grade_pending(book: Gradebook, scheme: Scheme, workers: int | None = None) -> int:
    """Grade what is pending or out of date, once no other process is grading. Returns how many that was."""
    with book.grading_lock():
        book.configure(scheme.assignment, book.setup, scheme.score_key)
        count = sum(1 for _ in grade_attempts(book, scheme, book.attempts.outstanding(), workers))
        write_outputs(book)
    return count


def grade_attempts(
    book: Gradebook, scheme: Scheme, attempts: Sequence[int], workers: int | None = None, rerun: bool = False
) -> Generator[tuple[Attempt, bool], None, None]:
    """Yields each attempt as its result is stored, and whether it ran. The caller holds the grading lock."""
    if attempts:
        scheme.prepare()

    def assess(attempt: Attempt) -> tuple[Outcome, bool]:
        return _assess(scheme, book.folder, attempt, rerun)

    for attempt, (outcome, ran) in _in_threads(
        assess, map(book.attempts.get, attempts), workers or cpu_count()
    ):
        book.attempts.record(attempt, outcome, scheme.score_key)
        write_student(book, attempt.student)
        yield attempt, ran


def _assess(scheme: Scheme, folder: Path, attempt: Attempt, rerun: bool) -> tuple[Outcome, bool]:
    most = scheme.assignment.max_score
    if attempt.refusal:
        return Outcome(Result(status="unreadable", reason=attempt.refusal, max_score=most)), False
    evidence, place, key, ran = None, attempt.evidence, attempt.run_key, False
    try:
        with suppress(EvidenceError):
            evidence = None if rerun or attempt.status == "grader_error" else attempt.load_evidence(folder)
        if evidence is None or not scheme.suffices(evidence) or key != scheme.run_key(evidence):
            try:
                notebook = _notebook(scheme, folder, attempt)
            except Unreadable as error:
                return Outcome(Result(status="unreadable", reason=str(error), max_score=most)), False
            if not attempt.accepted and (rejection := scheme.rejection(notebook)):
                return Outcome(rejection), False
            evidence, ran = scheme.run(notebook, attempt.student), True
            place, key = keep_evidence(folder, evidence), scheme.run_key(evidence)
        return Outcome(scheme.judge(evidence), place, key), ran
    except CannotRun:
        raise
    except Exception as error:
        _log.exception("Attempt %s of %r met a fault of the grader", attempt.number, attempt.student)
        reason = f"{type(error).__name__}: {error}"
        return Outcome(Result(status="grader_error", reason=reason, max_score=most), place, key), ran


def _notebook(scheme: Scheme, folder: Path, attempt: Attempt) -> NotebookNode:
    """An upload is stored as it came, so that its receipt can be checked, and may be a zip."""
    data = attempt.notebook_path(folder).read_bytes()
    if attempt.origin == "upload":
        choice = choose(
            [Entry((attempt.filename,), len(data), lambda: io.BytesIO(data))], scheme.assignment, scheme.fit
        )
        if choice.refusal:
            raise Unreadable(choice.refusal)
        return read_notebook(choice.data)
    return read_notebook(data)


def _in_threads(
    work: Callable[[Attempt], tuple[Outcome, bool]], attempts: Iterator[Attempt], workers: int
) -> Iterator[tuple[Attempt, tuple[Outcome, bool]]]:
    """In the order in which they finish. Only a few are under way, however long the queue."""
    pool = ThreadPoolExecutor(workers)
    running: dict[Future[tuple[Outcome, bool]], Attempt] = {}
    try:
        while True:
            for attempt in islice(attempts, 2 * workers - len(running)):
                running[pool.submit(work, attempt)] = attempt
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        # After Ctrl-C, closing the executor is what ends the notebooks that still run.
        pool.shutdown(wait=False, cancel_futures=True)
