"""Builds the scheme and the executor that a gradebook's setup names."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from autograder.course.data import DataUnavailable
from autograder.course.loader import load_course
from autograder.errors import AutograderError
from autograder.evidence.model import Evidence
from autograder.execute import Executor, Job, libraries_used
from autograder.gradebook.book import Gradebook, Setup
from autograder.grading.grader import Grader
from autograder.grading.scheme import Runner, Scheme
from autograder.release.solution import solution_notebook


class CannotRun(AutograderError):
    """No notebook can run here, so going on to the next is no use."""


class OnDemand:
    """An executor that starts at its first job. A class that is only re-scored never waits for it."""

    def __init__(self, make: Callable[[], AbstractContextManager[Runner]]) -> None:
        self._make = make
        self._starting = threading.Lock()
        self._open = ExitStack()
        self._runner: Runner | None = None
        self._closed = False

    def run(self, job: Job) -> Evidence:
        with self._starting:
            if self._closed:
                raise CannotRun("Grading was stopped.")
            if self._runner is None:
                try:
                    self._runner = self._open.enter_context(self._make())
                except AutograderError as error:
                    raise CannotRun(str(error)) from error
        return self._runner.run(job)

    def close(self) -> None:
        with self._starting:
            self._closed = True
            self._open.close()


def make_executor(setup: Setup, preload: list[str], hidden: Sequence[Path]) -> AbstractContextManager[Runner]:
    return Executor(sandbox=setup.sandbox or "landlock", preload=preload, hidden=hidden)


@contextmanager
def open_scheme(setup: Setup, assignment_id: str, hidden: Sequence[Path] = ()) -> Iterator[Scheme]:
    """Reads the course as it is now. Nothing runs until the scheme is used.

    `hidden` is what notebooks must not read beside the course: the gradebook's folder, the submissions.
    """
    course = load_course(setup.source)
    assignment = course.assignment(assignment_id)

    def start() -> AbstractContextManager[Runner]:
        preload = libraries_used([solution_notebook(course, assignment)])
        return make_executor(setup, preload, [course.root / "solutions", *hidden])

    with closing(OnDemand(start)) as executor:
        yield Grader(course, assignment, executor, reuse=setup.reuse)


def scheme_of(book: Gradebook) -> AbstractContextManager[Scheme]:
    return open_scheme(book.setup, book.assignment.id, [book.folder])


def follow_course(book: Gradebook) -> None:
    """Take over a changed deadline and notice changed checks, if the course is on this machine."""
    if not book.setup.source.exists():
        return
    try:
        with scheme_of(book) as scheme:
            book.configure(scheme.assignment, book.setup, scheme.score_key)
    except DataUnavailable:
        deadline = load_course(book.setup.source).assignment(book.assignment.id).deadline
        book.configure(
            book.assignment.model_copy(update={"deadline": deadline}), book.setup, book.setting("score_key")
        )
