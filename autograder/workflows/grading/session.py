"""`grade` and `regrade` from start to finish."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from filelock import Timeout

from autograder.gradebook.book import Gradebook, Setup
from autograder.gradebook.database import FILE_NAME, STORE
from autograder.gradebook.upkeep import delete_unused_evidence
from autograder.intake.identity import Identity
from autograder.intake.loose import share_loose_files
from autograder.integrations.lms import open_layout
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs
from autograder.report.printing import warn
from autograder.report.terminal import Scores, scores_now
from autograder.workflows.grading.external_grader import platforms_of
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.opening import open_grader
from autograder.workflows.grading.receive import receive, set_times
from autograder.workflows.grading.scheduler import grade_attempts
from autograder.workflows.grading.workers import worker_count
from autograder.workflows.term import term_in_step

OnProgress = Callable[[int, int], None]
"""Told how many attempts are done, and of how many."""


@dataclass(frozen=True)
class ClassFiles:
    submissions: Path
    roster: Sequence[Identity] = ()
    times: Sequence[tuple[Identity, datetime]] = ()


@dataclass
class Summary:
    """What to tell the user, once everything is stored."""

    before: dict[str, Scores]
    notes: list[str] = field(default_factory=list)
    ran: int = 0


def grade_class(
    setup: Setup, assignment: str, files: ClassFiles, out: Path, who: str, on_progress: OnProgress
) -> Summary:
    if out.resolve() == files.submissions.resolve():
        raise AutograderError("The output folder must not be the folder of submissions. Give --out another.")
    with (
        open_grader(setup, assignment, [out, files.submissions], warm=True) as grader,
        open_layout(
            files.submissions, grader.assignment.id, FILE_NAME, platforms=platforms_of(grader)
        ) as layout,
        Gradebook.create(out, grader.assignment, setup) as book,
        _sole_grader(book, grader, setup) as summary,
    ):
        share_loose_files(layout, files.submissions, grader.file_rules, grader.assignment.limits.upload_mb)
        with term_in_step(book):
            summary.notes += receive(book, grader, layout)
            if files.roster:
                book.students.add_to_roster(files.roster, who=who)
            summary.notes += set_times(book, files.times, who=who)
        lost = (attempt.id for attempt in book.attempts.all_counted() if attempt.evidence_damage(book.folder))
        attempts = sorted({*book.attempts.outstanding(retry=True), *lost})
        _work_through(book, grader, setup, attempts, on_progress, summary)
        return summary


def regrade_class(
    book: Gradebook,
    setup: Setup,
    students: Sequence[str],
    on_progress: OnProgress,
    *,
    rerun: bool,
    accept: bool,
    who: str,
) -> Summary:
    chosen = [book.students.named(name) for name in students]
    if accept and not chosen:
        raise AutograderError("Name the students whose notebooks to accept.")
    if not setup.source.exists():
        raise AutograderError(f"The course is no longer at {setup.source}. Name its folder with --course.")
    with (
        open_grader(setup, book.assignment.id, [book.folder]) as grader,
        _sole_grader(book, grader, setup) as summary,
    ):
        attempts = list(dict.fromkeys(one.counted for one in chosen or book.students.all() if one.counted))
        for attempt in attempts if accept else []:
            book.attempts.accept(book.attempts.get(attempt), who=who)
        _work_through(book, grader, setup, attempts, on_progress, summary, rerun)
    summary.notes.insert(
        0, f"Re-scored {counted(len(attempts), 'submission')}; {summary.ran} had to run again."
    )
    return summary


@contextmanager
def _sole_grader(book: Gradebook, grader: Grader, setup: Setup) -> Iterator[Summary]:
    """Holds the grading lock, and has the gradebook take over the grader's assignment."""
    lock = book.grading_lock()
    try:
        lock.acquire(timeout=0)
    except Timeout:
        warn(f"Another process is grading into {book.folder}. Waiting for it.")
        lock.acquire()
    log = logging.FileHandler(book.folder / STORE / "errors.log", encoding="utf-8", delay=True)
    logging.getLogger("autograder").addHandler(log)
    try:
        summary = Summary(scores_now(book))
        book.configure(grader.assignment, setup, grader.score_key)
        yield summary
    finally:
        logging.getLogger("autograder").removeHandler(log)
        log.close()
        lock.release()
    delete_unused_evidence(book)


def _work_through(
    book: Gradebook,
    grader: Grader,
    setup: Setup,
    attempts: Sequence[int],
    on_progress: OnProgress,
    summary: Summary,
    rerun: bool = False,
) -> None:
    workers = worker_count(setup.workers, setup.scheduler)
    if attempts:
        if setup.sandbox == "none":
            warn("The sandbox is off: students' code runs with your own rights.")
        on_progress(0, len(attempts))
    try:
        with closing(grade_attempts(book, grader, attempts, workers, rerun=rerun, may_fork=True)) as results:
            for done, graded in enumerate(results, 1):
                summary.ran += graded.ran
                summary.notes += filter(None, [graded.damage])
                on_progress(done, len(attempts))
    finally:
        # After Ctrl-C or an error too, so that the files agree with what was stored.
        write_outputs(book)
    summary.notes = list(dict.fromkeys(summary.notes + book.attempts.damage(evidence_too=False)))
