"""Slip days go to a student's late work in order of deadline. They depend on no score.

Each gradebook stores what the earlier assignments have left, so all its files show the penalty that counts.
"""

from collections.abc import Mapping
from datetime import datetime

from autograder.gradebook import deadlines
from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import GRADER
from autograder.gradebook.students import STUDENTS, Student
from autograder.model.counting import counted

_AFTER = f"""SELECT students.*, submitted_at FROM {STUDENTS} AS students
    JOIN attempts ON attempts.id = counted WHERE julianday(submitted_at) > julianday(?) AND NOT excused"""


def share_out(slip_days: int, people: Mapping[Gradebook, Mapping[str, str]]) -> None:
    """`people` has the person whom each student of each gradebook is."""
    due = {book: book.assignment.deadline.due for book in people if book.assignment.deadline}
    left: dict[str, int] = {}
    for book in sorted(due, key=due.__getitem__):
        most = book.assignment.max_slip_days
        with book.transaction():
            late = _costly_days(book)
            for student, stored in book.rows("SELECT id, slip_days FROM students"):
                person, days = people[book].get(student, ""), late.get(student, 0)
                unspent = left.get(person, slip_days) if person else 0
                allowed = unspent if most is None else min(unspent, most)
                left[person] = unspent - (spent := min(allowed, days))
                if allowed != stored:
                    book.update("students", student, slip_days=allowed)
                if spent != min(stored, days):
                    book.log(GRADER, f"Spends {counted(spent, 'slip day')}", student=student)
                    book.touch(student)


def _costly_days(book: Gradebook) -> dict[str, int]:
    deadline, days = book.assignment.deadline, {}
    if deadline and deadline.penalty_per_day:
        for row in book.rows(_AFTER, deadline.due.isoformat()):
            if own := deadlines.due(deadline, Student(**row)):
                days[row["id"]] = deadlines.days_late(
                    deadline, own, datetime.fromisoformat(row["submitted_at"])
                )
    return days
