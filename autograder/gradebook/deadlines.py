"""Deadlines, extensions and late penalties. They are worked out when asked for, and never stored."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.course.config import Assignment, Deadline
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.students import Student


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    """Days begun after the student's deadline."""
    penalty: float = 0
    """In points."""
    slip_days: int = 0
    """Those of the days that cost nothing, as the student spends slip days on them."""
    unknown: bool = False
    """Lateness would cost points, and nothing says when the work was handed in."""


def due(deadline: Deadline | None, student: Student) -> datetime | None:
    if deadline is None or student.lateness_waived:
        return None
    return max(deadline.due, student.extended_to or deadline.due)


def closes(deadline: Deadline | None, student: Student) -> datetime | None:
    """When the student's uploads stop. None is never."""
    own = due(deadline, student)
    if deadline is None or own is None or (deadline.closes is None and deadline.penalty_per_day):
        return None
    with_grace = own + timedelta(minutes=deadline.grace_minutes)
    if deadline.closes is None:
        return with_grace
    return max(deadline.closes, with_grace) if student.extended_to else deadline.closes


def lateness(assignment: Assignment, student: Student, attempt: Attempt | None, earned: float) -> Lateness:
    deadline, own = assignment.deadline, due(assignment.deadline, student)
    if deadline is None or own is None or attempt is None:
        return Lateness()
    if attempt.submitted_at is None:
        return Lateness(unknown=bool(deadline.penalty_per_day and earned) and attempt.late is not False)
    days = days_late(deadline, own, attempt.submitted_at)
    slip_days = min(days, student.slip_days) if deadline.penalty_per_day and not student.excused else 0
    cost = (days - slip_days) * deadline.penalty_per_day * assignment.max_score
    return Lateness(days, round(min(cost, earned), 2), slip_days)


def days_late(deadline: Deadline, own: datetime, submitted_at: datetime) -> int:
    overdue = submitted_at - own
    return (
        0 if overdue <= timedelta(minutes=deadline.grace_minutes) else math.ceil(overdue / timedelta(days=1))
    )
