"""The standings of the whole class, read again only for the students who changed."""

import threading

from autograder.gradebook.book import Gradebook
from autograder.gradebook.standing import Standing
from autograder.gradebook.students import IN_CLASS

WORTH_READING_ALL = 100
_VERSIONS = f"""SELECT id, changes, on_roster, email,
        (SELECT score_key FROM attempts WHERE attempts.id = counted)
    FROM students WHERE {IN_CLASS} ORDER BY id"""


class Roll:
    """For lists. Whatever changes the gradebook reads the standing afresh, inside its transaction."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._reading = threading.Lock()
        self._versions: dict[str, object] = {}
        self._standings: dict[str, Standing] = {}

    def standings(self) -> list[Standing]:
        with self._reading:
            # Taken first: a change that slips in after it is then read again next time, and never missed.
            score_key = self._book.setting("score_key")
            versions: dict[str, object] = {row[0]: (score_key, *row) for row in self._book.rows(_VERSIONS)}
            stale = [student for student in versions if versions[student] != self._versions.get(student)]
            if len(stale) >= WORTH_READING_ALL:
                self._standings = {standing.student.id: standing for standing in self._book.standings()}
                stale = [student for student in versions if student not in self._standings]
            self._standings |= {student: self._book.standing(student) for student in stale}
            self._versions = versions
            return [self._standings[student] for student in versions]
