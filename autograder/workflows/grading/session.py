"""`grade` and `regrade` from start to finish."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol

from filelock import Timeout

from autograder.gradebook.book import Gradebook, Setup
from autograder.gradebook.database import FILE_NAME, STORE
from autograder.gradebook.totals import some
from autograder.intake.identity import Identity
from autograder.intake.loose import share_loose_files
from autograder.integrations.lms import open_layout
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs
from autograder.report.terminal import Scores, scores_now
from autograder.workflows.grading.external_grader import platforms_of
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.opening import open_grader
from autograder.workflows.grading.receive import receive, set_times
from autograder.workflows.grading.scheduler import grade_attempts
from autograder.workflows.term import term_in_step


@dataclass(frozen=True)
class ClassFiles:
    submissions: Path
    roster: Sequence[Identity] = ()
    times: Sequence[tuple[Identity, datetime]] = ()


class Watcher(Protocol):
    """Told what cannot wait for the end. It must not raise."""

    def notice(self, text: str) -> None: ...

    def progress(self, done: int, total: int) -> None: ...


@dataclass
class Summary:
    """What to tell the user, once everything is stored."""

    before: dict[str, Scores]
    notes: list[str] = field(default_factory=list)
    ran: int = 0


def grade_class(
    setup: Setup,
    assignment: str,
    files: ClassFiles,
    out: Path,
    workers: int | None,
    who: str,
    watcher: Watcher,
) -> Summary:
    if out.resolve() == files.submissions.resolve():
        raise AutograderError("The output folder must not be the folder of submissions. Give --out another.")
    with (
        open_grader(setup, assignment, [out, files.submissions], warm=True) as grader,
        open_layout(
            files.submissions, grader.assignment.id, FILE_NAME, platforms=platforms_of(grader)
        ) as layout,
        Gradebook.create(out, grader.assignment, setup) as book,
        _sole_grader(book, watcher),
    ):
        summary = Summary(scores_now(book))
        book.configure(grader.assignment, setup, grader.score_key)
        share_loose_files(layout, files.submissions, grader.file_rules, grader.assignment.limits.upload_mb)
        with term_in_step(book):
            received = receive(book, grader, layout)
            if files.roster:
                book.students.add_to_roster(files.roster, who=who)
            strangers = date_attempts(book, files.times, who)
        summary.notes.append(
            f"{counted(received.new, 'submission')} new or changed, {received.unchanged} as before."
        )
        if received.ignored:
            summary.notes.append(f"Not taken as submissions: {some(received.ignored)}.")
        summary.notes += layout.notes + received.refused + strangers
        lost = (attempt.id for attempt in book.attempts.all_counted() if attempt.evidence_damage(book.folder))
        attempts = sorted({*book.attempts.outstanding(retry=True), *lost})
        _work_through(book, grader, attempts, workers, watcher, summary)
        return summary


def regrade_class(
    book: Gradebook,
    setup: Setup,
    students: Sequence[str],
    workers: int | None,
    watcher: Watcher,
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
    with open_grader(setup, book.assignment.id, [book.folder]) as grader, _sole_grader(book, watcher):
        summary = Summary(scores_now(book))
        book.configure(grader.assignment, setup, grader.score_key)
        attempts = list(dict.fromkeys(one.counted for one in chosen or book.students.all() if one.counted))
        for attempt in attempts if accept else []:
            book.attempts.accept(book.attempts.get(attempt), who=who)
        _work_through(book, grader, attempts, workers, watcher, summary, rerun)
    summary.notes.insert(
        0, f"Re-scored {counted(len(attempts), 'submission')}; {summary.ran} had to run again."
    )
    return summary


def date_attempts(book: Gradebook, times: Sequence[tuple[Identity, datetime]], who: str) -> list[str]:
    """Returns notes for the user."""
    strangers = set_times(book, times, who=who)
    return [f"Times for nobody in the gradebook: {some(strangers)}."] if strangers else []


@contextmanager
def _sole_grader(book: Gradebook, watcher: Watcher) -> Iterator[None]:
    lock = book.grading_lock()
    try:
        lock.acquire(timeout=0)
    except Timeout:
        watcher.notice(f"Another process is grading into {book.folder}. Waiting for it.")
        lock.acquire()
    log = logging.FileHandler(book.folder / STORE / "errors.log", encoding="utf-8", delay=True)
    logging.getLogger("autograder").addHandler(log)
    try:
        yield
    finally:
        logging.getLogger("autograder").removeHandler(log)
        log.close()
        lock.release()


def _work_through(
    book: Gradebook,
    grader: Grader,
    attempts: Sequence[int],
    workers: int | None,
    watcher: Watcher,
    summary: Summary,
    rerun: bool = False,
) -> None:
    if attempts:
        if book.setup.sandbox == "none":
            watcher.notice("The sandbox is off: students' code runs with your own rights.")
        watcher.progress(0, len(attempts))
    try:
        with closing(grade_attempts(book, grader, attempts, workers, rerun=rerun, may_fork=True)) as results:
            for done, graded in enumerate(results, 1):
                summary.ran += graded.ran
                summary.notes += filter(None, [graded.damage])
                watcher.progress(done, len(attempts))
    finally:
        # After Ctrl-C or an error too, so that the files agree with what was stored.
        write_outputs(book)
    summary.notes = list(dict.fromkeys(summary.notes + book.attempts.damage(evidence_too=False)))
