"""Writes a term for `benchmarks.term`: copies of one real assignment, of which the last is still open."""

import random
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from autograder.course.loader import CONFIG_NAME, Course, load_course
from autograder.gradebook.attempts import GradedAttempt, keep_evidence
from autograder.gradebook.book import Gradebook
from autograder.gradebook.term import Term
from autograder.intake.identity import Identity
from autograder.model.evidence import Evidence
from autograder.report.outputs import write_outputs
from autograder.workflows import regrade_requests
from autograder.workflows.grading.opening import follow_course, grader_of
from autograder.workflows.grading.scheduler import grade_attempts
from autograder.workflows.publication import publish
from autograder.workflows.term import add_roster, follow_term, start_term
from benchmarks.class_page import REPOSITORY, SENTENCE, made_up_result

LAB = "grouped-cv"
SECTIONS = 10


def write_course(root: Path, labs: int, last_due: datetime) -> Course:
    """The labs are due a week apart. Every other one is done in pairs."""
    config = yaml.safe_load((REPOSITORY / CONFIG_NAME).read_bytes())
    (lab,) = (one for one in config["assignments"] if one["id"] == LAB)
    config["term"] = {"slip_days": 3, "drop_lowest": 1}
    config["assignments"] = [
        lab
        | {
            "id": f"lab{number}",
            "title": f"Lab {number}",
            "weight": number,
            "groups": (labs - number) % 2 == 1,
        }
        | {"deadline": {"due": last_due - timedelta(weeks=labs - number), "penalty_per_day": 0.1}}
        for number in range(1, labs + 1)
    ]
    shutil.copytree(REPOSITORY / "data", root / "data")
    for copy in config["assignments"]:
        shutil.copytree(REPOSITORY / "solutions" / LAB, root / "solutions" / copy["id"])
    (root / CONFIG_NAME).write_text(yaml.safe_dump(config))
    return load_course(root)


def move_deadline(root: Path, due: datetime) -> None:
    """The last lab's."""
    config = yaml.safe_load((root / CONFIG_NAME).read_bytes())
    config["assignments"][-1]["deadline"]["due"] = due
    (root / "edited").write_text(yaml.safe_dump(config))
    (root / "edited").replace(root / CONFIG_NAME)


def write_term(
    folder: Path, course: Course, students: list[str], visitors: list[str], notebook: bytes
) -> None:
    """Results are made up. The `visitors`, whose own pages are timed, also get the evidence of `notebook`."""
    start_term(folder, course)
    with Term.open(folder) as term:
        follow_term(term)
        roster = [
            Identity(
                one, one.title(), ids={"sid": one}, section=str(n // 2 % SECTIONS), group=f"Pair {n // 2}"
            )
            for n, one in enumerate(students)
        ]
        add_roster(term, roster, who="benchmark")
        *past, last = term.books.values()
        evidence = _run(past[0], students[0], notebook)
        for book in past:
            follow_course(book)
            _fill(
                book,
                course,
                dict.fromkeys(visitors, keep_evidence(book.folder, evidence)),
                book is not past[-1],
            )
        term.refresh()
        for book in (*past, last):
            follow_course(book)
            write_outputs(book)


def _run(book: Gradebook, student: str, notebook: bytes) -> Evidence:
    attempt = book.attempts.add(student, "notebook.ipynb", notebook)
    with grader_of(book) as grader:
        list(grade_attempts(book, grader, [attempt.id], 1))
    evidence = book.attempts.evidence(book.attempts.get(attempt.id))
    assert evidence
    return evidence


def _fill(book: Gradebook, course: Course, evidence: dict[str, str], marked: bool) -> None:
    """One in ten is late. Where it is marked, it is published too, and one in twenty asks for a regrade."""
    assignment, dice = book.assignment, random.Random(book.assignment.id)
    assert assignment.deadline
    checks, items = course.checks(assignment), book.rubric.items()
    with book.transaction():
        work = sorted({min(book.groups.members(one.id)) for one in book.students.all()})
        for student in work:
            at = assignment.deadline.due + timedelta(days=dice.choices([-1, 1, 2], [90, 6, 4])[0])
            attempt = book.attempts.add(student, "notebook.ipynb", b"{}", at)
            outcome = GradedAttempt(made_up_result(assignment, checks, dice), evidence.get(student))
            book.attempts.record(attempt, outcome, book.setting("score_key"))
            for task, item in {item.task: item.id for item in items}.items() if marked else ():
                book.marks.set(student, task, items=[item], comment=SENTENCE, revision=0, who="ta-1")
        if marked:
            publish(book, who="benchmark")
            for student in work[::20]:
                regrade_requests.ask(book, student, "1", SENTENCE, datetime.now(UTC))
