"""What the forms on a student's page act on, so that none overwrites a change that it did not show.

A form can act on the whole group, so each stamp covers every member.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.web.request import PageRequest
from autograder.web.stamps import require_unchanged, stamp


def _counted(grade: StudentGrade) -> str:
    return f"Attempt {grade.attempt.number} counts." if grade.attempt else "Nothing is handed in."


def _overrides(grade: StudentGrade) -> str:
    held = [
        f"{override.who} set {f'task {task}' if task else 'the total'} to {override.score:g}."
        for task, override in grade.overrides.items()
    ]
    return " ".join([*(held or ["Nothing is overridden now."]), _counted(grade)])


def _extension(grade: StudentGrade) -> str:
    until = grade.student.extended_to
    now = f"It now ends on {until:%d %b %Y, %H:%M %Z}." if until else "There is none now."
    return "They now have no deadline." if grade.student.lateness_waived else now


def _excuse(grade: StudentGrade) -> str:
    return f"They are {'' if grade.student.excused else 'not '}excused now."


def _group(grade: StudentGrade) -> str:
    return f"They are now in {grade.group.name}." if grade.group else "They now work alone."


_SUBJECTS: dict[str, tuple[str, Callable[[StudentGrade], str]]] = {
    "overrides": ("The submission or an override", _overrides),
    "counted": ("The attempt that counts", _counted),
    "extension": ("The extension", _extension),
    "excuse": ("The excuse", _excuse),
    "group": ("The group", _group),
}
"""Each one's name in a message, and its state in words."""


def stamps(book: Gradebook, student: str) -> dict[str, str]:
    """By subject."""
    grades = _grades_of_group(book, student)
    return {subject: stamp(_state(grades, subject)) for subject in _SUBJECTS}


def _state(grades: Sequence[StudentGrade], subject: str) -> str:
    describe = _SUBJECTS[subject][1]
    return " ".join(f"{grade.student.id}: " * (len(grades) > 1) + describe(grade) for grade in grades)


def _grades_of_group(book: Gradebook, student: str) -> list[StudentGrade]:
    return list(map(book.grade, book.groups.members(student)))


@contextmanager
def unchanged(request: PageRequest, student: str, subject: str) -> Iterator[None]:
    """A transaction that starts only if the subject is as the form's page showed it."""
    with request.book.transaction():
        now = _state(_grades_of_group(request.book, student), subject)
        require_unchanged(request.text("seen"), stamp(now), _SUBJECTS[subject][0], now)
        yield
