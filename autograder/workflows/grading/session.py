"""`grade` and `regrade` from start to finish."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.gradebook.attempts import STORE
from autograder.gradebook.book import Gradebook, Setup
from autograder.gradebook.database import FILE_NAME
from autograder.gradebook.totals import some
from autograder.intake.identity import Identity
from autograder.intake.layout import open_layout
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.report import terminal
from autograder.report.outputs import FEEDBACK, SCORES, write_outputs
from autograder.workflows.grading.batch import grade_attempts
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.opening import open_grader
from autograder.workflows.grading.receive import receive, set_times


@dataclass(frozen=True)
class ClassFiles:
    submissions: Path
    roster: Sequence[Identity] = ()
    times: Sequence[tuple[Identity, datetime]] = ()


def grade_class(
    setup: Setup, assignment: str, files: ClassFiles, out: Path, workers: int | None, who: str
) -> None:
    if out.resolve() == files.submissions.resolve():
        raise AutograderError("The output folder must not be the folder of submissions. Give --out another.")
    with (
        open_grader(setup, assignment, [out, files.submissions]) as grader,
        open_layout(files.submissions, grader.assignment.id, marker=FILE_NAME) as layout,
        Gradebook.create(out, grader.assignment, setup) as book,
        _sole_grader(book),
    ):
        before = terminal.scores_now(book)
        book.configure(grader.assignment, setup, grader.score_key)
        received = receive(book, grader, layout)
        terminal.say(f"{counted(received.new, 'submission')} new or changed, {received.unchanged} as before.")
        if received.ignored:
            terminal.say(f"Not taken as submissions: {some(received.ignored)}.")
        if files.roster:
            book.students.set_roster(files.roster, who=who)
        date_attempts(book, files.times, who)
        _work_through(book, grader, book.attempts.outstanding(retry=True), workers)
        terminal.say("")
        if before:
            terminal.show_moves(before, terminal.scores_now(book))
        terminal.show_class(book)
        terminal.say(f"Scores: {out / SCORES}", f"Feedback: {out / 'STUDENT' / FEEDBACK}")


def regrade_class(
    book: Gradebook,
    setup: Setup,
    students: Sequence[str],
    workers: int | None,
    *,
    rerun: bool,
    accept: bool,
    who: str,
) -> None:
    chosen = [book.students.named(name) for name in students]
    if accept and not chosen:
        raise AutograderError("Name the students whose notebooks to accept.")
    if not setup.source.exists():
        raise AutograderError(f"The course is no longer at {setup.source}. Name its folder with --course.")
    with open_grader(setup, book.assignment.id, [book.folder]) as grader, _sole_grader(book):
        before = terminal.scores_now(book)
        book.configure(grader.assignment, setup, grader.score_key)
        attempts = [student.counted for student in chosen or book.students.all() if student.counted]
        for attempt in attempts if accept else []:
            book.attempts.accept(book.attempts.get(attempt), who=who)
        ran = _work_through(book, grader, attempts, workers, rerun)
        terminal.say(f"Re-scored {counted(len(attempts), 'submission')}; {ran} had to run again.", "")
        terminal.show_moves(before, terminal.scores_now(book))
        for grade in book.grades():
            if grade.status == "grader_error" and grade.result:
                terminal.say(f"{grade.student.id}: grader_error: {grade.result.reason}")
            terminal.say(*(f"{grade.student.id}: look again, as {flag}." for flag in grade.flags.values()))


def date_attempts(book: Gradebook, times: Sequence[tuple[Identity, datetime]], who: str) -> None:
    if strangers := set_times(book, times, who=who):
        terminal.say(f"Times for nobody in the gradebook: {some(strangers)}.")


@contextmanager
def _sole_grader(book: Gradebook) -> Iterator[None]:
    lock = book.grading_lock()
    try:
        lock.acquire(timeout=0)
    except Timeout:
        terminal.say(f"Another process is grading into {book.folder}. Waiting for it.")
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
    book: Gradebook, grader: Grader, attempts: Sequence[int], workers: int | None, rerun: bool = False
) -> int:
    """Returns how many notebooks ran."""
    ran, console = 0, Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    if attempts:
        if book.setup.sandbox == "none":
            terminal.say("The sandbox is off: students' code runs with your own rights.")
        with (
            # Redirected streams would hand the console's lock to forked workers.
            Progress(*columns, console=console, redirect_stdout=False, redirect_stderr=False) as progress,
            closing(grade_attempts(book, grader, attempts, workers, rerun=rerun, may_fork=True)) as graded,
        ):
            bar = progress.add_task("Preparing", total=len(attempts))
            grader.prepare()
            progress.update(bar, description="Grading")
            for did_run in graded:
                ran += did_run
                progress.advance(bar)
    write_outputs(book)
    return ran
