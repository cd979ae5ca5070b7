"""Terms of copies of the tiny assignment, filled without running anything."""

from datetime import UTC, datetime, timedelta

from autograder.course.config import Assignment
from autograder.course.term import TermRules
from autograder.gradebook.book import Gradebook, Setup
from autograder.gradebook.term import Term
from autograder.intake.identity import Identity
from autograder.model.results import Result, TaskResult
from tests.support.classroom import tiny

DUE = datetime(2020, 3, 2, 12, tzinfo=UTC)
NOW = DUE + timedelta(days=365)
ONE, TWO, THREE, FOUR = ROSTER = [
    Identity(f"50{n}", f"Student {name}", f"{name.lower()}@example.org", {"sid": f"50{n}"})
    for n, name in enumerate(["One", "Two", "Three", "Four"], 1)
]


def lab(number, **keys):
    """`lab1` is due at `DUE`, and each next a week later. A day late costs 3 of its 12 points."""
    deadline = {"due": DUE + timedelta(weeks=number - 1), "penalty_per_day": 0.25}
    given = {"id": f"lab{number}", "title": f"Lab {number}", "deadline": deadline} | keys
    return Assignment.model_validate(tiny().model_dump() | given)


def add_book(folder, assignment):
    Gradebook.create(folder / assignment.id, assignment, Setup(source=folder / "no-course")).close()


def new_term(folder, *assignments, **rules):
    for assignment in assignments:
        add_book(folder, assignment)
    term = Term.open(folder)
    term.configure("Test course", TermRules(**rules), [assignment.id for assignment in assignments])
    term.refresh()
    return term


def worth(points):
    """A result that awaits nobody."""
    return Result(max_score=12, tasks=[TaskResult(id="1", score=points, max_score=12)])


def late(book, days):
    return book.assignment.deadline.due + timedelta(days=days)
