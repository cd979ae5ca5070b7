"""A term of three copies of the tiny assignment: `tiny` is graded, `pairs` is open and `later` is not."""

import shutil
from datetime import UTC, datetime, timedelta

from autograder.course.loader import load_course
from autograder.gradebook.attempts import GradedAttempt
from autograder.gradebook.term import Term
from autograder.intake.identity import Identity
from autograder.web.site import Site
from autograder.workflows.grading.background import BackgroundGrader
from autograder.workflows.term import add_roster, follow_term, start_term
from tests.support.classroom import REVIEW, scored
from tests.support.course import CONFIG, make_course

HEAD, _, TINY = CONFIG.partition("assignments:\n")
PEOPLE = [
    Identity(f"student-0{n}", f"Student {n}", ids={"sid": f"student-0{n}"}, section=section, group=group)
    for n, section, group in [(1, "A", "Owls"), (2, "B", "Owls"), (3, "B", "")]
]


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat(timespec="seconds")


def write_course(root, term="{slip_days: 2}", **changes):
    """`changes` holds, by assignment, the lines of its config that take the place of the usual ones."""
    usual = {
        "tiny": ["groups: false"],
        "pairs": [f"deadline: {{due: {in_hours(24)}, penalty_per_day: 0.25}}"],
        "later": [f"opens: {in_hours(48)}"],
    }
    titles = {"tiny": "A line", "pairs": "A line in pairs", "later": "A surprise"}
    config = f"{HEAD}term: {term}\nassignments:\n"
    make_course(root)
    for name, lines in (usual | changes).items():
        config += TINY.replace("id: tiny", f"id: {name}").replace("A line", titles.get(name, name))
        config += "".join(f"    {line}\n" for line in lines)
        if name != "tiny":
            shutil.copytree(root / "solutions/tiny", root / "solutions" / name, dirs_exist_ok=True)
    (root / "grading_config.yml").write_text(config)
    return load_course(root)


def graded(book, student, result=None, at=None):
    result = result or scored()
    attempt = book.attempts.add(student, "tiny.ipynb", result.model_dump_json().encode(), at)
    book.attempts.record(attempt, GradedAttempt(result), book.setting("score_key"))


def make_term(folder):
    """Its site, whose worker is not started."""
    start_term(folder / "term", write_course(folder / "course"))
    term = Term.open(folder / "term")
    site = Site(term, BackgroundGrader(term))
    follow_term(term)
    add_roster(term, PEOPLE, who="test")
    graded(term.books["tiny"], "student-01", scored("First answer.", [REVIEW]))
    graded(term.books["tiny"], "student-02", scored("Second answer.", [REVIEW], fit=1))
    return site
