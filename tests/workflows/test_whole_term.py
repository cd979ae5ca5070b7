"""8 assignments and 500 students, against totals that are worked out here from what each student did.

A few notebooks really run. Their results then stand for everyone who handed in the like.
"""

import math
import random
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest
import yaml

from autograder.course.loader import CONFIG_NAME
from autograder.gradebook.attempts import GradedAttempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.rulings import TOTAL
from autograder.gradebook.term import Term
from autograder.intake.identity import Identity
from autograder.integrations.canvas.download import canvas_name
from autograder.integrations.moodle.download import moodle_person
from autograder.workflows import regrade_requests
from autograder.workflows.grading.opening import follow_course
from autograder.workflows.publication import publish
from autograder.workflows.term_totals import shown_total
from tests.support.classroom import cli, read_rows, submission, write_files
from tests.support.course import CONFIG, make_course

pytestmark = pytest.mark.slow

SIZE, SLIP_DAYS = 500, 4
LABS, EXAMS = [f"lab{n}" for n in range(1, 7)], {"midterm": 15, "final": 25}
ORDER = [*LABS[:3], "midterm", *LABS[3:], "final"]
DUE = {name: datetime(2020, 2, 1, tzinfo=UTC) + timedelta(weeks=week) for week, name in enumerate(ORDER)}
IN_PAIRS = {"lab2": 1, "lab5": 3}
"""A student's partner has their number with these bits flipped."""
WORK = {
    "right": (10, []),
    "leaky": (8, [("fit(X_train, y_train)", "fit(X, y)")]),
    "wrong": (6, [("slopes = model.coef_", "slopes = -model.coef_")]),
}


@dataclass
class Did:
    """What one student did, or was granted, in one assignment."""

    points: Fraction | None = None
    hours_late: int = 0
    extension_days: int = 0
    excused: bool = False


def expected(did):
    """The score in each assignment, and the percentage."""
    slip_days, scores = SLIP_DAYS, {}
    for name in ORDER:
        one = did[name]
        if one.excused or one.points is None:
            scores[name] = "EX" if one.excused else None
            continue
        days = max(math.ceil(one.hours_late / 24) - one.extension_days, 0)
        free = 0 if name in EXAMS else min(days, slip_days)
        slip_days -= free
        scores[name] = max(one.points - 3 * (days - free), 0)
    labs = sorted(scores[name] or 0 for name in LABS if scores[name] != "EX")[1:]
    parts = [(60, Fraction(sum(labs)) / len(labs))]
    parts += [(weight, scores[name] or 0) for name, weight in EXAMS.items() if scores[name] != "EX"]
    return scores, 100 * sum(w * score for w, score in parts) / Fraction(12 * sum(w for w, _ in parts))


def sid(number):
    return str(70000 + number)


def as_delivered(name, number, chance):
    """Through Canvas, through Moodle with its numbers drawn anew, or as a file."""
    turn = ORDER.index(name) % 3
    if turn == 0:
        return canvas_name(f"no{number}student_{1000 + number}_9000_work.ipynb").person
    if turn == 1:
        return moodle_person(f"Student No{number}_{chance.randrange(10**9)}_assignsubmission_file")
    return Identity(f"s{number}", ids={"file": f"s{number}"})


def write_course(root):
    course, config = make_course(root), yaml.safe_load(CONFIG)
    (tiny,) = config["assignments"]
    config["term"] = {"slip_days": SLIP_DAYS, "categories": {"labs": {"weight": 60, "drop_lowest": 1}}}
    config["assignments"] = []
    for name in ORDER:
        shutil.copytree(root / "solutions/tiny", root / "solutions" / name)
        own = {"weight": EXAMS[name], "max_slip_days": 0} if name in EXAMS else {"category": "labs"}
        deadline = {"due": DUE[name].isoformat(), "penalty_per_day": 0.25}
        config["assignments"].append(tiny | own | {"id": name, "title": name, "deadline": deadline})
    return course, yaml.safe_dump(config)


def real_results(course, folder):
    files = {f"{kind}.ipynb": submission(course, *edits) for kind, (_, edits) in WORK.items()}
    cli("grade", "tiny", write_files(folder / "in", files), "--out", folder / "out", "--course", course.root)
    with Gradebook.open(folder / "out") as book:
        return {kind: (files[f"{kind}.ipynb"], book.grade(kind).automatic) for kind in WORK}


