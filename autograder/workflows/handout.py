"""The assignment as students download it."""

import logging
import threading

from autograder.authoring.folder import released_files
from autograder.authoring.handout import write_handout
from autograder.course.loader import load_course
from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError

_log = logging.getLogger(__name__)


class Handout:
    """Built once for each version of the course, as `release` builds it, with the same scan for leaks."""

    def __init__(self) -> None:
        self._building = threading.Lock()
        self._zip: bytes | None = None
        self._version = ""

    def zip(self, book: Gradebook, version: str) -> bytes | None:
        """The last that could be built, if any. A fault goes to the log, since it can quote the solution."""
        with self._building:
            if self._zip is None or version != self._version:
                try:
                    course = load_course(book.setup.source)
                    assignment = course.assignment(book.assignment.id)
                    path = write_handout(course, assignment, released_files(course, assignment))
                    self._zip, self._version = path.read_bytes(), version
                except (AutograderError, OSError) as error:
                    _log.error("The assignment cannot be handed out: %s", error)
            return self._zip
