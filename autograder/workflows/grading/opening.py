"""Builds the grader and the executor that a gradebook's setup names."""

import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode

from autograder import __version__
from autograder.authoring.handout import extra_packages
from autograder.authoring.solution import solution_code
from autograder.course.config import Assignment
from autograder.course.data import DataUnavailable
from autograder.course.loader import Course, load_course
from autograder.execute import Executor, Job, Runner, libraries_used
from autograder.execute.container.executor import ContainerExecutor
from autograder.gradebook.book import Gradebook, Setup
from autograder.integrations.nbgrader.folder import read_folder
from autograder.integrations.otter.archive import is_otter_zip
from autograder.model import digests
from autograder.model.errors import AutograderError, CannotRun, CourseError
from autograder.model.evidence import Evidence
from autograder.report.printing import warn
from autograder.workflows.grading.course_grader import CourseGrader
from autograder.workflows.grading.external import ExternalAssignment, is_source, listing_of, read_external
from autograder.workflows.grading.external_grader import ExternalGrader
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.recognition import Recogniser, Recognises


class OnDemand:
    """An executor that starts at its first job. A class that is only re-scored never waits for it."""

    def __init__(self, make: Callable[[], AbstractContextManager[Runner]]) -> None:
        self._make = make
        self._starting = threading.Lock()
        self._open = ExitStack()
        self._runner: Runner | None = None
        self._closed = False

    def run(self, job: Job) -> Evidence:
        return self.start().run(job)

    def start(self) -> Runner:
        with self._starting:
            if self._closed:
                raise CannotRun("Grading was stopped.")
            if self._runner is None:
                try:
                    self._runner = self._open.enter_context(self._make())
                except AutograderError as error:
                    raise CannotRun(str(error)) from error
            return self._runner

    def close(self) -> None:
        with self._starting:
            self._closed = True
            self._open.close()


def sandbox_of(setup: Setup) -> str:
    return setup.sandbox or ("landlock" if sys.platform == "linux" else "container")


def make_executor(
    setup: Setup, preload: list[str], hidden: Sequence[Path], packages: Callable[[], list[str]] = list
) -> AbstractContextManager[Runner]:
    """`packages` gives what a container's image needs beyond the grader's own libraries."""
    if setup.scheduler:
        try:
            from autograder.execute.cluster.runner import ClusterRunner
        except ImportError as error:
            raise AutograderError(
                "--scheduler needs Dask, which is in the `cluster` extra of autograder."
            ) from error
        local = setup.model_copy(update={"scheduler": None})
        make = partial(make_executor, local, preload, hidden, partial(list, packages()))
        return ClusterRunner(setup.scheduler, partial(OnDemand, partial(_on_worker, _versions(), make)))
    if sandbox_of(setup) == "container":
        return ContainerExecutor(preload, packages())
    return Executor(sandbox=sandbox_of(setup), preload=preload, hidden=hidden)


def course_executor(
    setup: Setup,
    course: Course,
    assignment: Assignment,
    hidden: Sequence[Path] = (),
    notebooks: Sequence[NotebookNode] = (),
) -> AbstractContextManager[Runner]:
    """It preloads what the solution and `notebooks` import."""
    preload = libraries_used([solution_code(course, assignment), *notebooks])
    packages = partial(extra_packages, course, assignment)
    return make_executor(setup, preload, [course.root / "solutions", *hidden], packages)


def _on_worker(
    wanted: set[str], make: Callable[[], AbstractContextManager[Runner]]
) -> AbstractContextManager[Runner]:
    """A student's numbers are compared with the solution's, so every machine must compute them alike."""
    if missing := sorted(wanted - _versions()):
        raise AutograderError(
            f"A worker lacks {', '.join(missing)}. Install the versions that this machine has."
        )
    return make()


def _versions() -> set[str]:
    return {f"autograder {__version__}", *digests.runtime_versions()}