def run_assignment(term, name, results, did, chance):
    book, flip = term.books[name], IN_PAIRS.get(name, 0)
    follow_course(book)
    groups = {tuple(sorted({number, number ^ flip})) for number in range(SIZE)}
    senders = {members: chance.choice(members) for members in sorted(groups) if chance.random() > 0.05}
    students = book.students.enrol([as_delivered(name, number, chance) for number in senders.values()])
    leaky = []
    with book.transaction():
        for members, student in zip(senders, students, strict=True):
            kind, mark = chance.choice(list(WORK)), Fraction(chance.randrange(5), 2)
            hours = chance.choice([-5] * 6 + [3, 30, 60, 100])
            attempt = book.attempts.add(
                student, "work.ipynb", results[kind][0], DUE[name] + timedelta(hours=hours)
            )
            book.attempts.record(attempt, GradedAttempt(results[kind][1]), book.setting("score_key"))
            book.marks.set(sid(chance.choice(members)), "4", adjustment=float(mark), revision=0, who="ta-1")
            leaky += [members] * (kind == "leaky")
            for number in members:
                did[number][name] = Did(WORK[kind][0] + mark, hours)
        for number in range(SIZE):
            one, draw = did[number].setdefault(name, Did()), chance.random()
            if draw < 0.02:
                one.excused = True
                book.students.excuse(sid(number), True, who="ta-1", why="Ill.")
            elif draw < 0.1:
                one.extension_days = 2
                book.students.extend(sid(number), DUE[name] + timedelta(days=2), who="ta-1", why="Ill.")
        publish(book, who="instructor")
        for members in chance.sample(leaky, 20):
            appeal(book, sid(chance.choice(members)), granted := chance.random() < 0.5)
            for number in members:
                did[number][name].points += 2 * granted
        for number in chance.sample(range(SIZE), 5):
            did[number][name].points = Fraction(7)
            book.rulings.override(sid(number), TOTAL, 7, who="instructor", why="Marked on paper.")


def appeal(book, student, granted):
    subject = next(key for key in regrade_requests.subjects(book, student) if "no_leakage" in key)
    thread = regrade_requests.ask(book, student, subject, "That fit is not used.", datetime.now(UTC))
    book.rulings.decide(student, subject.split()[1], upheld=not granted, who="ta-1", why="Looked again.")
    regrade_requests.answer(book, thread.id, "Looked again.", who="ta-1")


def test_the_totals_of_a_whole_term_equal_an_independent_calculation(tmp_path):
    course, config = write_course(tmp_path / "course")
    results = real_results(course, tmp_path / "real")
    (course.root / CONFIG_NAME).write_text(config)
    folder, chance, did = tmp_path / "term", random.Random(0), [{} for _ in range(SIZE)]
    canvas = [
        f"Student,ID,SIS User ID,SIS Login ID,Section,{','.join(ORDER)}",
        "Points Possible,,,," + ",12" * 8,
    ]
    canvas += [f'"No{n}, Student",{1000 + n},{sid(n)},s{n},{"AB"[n % 2]}' + "," * 8 for n in range(SIZE)]
    write_files(tmp_path, {"canvas.csv": "\n".join(canvas)})
    cli("roster", folder, tmp_path / "canvas.csv", "--course", course.root)
    for name, flip in IN_PAIRS.items():
        pairs = "id,group\n" + "".join(f"{sid(n)},Pair {min(n, n ^ flip)}\n" for n in range(SIZE))
        cli("roster", folder, write_files(tmp_path, {"pairs.csv": pairs}) / "pairs.csv", "--assignment", name)
    with Term.open(folder) as term:
        for name in ORDER:
            run_assignment(term, name, results, did, chance)

    cli("export", folder, tmp_path / "canvas.csv")

    def read(cell):
        return cell if cell == "EX" else Fraction(cell) if cell else None

    totals, uploaded = read_rows(folder / "totals.csv"), read_rows(folder / "upload-canvas.csv")[1:]
    own = {name: {row["student"]: row for row in read_rows(folder / name / "scores.csv")} for name in ORDER}
    assert [row["student"] for row in totals] == list(map(sid, range(SIZE)))
    with Term.open(folder) as term:
        assert not term.notices() and sum(len(book.requests.all()) for book in term.books.values()) == 160
        for number, (scores, percentage) in enumerate(map(expected, did)):
            assert {name: read(totals[number][name]) for name in ORDER} == scores
            assert {name: read(uploaded[number][name]) for name in ORDER} == scores
            assert all(scores[name] in ("EX", read(own[name][sid(number)]["total"])) for name in ORDER)
            assert abs(read(totals[number]["total"]) - percentage) <= Fraction(1, 200)
            if number % 5 == 0:
                assert shown_total(term, sid(number), datetime.now(UTC)).total == float(
                    totals[number]["total"]
                )
