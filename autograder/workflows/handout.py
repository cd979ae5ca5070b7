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
    """Built once for a server, as `autograder release` builds it, with the same scan for leaks."""

    def __init__(self) -> None:
        self._building = threading.Lock()
        self._zip: bytes | None = None

    def zip(self, book: Gradebook) -> bytes | None:
        """None if it cannot be built. The reason goes to the log, since it can quote the solution."""
        with self._building:
            if self._zip is None:
                try:
                    course = load_course(book.setup.source)
                    assignment = course.assignment(book.assignment.id)
                    path = write_handout(course, assignment, released_files(course, assignment))
                    self._zip = path.read_bytes()
                except (AutograderError, OSError) as error:
                    _log.error("The assignment cannot be handed out: %s", error)
            return self._zip
