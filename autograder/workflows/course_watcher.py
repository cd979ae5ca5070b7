"""Keeps a served gradebook in step with the course's files."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

from autograder.authoring.folder import released_files
from autograder.authoring.handout import write_handout
from autograder.course.loader import CONFIG_NAME, load_course
from autograder.gradebook.book import Gradebook
from autograder.model.digests import digest
from autograder.model.errors import AutograderError
from autograder.model.files import visible_files
from autograder.workflows.grading.external import external_files
from autograder.workflows.grading.opening import follow_course, read_recogniser
from autograder.workflows.grading.recognition import Recognises

WAIT_SECONDS = 3
"""How long a request waits for another's reading of the course, which may be fetching data."""
_log = logging.getLogger(__name__)


class CourseWatcher:
    """Threads share it."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._reading = threading.RLock()
        self._named: list[Path] = []
        self._find_named_files()
        self._recogniser: Recognises | None = None
        self._building = threading.Lock()
        self._handout: bytes | None = None
        self._handout_version = ""
        self.version = self._version_on_disk()
        """Of the files as they were last read."""
        self.problem = ""
        """Why they cannot be used. It is for staff alone, as it can quote the solution."""

    def refresh(self) -> bool:
        """Read the course if its files have changed. Returns whether this call did."""
        if self._version_on_disk() != self.version and self._reading.acquire(timeout=WAIT_SECONDS):
            try:
                if self._version_on_disk() != self.version:
                    self.read()
                    return True
            finally:
                self._reading.release()
        return False

    def read(self) -> None:
        """Marking needs no course, so a fault in it is noted and not raised."""
        with self._reading:
            self._find_named_files()
            # Taken first: an edit that slips in after it is then read next time, and never missed.
            version = self._version_on_disk()
            self._renew_recogniser()
            try:
                follow_course(self._book)
                self.problem = ""
            except Exception as error:
                self.problem = str(error)
                _log.error(
                    "The course has a fault: %s", error, exc_info=not isinstance(error, AutograderError)
                )
            self.version = version

    def recogniser(self) -> Recognises | None:
        """Of the course as it last could be read, if it ever could."""
        if self._recogniser is None and not self.problem:
            self._renew_recogniser()
        return self._recogniser

    def handout(self) -> bytes | None:
        """The zip as `release` builds it, with the same scan for leaks: the last that could be built."""
        with self._building:
            if (version := self.version) != self._handout_version:
                try:
                    course = load_course(self._book.setup.source)
                    assignment = course.assignment(self._book.assignment.id)
                    path = write_handout(course, assignment, released_files(course, assignment))
                    self._handout, self._handout_version = path.read_bytes(), version
                except (AutograderError, OSError) as error:  # It can quote the solution.
                    _log.error("The assignment cannot be handed out: %s", error)
            return self._handout

    def _renew_recogniser(self) -> None:
        with suppress(AutograderError, OSError):
            self._recogniser = read_recogniser(self._book)

    def _find_named_files(self) -> None:
        """The data that the config names, and an nbgrader or Otter source. Too slow for each request."""
        source, name = self._book.setup.source, self._book.assignment.id
        named = external_files(source, name)
        with suppress(AutograderError, OSError):
            course = load_course(source)
            listed = course.assignment(name)
            named += [course.root / path for one in listed.data if (path := course.config.data[one].path)]
            if named and "*" in (listed.source or ""):
                named.append(named[0].parent)  # A later zip would appear there.
        self._named = named

    def _version_on_disk(self) -> str:
        source = self._book.setup.source
        solution = source / "solutions" / self._book.assignment.id
        states = []
        with suppress(OSError):  # An editor may be replacing a folder. The next look will differ again.
            files = filter(Path.is_file, (source / CONFIG_NAME, *visible_files(solution).values()))
            # A folder's own time tells of a file that was added to it.
            for path in (*files, *filter(Path.exists, self._named)):
                states.append((str(path), path.stat().st_mtime_ns, path.stat().st_size))
        return digest(states)
