"""A term's totals: for staff from all that is graded, and for a student from what is published."""

from datetime import datetime

from autograder.course.config import Assignment
from autograder.gradebook import deadlines
from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.term import Term
from autograder.gradebook.term_total import State, TermEntry, TermTotal, term_total
from autograder.workflows.publication import is_published, show_grade


def class_table(term: Term, now: datetime) -> list[TermTotal]:
    people = [one for one in term.people.all() if not one.is_group]
    rules, weighted = term.rules, _weighted(term)
    entries: dict[str, dict[str, TermEntry]] = {person.id: {} for person in people}
    for name, book in term.books.items():
        assignment, begun, persons = book.assignment, book.has_begun, term.people_in(book)
        grades = {persons.get(grade.student.id): grade for grade in term.grades(book)}
        # Those who have only an extension or an excusal here are not in the gradebook's class.
        grades |= {person: book.grade(one) for one, person in persons.items() if person not in grades}
        for person, own in entries.items():
            own[name] = _entry(assignment, grades.get(person), begun, now)
    return [term_total(person, entries[person.id], rules, weighted) for person in people]


def person_total(term: Term, person: str, now: datetime) -> TermTotal:
    entries = {
        name: _entry(book.assignment, book.grade(term.student_in(book, person)), book.has_begun, now)
        for name, book in term.books.items()
    }
    return term_total(term.people.get(person), entries, term.rules, _weighted(term))


def shown_total(term: Term, person: str, now: datetime) -> TermTotal:
    """For the student's own eyes. Nothing in it depends on a score that is not published."""
    entries = {
        name: _shown_entry(book, term.student_in(book, person), now)
        for name, book in term.books.items()
        if book.assignment.is_open(now)
    }
    return term_total(term.people.get(person), entries, term.rules, _weighted(term))


def _weighted(term: Term) -> bool:
    return not term.alone and term.rules.is_weighted(book.assignment.weight for book in term.books.values())


def _entry(assignment: Assignment, grade: StudentGrade | None, begun: bool, now: datetime) -> TermEntry:
    if grade is None:
        due = assignment.deadline.due if assignment.deadline else None
        return TermEntry(assignment, None, _without_work(assignment, due, begun, now), due=due)
    due = deadlines.due(assignment.deadline, grade.student)
    state: State
    if grade.student.excused:
        state = "excused" if begun or assignment.is_open(now) else "upcoming"
    elif grade.total is not None:
        state = "scored"
    elif grade.blockers:
        state = "waiting"
    else:
        state = "unscored" if grade.attempt else _without_work(assignment, due, begun, now)
    points = grade.total if state == "scored" else None
    return TermEntry(assignment, grade.student, state, points, due, grade.late.slip_days, grade.blockers)


def _without_work(assignment: Assignment, due: datetime | None, begun: bool, now: datetime) -> State:
    """Until an assignment has begun, nobody is missing: the download may be yet to come."""
    return "missing" if begun and assignment.is_open(now) and (due is None or now > due) else "upcoming"


def _shown_entry(book: Gradebook, student: str, now: datetime) -> TermEntry:
    assignment, present, published = book.assignment, book.grade(student), show_grade(book, student)
    entry = _entry(assignment, published or present, book.has_begun, now)
    is_public = published or (present.attempt is None and is_published(book))
    if not is_public and entry.state != "excused":
        is_ahead = present.attempt is None and (entry.due is None or now <= entry.due)
        entry.state, entry.points = "upcoming" if is_ahead else "waiting", None
    entry.blockers = ["it is still with the course staff"] if published and published.blockers else []
    entry.slip_days = present.late.slip_days
    return entry
