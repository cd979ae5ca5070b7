"""Takes a download or a folder into the gradebook, as pending attempts."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import GRADER
from autograder.gradebook.integrity import Damaged
from autograder.gradebook.totals import some
from autograder.intake.choice import Choice, choose
from autograder.intake.identity import Identity
from autograder.intake.layout import ClassLayout
from autograder.intake.platform import Delivery
from autograder.integrations.canvas.download import CanvasName, remember_upload, reveal_anonymous, upload_by
from autograder.model.counting import counted
from autograder.model.notebook import Unreadable
from autograder.workflows.grading.grader import Grader
from autograder.workflows.grading.recognition import objection
from autograder.workflows.grading.stored import stored_submission

_REFUSED = "Refused"


def receive(book: Gradebook, grader: Grader, layout: ClassLayout) -> list[str]:
    """Holds one student's file in memory at a time. Returns notes for the user."""
    new, unchanged, refused = 0, 0, []
    reveal_anonymous(book, layout.deliveries)
    students = book.students.enrol([delivery.person for delivery in layout.deliveries])
    for student, delivery in zip(students, layout.deliveries, strict=True):
        choice = choose(delivery.entries, grader.assignment, grader.suitability, grader.file_rules)
        if upload := upload_by(delivery.person.aliases, choice.filename):
            remember_upload(book, student, choice.filename)
        book.attempts.restore(choice.packed)
        refusal = _refusal(book, grader, student, choice)
        is_new = not _is_stored(book, student, delivery, choice, upload)
        if is_new:
            added = _store(book, student, delivery, choice, upload, refusal)
            # The download with the work in it may be the older one, and be graded second.
            present = book.attempts.counted(student) or added
            if present != added and _is_work(book, grader, added) and not _is_work(book, grader, present):
                why = f"Attempt {present.number} holds no work on this assignment."
                book.attempts.choose(student, added.number, who=GRADER, why=why)
        if refusal:
            refused.append(f"{student}: {refusal}")
        elif is_new:
            new += 1
        else:
            unchanged += 1
    ignored = [f"Not taken as submissions: {some(layout.ignored)}."] if layout.ignored else []
    tally = f"{counted(new, 'submission')} new or changed, {unchanged} as before."
    return [tally, *ignored, *layout.notes, *refused]


def undo_empty_upload(book: Gradebook, grader: Grader, attempt: Attempt) -> None:
    """For an upload that was taken unchecked, while the course could not be read, and holds no work."""
    if attempt.origin != "upload" or _is_work(book, grader, attempt):
        return
    why = f"Attempt {attempt.number} holds no work on this assignment."
    earlier = reversed(book.attempts.of(attempt.student)[: attempt.number - 1])
    work = next((one for one in earlier if _is_work(book, grader, one)), None)
    with book.transaction():
        book.attempts.give_back(attempt.student, attempt.number, who=GRADER, why=why)
        if work and book.students.get(attempt.student).counted == attempt.id:
            book.attempts.choose(attempt.student, work.number, who=GRADER, why=why)


def _refusal(book: Gradebook, grader: Grader, student: str, choice: Choice) -> str:
    """A first file is always taken, so that every student has a result."""
    counted = book.attempts.counted(student)
    if counted is None or counted.sha256 == hashlib.sha256(choice.packed).hexdigest():
        return ""
    try:
        reason = objection(grader, choice.notebook(), choice.files)
    except Unreadable:
        return ""  # It holds up the export until a person chooses.
    if not reason or not _is_work(book, grader, counted):
        return ""
    return f"{_REFUSED} {choice.filename}, so attempt {counted.number} still counts. {reason}"


def _is_work(book: Gradebook, grader: Grader, attempt: Attempt) -> bool:
    try:
        stored = stored_submission(attempt, book.folder, grader.assignment, grader)
        notebook = stored.notebook()
    except Unreadable:
        return False
    except Damaged:
        return True  # What cannot be checked may be work.
    return attempt.accepted or not objection(grader, notebook, stored.files)


def _is_stored(
    book: Gradebook, student: str, delivery: Delivery, choice: Choice, upload: CanvasName | None
) -> bool:
    sha256, counted = hashlib.sha256(choice.packed).hexdigest(), book.students.get(student).counted
    earlier = book.attempts.from_downloads(student)
    for attempt in earlier:
        if (attempt.sha256, attempt.refusal) != (sha256, choice.refusal):
            continue
        if (delivery.submitted_at and delivery.submitted_at == attempt.submitted_at) or (
            upload and attempt.filename == choice.filename
        ):
            return True
        # Where nothing dates a file, going back to an earlier one is a change like any other.
        if attempt is earlier[-1] or attempt.id == counted:
            # Handing the same notebook in again cannot make it late.
            if not attempt.submitted_at and attempt.late is not False and (upload or delivery.submitted_at):
                book.attempts.set_time(
                    attempt, delivery.submitted_at, upload.late if upload else None, who=GRADER
                )
            return True
    return False


def _store(
    book: Gradebook, student: str, delivery: Delivery, choice: Choice, upload: CanvasName | None, refusal: str
) -> Attempt:
    """A refused file is kept as an attempt that does not count, in case a person decides otherwise."""
    counted = book.attempts.counted(student)
    newest = (
        upload_by(delivery.person.aliases, counted.filename)
        if counted and counted.origin == "intake"
        else None
    )
    return book.attempts.add(
        student,
        choice.filename,
        choice.packed,
        delivery.submitted_at,
        origin="intake",
        late=upload.late if upload else None,
        note=refusal or choice.note,
        refusal=choice.refusal,
        notebook_sha256=hashlib.sha256(choice.data).hexdigest() if choice.files else "",
        superseded=bool(refusal or (upload and newest and 0 < upload.attachment < newest.attachment)),
    )


def set_times(book: Gradebook, times: Sequence[tuple[Identity, datetime]], *, who: str) -> list[str]:
    """Date the attempts that count, by the last of each student's times. Returns notes for the user."""
    latest: dict[str, datetime] = {}
    strangers = []
    with book.transaction():
        matches = book.students.graded_as([person for person, _ in times])
        for (person, moment), student in zip(times, matches, strict=True):
            if student := person.key if book.students.has(person.key) and not person.team else student:
                latest[student] = max(moment, latest.get(student, moment))
            else:
                strangers.append(person.name or person.key)
        for student, moment in latest.items():
            if not (attempt := book.attempts.counted(student)):
                continue
            # The LMS gives the time of its last file. If that was refused, it cannot make the work later.
            last = book.attempts.of(student)[-1]
            if not (attempt.submitted_at and last.id != attempt.id and last.note.startswith(_REFUSED)):
                book.attempts.set_time(attempt, moment, attempt.late, who=who)
    return [f"Times for nobody in the gradebook: {some(strangers)}."] if strangers else []
