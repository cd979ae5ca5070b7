"""The rules for regrade requests: about what, until when, and how much a student may write."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.gradebook.book import Gradebook
from autograder.gradebook.requests import Thread
from autograder.model.errors import AutograderError, Refused
from autograder.report.wording import rule
from autograder.workflows.publication import published_grade

LONGEST_TEXT = 4000
MOST_UNANSWERED = 5
"""Messages that a student may add to one request before staff have replied."""
WHOLE = "the total"
"""The subject that takes in lateness, and a file that could not be graded. No task's id has a space."""


@dataclass(frozen=True)
class RequestWindow:
    until: datetime | None
    closed_because: str = ""


def window(book: Gradebook, student: str, now: datetime, thread: Thread | None = None) -> RequestWindow:
    """It starts anew whenever staff or a regrade change the grade and, for a `thread`, with each answer."""
    if not (days := book.assignment.regrade_days):
        return RequestWindow(None, "This assignment takes no regrade requests.")
    grade = published_grade(book, student)
    published = grade and book.publications.first_with(grade.attempt.id if grade.attempt else None)
    if not grade or not published:
        return RequestWindow(None, "You can ask for a regrade once your score is published.")
    starts = [
        published,
        grade.attempt and grade.attempt.rescored_at,
        *(mark.at for mark in grade.marks.values()),
        *(override.at for override in grade.overrides.values()),
        *(decision.at for decision in grade.decisions),
        *(message.at for message in (thread.messages if thread else ()) if message.by_staff),
    ]
    until = max(start for start in starts if start) + timedelta(days=days)
    is_over = now > until and not (thread and thread.open)
    return RequestWindow(until, "The time for regrade requests has passed." if is_over else "")


def subjects(book: Gradebook, student: str) -> dict[str, str]:
    """What they can ask about, each with its label."""
    if not (grade := published_grade(book, student)):
        return {}
    tasks = grade.result.tasks if grade.result and grade.status == "graded" else []
    found = {task.id: f"Task {task.id}: {task.title}".removesuffix(": ") for task in tasks}
    for case in grade.cases:
        place = f" (task {case.finding.task})" if case.finding.task else ""
        found[f"finding {case.key}"] = f"Finding: {rule(case.finding.id).fault}{place}"
    return found | {WHOLE: "The total or lateness"}


def ask(book: Gradebook, student: str, subject: str, text: str, now: datetime) -> Thread:
    """Start a request, or add to the one on this subject. The same words twice in a row count once."""
    text = _cleaned(text)
    if not 0 < len(text) <= LONGEST_TEXT:
        raise Refused(f"Say what should be looked at again, in up to {LONGEST_TEXT:,} characters.")
    with book.transaction():
        thread = next((one for one in book.requests.of(student) if one.subject == subject), None)
        if reason := window(book, student, now, thread).closed_because:
            raise Refused(reason)
        if thread is None:
            if (label := subjects(book, student).get(subject)) is None:
                raise Refused("Choose one of the tasks or findings in your feedback.")
            request = book.requests.start(student, subject, label)
        else:
            request, recent = thread.id, thread.messages[-MOST_UNANSWERED:]
            if not recent[-1].by_staff and recent[-1].text == text:
                return thread
            if sum(not message.by_staff for message in recent) == MOST_UNANSWERED:
                raise Refused("Wait for the course staff to reply before you add more.")
        return book.requests.add_message(request, text, who=student, by_staff=False, leave_open=True)


def answer(book: Gradebook, request: int, text: str, *, who: str, close: bool = True) -> Thread:
    """It moves no score: change the mark, the decision or the override as usual."""
    text = _cleaned(text)
    if not 0 < len(text) <= LONGEST_TEXT:
        raise AutograderError(f"Write an answer of up to {LONGEST_TEXT:,} characters. The student reads it.")
    with book.transaction():
        thread = book.requests.get(request)
        last = thread.messages[-1]
        if (last.by_staff, last.who, last.text, thread.open) == (True, who, text, not close):
            return thread
        return book.requests.add_message(request, text, who=who, by_staff=True, leave_open=not close)


def _cleaned(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode().strip()
