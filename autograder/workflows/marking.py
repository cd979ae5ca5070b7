"""What staff decide about one student or one finding, named as a person would name them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from autograder.gradebook.book import Gradebook
from autograder.gradebook.cases import rule_and_task
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.marks import known_task
from autograder.model.errors import AutograderError


def set_mark(
    book: Gradebook,
    student: str,
    task: str,
    score: float | None,
    comment: str | None,
    *,
    replace: bool,
    who: str,
    why: str,
) -> bool:
    """A score or a comment of None stays as it is. Another person's mark changes only with `replace`."""
    with book.transaction():
        grade = book.grade(book.students.named(student).id)
        task = known_task(book.assignment, task).id
        old = grade.marks.get(task)
        if score is None and (comment is None or task in grade.flags):
            raise AutograderError(f"Give a score, as {grade.flags.get(task, 'there is no --comment')}.")
        if old and old.who != who and not replace:
            raise AutograderError(f"{old.who} has marked this already. Pass --replace to replace that.")
        return book.marks.set(
            grade.student.id,
            task,
            items=old.items if old and score is None else (),
            adjustment=old.adjustment if old and score is None else score,
            comment=comment if comment is not None else old.comment if old else "",
            who=who,
            why=why,
        )


def override(
    book: Gradebook, members: Sequence[str], task: str, score: float | None, *, who: str, why: str
) -> None:
    """With no score, withdraw it from those of the members who have one."""
    task = task and known_task(book.assignment, task).id
    if score is None:
        members = [member for member in members if task in book.grade(member).overrides] or members
    for member in members:
        book.rulings.override(member, task, score, who=who, why=why)


def decide_named(
    book: Gradebook, name: str, students: Sequence[str], *, failed_too: bool, upheld: bool, who: str, why: str
) -> list[tuple[str, str]]:
    """Decide one finding of each student, or of all who await it. Returns each student with the key."""
    decided = []
    with book.transaction():
        named = dict.fromkeys(book.students.named(student).id for student in students)
        for grade in map(book.grade, named) if named else book.grades():
            if key := _key_meant(grade, name, failed_too or bool(named)):
                book.rulings.decide(grade.student.id, key, upheld=upheld, who=who, why=why)
                decided.append((grade.student.id, key))
        if not decided or len(decided) < len(named):
            whose = "Not each of those students has" if named else "Nobody awaits a review of"
            raise AutograderError(f"{whose} {name}. `autograder review DIR --all` lists the findings.")
    return decided


def _key_meant(grade: StudentGrade, name: str, failed_too: bool) -> str | None:
    cases = [case for case in grade.cases if name in (case.key, rule_and_task(case.finding), case.finding.id)]
    if not any(failed_too or case.awaits_review for case in cases):
        return None
    keys = list(dict.fromkeys(case.key for case in cases))
    if name not in keys and len(keys) > 1:
        several = f"{grade.student.id} has several such findings"
        raise AutograderError(f"Nothing was decided, as {several}. Name one: {', '.join(keys)}.")
    return name if name in keys else keys[0]


def extend(
    book: Gradebook, student: str, until: datetime | timedelta | None, *, waive: bool, who: str, why: str
) -> None:
    """A length of time counts from the class's deadline."""
    if (deadline := book.assignment.deadline) is None:
        raise AutograderError(f"{book.assignment.id} has no `deadline` in the config, so nobody is late.")
    moment = deadline.due + until if isinstance(until, timedelta) else until
    book.students.extend(book.students.named(student).id, moment, waive=waive, who=who, why=why)
