"""What in an assignment needs a person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.requests import Thread


@dataclass(frozen=True)
class Needs:
    """A group's work is marked and reviewed once, and so counts once."""

    statuses: Counter[str]
    """Of students, less those who are excused."""
    unmarked: Counter[str]
    """Answers that await a mark or a second look, by task."""
    reviews: int
    requests: int
    second_looks: int
    undecided: int
    """Groups whose members handed in different files."""
    outdated: int


def needs_of(book: Gradebook, grades: Sequence[StudentGrade]) -> Needs:
    work = [grade for grade in grades if not grade.shared]
    return Needs(
        statuses=Counter(grade.status for grade in grades if not grade.student.excused),
        unmarked=Counter(task for grade in work for task in grade.answer_keys if grade.needs_mark(task)),
        reviews=sum(case.awaits_review for grade in work for case in grade.cases),
        requests=sum(thread.open for thread in threads_of(book, grades)),
        second_looks=sum(bool(grade.flags) for grade in grades),
        undecided=len({grade.group.name for grade in grades if grade.group and grade.group.undecided}),
        outdated=sum(grade.outdated for grade in work),
    )


def threads_of(book: Gradebook, grades: Sequence[StudentGrade]) -> list[Thread]:
    """The regrade requests of these students."""
    students = {grade.student.id for grade in grades}
    return [thread for thread in book.requests.all() if thread.student in students]
