"""Marking one written task across the class: whose turn it is, and what the marker sees beside the answer."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.gradebook.grade import StudentGrade
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.web.overview import sorted_by
from autograder.web.stamps import stamp

PRESENCE_SECONDS = 300
LARGEST_SHOWN = 1e300


class Presence:
    """Which answer each marker has open, so that two are not sent to the same one."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, str, float]] = {}
        self._choosing = threading.Lock()

    def enter(self, who: str, task: str, student: str) -> None:
        self._open[who] = task, student, time.monotonic()

    def take_next(self, who: str, queue: "AnswerQueue", after: str | None) -> StudentGrade | None:
        """The answer is theirs from now, and not only once its page has loaded."""
        with self._choosing:
            if following := queue.next_unmarked(after, taken=list(self.others(who, queue.task))):
                self.enter(who, queue.task, following.student.id)
            return following

    def others(self, who: str, task: str) -> dict[str, str]:
        """The other markers of this task, by the student whose answer they have open."""
        return {
            student: marker
            for marker, (own_task, student, since) in self._open.copy().items()
            if marker != who and own_task == task and time.monotonic() - since < PRESENCE_SECONDS
        }


@dataclass(frozen=True)
class AnswerQueue:
    """The answers to one task, in the order in which they are marked."""

    task: str
    grades: Sequence[StudentGrade]

    @property
    def unmarked(self) -> list[StudentGrade]:
        return [grade for grade in self.grades if grade.needs_mark(self.task)]

    def position(self, student: str) -> int | None:
        return next((n for n, grade in enumerate(self.grades) if grade.student.id == student), None)

    def next_unmarked(self, after: str | None, taken: Sequence[str]) -> StudentGrade | None:
        """Goes round once. An answer that another marker has open comes last."""
        start = 0 if after is None else (self.position(after) or 0) + 1
        onward = [s for s in (*self.grades[start:], *self.grades[:start]) if s.needs_mark(self.task)]
        return min(onward, key=lambda grade: grade.student.id in taken, default=None)


def answer_queue(everyone: Sequence[StudentGrade], task: str, hide_names: bool) -> AnswerQueue:
    grades = [
        grade
        for grade in everyone
        if grade.automatic
        and not grade.shared
        and grade.status == "graded"
        and any(t.id == task and (not t.skipped or task in grade.marks) for t in grade.automatic.tasks)
    ]
    if hide_names:
        # A place in the alphabet would give a name away.
        return AnswerQueue(task, sorted(grades, key=lambda grade: stamp(task, grade.student.id)))
    return AnswerQueue(task, sorted_by(grades, "name", descending=False))


def own_numbers(evidence: Evidence) -> dict[str, float]:
    """The notebook's variables that hold one number, as each was last recorded."""
    return {
        name: value
        for event in evidence.events(Snapshot)
        for name, value in event.values.items()
        if name.isidentifier()
        and isinstance(value, int | float)
        and not isinstance(value, bool)
        and abs(value) < LARGEST_SHOWN
    }