def open_grader(
    setup: Setup, assignment_id: str, hidden: Sequence[Path] = (), *, warm: bool = False
) -> AbstractContextManager[Grader]:
    """Reads the course, or the source, as it is now. No student's notebook runs until the grader is used.

    `hidden` is what notebooks must not read beside the course: the gradebook's folder, the submissions.
    With `warm`, a course's sandbox loads its libraries now, if that takes no image or cluster.
    """
    if external := read_external(setup.source, assignment_id):
        return _open_external_grader(external, setup, hidden)
    return open_course_grader(setup, assignment_id, hidden, warm=warm)


@contextmanager
def open_course_grader(
    setup: Setup, assignment_id: str, hidden: Sequence[Path] = (), *, warm: bool = False
) -> Iterator[CourseGrader]:
    course = load_course(setup.source)
    assignment = course.assignment(assignment_id)
    with closing(OnDemand(partial(course_executor, setup, course, assignment, hidden))) as executor:
        if warm and sandbox_of(setup) == "landlock" and not setup.scheduler:
            with suppress(CannotRun):  # The first job says it again.
                executor.start()
        yield CourseGrader(course, assignment, executor, reuse=setup.reuse)


@contextmanager
def _open_external_grader(
    external: ExternalAssignment, setup: Setup, hidden: Sequence[Path]
) -> Iterator[Grader]:
    source = external.source

    def start() -> AbstractContextManager[Runner]:
        warn(*source.check_packages(sandbox_of(setup) == "container"))
        return make_executor(setup, source.preload, [source.path, *hidden], source.packages)

    with closing(OnDemand(start)) as executor, TemporaryDirectory(prefix="autograder-external-") as scratch:
        yield ExternalGrader(external, setup, executor, Path(scratch))


def find_assignment(name: str, course: Path | None) -> tuple[Path, str]:
    """The source and the id of what a command names: a course's assignment, or nbgrader's or Otter's."""
    path = Path(name).resolve()
    if re.fullmatch(r"[\w-]+", name):  # An id, although a folder here may have the same name.
        with suppress(CourseError):
            return (found := load_course(course)).root, found.assignment(name).id
    elif not is_otter_zip(path):
        read_folder(path)  # It says what the path is not.
    if not is_source(path):
        return load_course(course).root, name
    if listing := listing_of(path, course):
        return listing
    external = read_external(path)
    assert external
    return path, external.source.id


def is_external(source: Path, assignment_id: str) -> bool:
    """Whether it is an nbgrader or Otter assignment, by itself or in a course's config."""
    return is_source(source) or load_course(source).assignment(assignment_id).source is not None


def read_assignment(setup: Setup, assignment_id: str) -> Assignment:
    """A native assignment's data is not fetched for this."""
    if not is_external(setup.source, assignment_id):
        return load_course(setup.source).assignment(assignment_id)
    with open_grader(setup, assignment_id) as grader:
        return grader.assignment


def grader_of(book: Gradebook) -> AbstractContextManager[Grader]:
    return open_grader(book.setup, book.assignment.id, [book.folder])


def read_recogniser(book: Gradebook) -> Recognises:
    """A course's data is not fetched for this."""
    if is_external(book.setup.source, book.assignment.id):
        with grader_of(book) as grader:
            return grader
    course = load_course(book.setup.source)
    return Recogniser(course, course.assignment(book.assignment.id)).load()


def follow_course(book: Gradebook) -> None:
    """Take over a changed deadline and notice changed checks, if the course is on this machine.

    An archive stays as it was graded, whatever has become of the course since.
    """
    if book.read_only or not book.setup.source.exists():
        return
    try:
        with grader_of(book) as grader:
            book.configure(grader.assignment, book.setup, grader.score_key)
    except AutograderError as error:
        # A fault in the checks, or data out of reach, must not keep students to the old deadline.
        if not is_source(book.setup.source):
            configured = load_course(book.setup.source).assignment(book.assignment.id)
            terms: dict[str, object] = {"deadline": configured.deadline}
            terms |= {} if configured.source else {"limits": configured.limits}
            book.configure(book.assignment.model_copy(update=terms), book.setup, book.setting("score_key"))
        if not isinstance(error, DataUnavailable):
            raise
