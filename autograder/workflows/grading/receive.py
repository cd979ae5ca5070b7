"""Takes a download or a folder into the gradebook, as pending attempts."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import GRADER
from autograder.intake.choice import Choice, choose
from autograder.intake.identity import Identity
from autograder.intake.layout import Layout
from autograder.intake.platform import Delivery
from autograder.integrations.canvas.download import canvas_name
from autograder.workflows.grading.grader import Grader


@dataclass
class Received:
    new: int = 0
    unchanged: int = 0
    ignored: list[str] = field(default_factory=list)


def receive(book: Gradebook, grader: Grader, layout: Layout) -> Received:
    """Holds one student's file in memory at a time."""
    received = Received(ignored=layout.ignored)
    students = book.students.enrol([delivery.person for delivery in layout.deliveries])
    for student, delivery in zip(students, layout.deliveries, strict=True):
        if _store(book, student, delivery, choose(delivery.entries, grader.assignment, grader.suitability)):
            received.new += 1
        else:
            received.unchanged += 1
    return received


def _store(book: Gradebook, student: str, delivery: Delivery, choice: Choice) -> bool:
    uploaded = canvas_name(choice.filename) if "canvas" in delivery.person.ids else None
    late = uploaded.late if uploaded else None
    sha256 = hashlib.sha256(choice.data).hexdigest()
    earlier = [attempt for attempt in book.attempts.of(student) if attempt.origin == "intake"]
    for attempt in earlier:
        if (attempt.sha256, attempt.refusal) != (sha256, choice.refusal):
            continue
        if (delivery.submitted_at and delivery.submitted_at == attempt.submitted_at) or (
            uploaded and attempt.filename == choice.filename
        ):
            return False
        # Where nothing dates a file, going back to an earlier one is a change like any other.
        if attempt is earlier[-1]:
            # Handing the same notebook in again cannot make it late.
            if not attempt.submitted_at and attempt.late is not False and (uploaded or delivery.submitted_at):
                book.attempts.set_time(attempt, delivery.submitted_at, late, who=GRADER)
            return False
    counted = book.attempts.counted(student)
    newest = canvas_name(counted.filename) if counted and counted.origin == "intake" else None
    book.attempts.add(
        student,
        choice.filename,
        choice.data,
        delivery.submitted_at,
        origin="intake",
        late=late,
        note=choice.note,
        refusal=choice.refusal,
        superseded=bool(uploaded and newest and 0 < uploaded.attachment < newest.attachment),
    )
    return True


def set_times(book: Gradebook, times: Sequence[tuple[Identity, datetime]], *, who: str) -> list[str]:
    """Date the attempts that count; of several times for one student, the last. Returns who was not found."""
    latest: dict[str, datetime] = {}
    strangers = []
    with book.transaction():
        matches = book.students.aliases.match([person for person, _ in times])
        for (person, moment), student in zip(times, matches, strict=True):
            if student := person.key if book.students.has(person.key) else student:
                latest[student] = max(moment, latest.get(student, moment))
            else:
                strangers.append(person.name or person.key)
        for student, moment in latest.items():
            if attempt := book.attempts.counted(student):
                book.attempts.set_time(attempt, moment, attempt.late, who=who)
    return strangers
