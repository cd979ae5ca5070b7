"""The grades of the whole class, read again only for the students who changed."""

import threading

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.students import IN_CLASS

WORTH_READING_ALL = 100
_VERSIONS = f"""SELECT id, changes, on_roster, email, section, slip_days,
        (SELECT score_key FROM attempts WHERE attempts.id = counted)
    FROM students WHERE {IN_CLASS} ORDER BY id"""


class GradeCache:
    """For lists. Whatever changes the gradebook reads the grade afresh, inside its transaction."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._reading = threading.Lock()
        self._versions: dict[str, object] = {}
        self._grades: dict[str, StudentGrade] = {}

    def grades(self) -> list[StudentGrade]:
        with self._reading:
            # Taken first: a change that slips in after it is then read again next time, and never missed.
            score_key = self._book.setting("score_key")
            versions: dict[str, object] = {row[0]: (score_key, *row) for row in self._book.rows(_VERSIONS)}
            stale = [student for student in versions if versions[student] != self._versions.get(student)]
            if len(stale) >= WORTH_READING_ALL:
                self._grades = {grade.student.id: grade for grade in self._book.grades()}
                stale = [student for student in versions if student not in self._grades]
            self._grades |= {student: self._book.grade(student) for student in stale}
            self._versions = versions
            return [self._grades[student] for student in versions]
