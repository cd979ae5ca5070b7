"""Keeps a term in step with its course, and reads a roster into it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from autograder.course.loader import CONFIG_NAME, Course, load_course
from autograder.course.term import TERM_KEYS
from autograder.gradebook.book import Gradebook, Setup, holds_gradebook
from autograder.gradebook.database import GRADER
from autograder.gradebook.students import Students
from autograder.gradebook.term import Term, is_term
from autograder.gradebook.totals import some
from autograder.intake.identity import Identity, group_key
from autograder.model.counting import counted
from autograder.model.errors import CourseError
from autograder.report.outputs import write_outputs
from autograder.workflows.grading.opening import find_assignment, follow_course, read_assignment


class RosterRead(NamedTuple):
    added: int
    notes: list[str]


def course_of(term: Term) -> Course | None:
    """The one that most of its gradebooks were graded with, if it is on this machine."""
    sources = Counter(book.setup.source for book in term.books.values())
    found = [source for source, _ in sources.most_common() if (source / CONFIG_NAME).is_file()]
    return load_course(found[0]) if found else None


def follow_term(term: Term) -> None:
    """Take over the config's weights, deadlines and the like, and start each assignment that has `opens`.

    An archive stays as it was, whatever has become of the course since.
    """
    if term.alone or term.database.read_only or not (course := course_of(term)):
        return
    config = course.config
    term.configure(config.course, config.term, [assignment.id for assignment in config.assignments])
    for assignment in config.assignments:
        if (book := term.books.get(assignment.id)) is None:
            if assignment.opens:
                start_assignment(term.folder / assignment.id, course.root, assignment.id)
        elif book.setup.source == course.root:
            keys = {key: getattr(assignment, key) for key in ("deadline", *TERM_KEYS)}
            with book.transaction():
                if (changed := book.assignment.model_copy(update=keys)) != book.assignment:
                    book.configure(changed, book.setup, book.setting("score_key"))
                    book.log(GRADER, "Took over its deadline and its place in the term from the config")
    term.refresh()


def follow_checks(term: Term) -> None:
    """Notice changed checks. An assignment that has not begun may still be in the writing."""
    for book in term.books.values():
        if book.has_begun or term.alone:
            follow_course(book)
    term.refresh()


@contextmanager
def term_in_step(book: Gradebook) -> Iterator[None]:
    """Around a change to one gradebook, which may move people or slip days in the rest of its term."""
    with ExitStack() as opened:
        if term := Term.around(book, create=_needs_term(book)):
            opened.enter_context(term)
            with suppress(CourseError):  # Marking needs no course.
                follow_term(term)
        yield
        if term:
            write_term_outputs(term)


def _needs_term(book: Gradebook) -> bool:
    """With slip days, a penalty is right only if the term's other assignments are taken into account."""
    with suppress(CourseError):
        if book.folder.name == book.assignment.id and (book.setup.source / CONFIG_NAME).is_file():
            return bool(load_course(book.setup.source).config.term.slip_days)
    return False


def write_term_outputs(term: Term) -> None:
    """Of the gradebooks that have changed since the term was opened."""
    term.refresh()
    for book in term.changed_books():
        write_outputs(book)


def start_term(folder: Path, course: Course) -> str:
    """With a gradebook for each of the course's assignments. Returns what to tell the user."""
    with Term.open(folder, create=True) as term:
        for assignment in course.config.assignments:
            start_assignment(term.folder / assignment.id, course.root, assignment.id)
    return f"Started a term in {folder}, with {counted(len(course.config.assignments), 'assignment')}."


def start_assignment(folder: Path, source: Path, assignment: str) -> None:
    setup = Setup(source=source)
    Gradebook.create(folder, read_assignment(setup, assignment), setup).close()


def start_for_roster(
    folder: Path, assignment: str | None, course: Path | None
) -> tuple[str | None, list[str]]:
    """Start the gradebook or the term that a roster needs. Returns the assignment's id, and notes."""
    if assignment and is_term(folder):
        with Term.open(folder) as term:
            if assignment in term.books:
                return assignment, []
    if assignment:
        source, assignment = find_assignment(assignment, course)
        start_assignment(folder / assignment if is_term(folder) else folder, source, assignment)
    elif not holds_gradebook(folder) and not is_term(folder):
        return None, [start_term(folder, load_course(course))]
    return assignment, []


def add_roster(
    term: Term, people: Sequence[Identity], *, who: str, assignment: str | None = None
) -> RosterRead:
    """With `assignment`, the sheet's groups are for that one alone."""
    if term.alone:
        (book,) = term.books.values()
        return RosterRead(book.students.add_to_roster(people, who=who), group_notes(book, people))
    if assignment:
        book, before = term.book(assignment), {one.id for one in term.people.all() if one.on_roster}
        book.students.add_to_roster(people, who=who)
        term.refresh()
        new = [one.label for one in term.people.all() if one.on_roster and one.id not in before]
        misspelt = (
            [f"New on the term's roster, so check the spelling: {some(new)}."] if new and before else []
        )
        return RosterRead(len(new), group_notes(book, people) + misspelt)
    # Moodle's numbers hold for one assignment. The rest of a row says who it is in the term.
    lasting = [replace(one, ids={k: v for k, v in one.ids.items() if k != "moodle"}) for one in people]
    # Someone new gets the roster's id. Work that they handed in under another is then matched to them.
    keys = {person.key for person in people}
    unlisted = [one.id for one in term.people.all(left_too=True) if not one.on_roster and one.id not in keys]
    added = Students(term.database, leaving_out=unlisted).add_to_roster(lasting, who=who)
    return RosterRead(added, _group_sizes("The roster", people) + term.refresh())


def group_notes(book: Gradebook, people: Sequence[Identity]) -> list[str]:
    notes = _group_sizes(book.assignment.id, people)
    if notes and not book.groups.allowed:
        return [f"The groups are not used, as {book.assignment.id} has `groups: false`."]
    return notes


def _group_sizes(holder: str, people: Sequence[Identity]) -> list[str]:
    """A `group` column that holds tutorial groups shows by their size."""
    sizes = Counter(group_key(person.group) for person in people if person.group)
    return [f"{holder} has {counted(len(sizes), 'group')} of up to {max(sizes.values())}."] if sizes else []
