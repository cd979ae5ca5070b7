"""Builds a small term to look at, with its course: sample_term.py OUT_DIR

Lab 1 is published and has a regrade request. Lab 2 was done in pairs and awaits marks. Lab 3 is open, and
lab 4 opens next week.
"""

import argparse
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import yaml

from autograder.authoring.scaffold import create_course
from autograder.authoring.solution import worked_notebook
from autograder.authoring.variants import apply, load_variants
from autograder.cli import build_app
from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.course.loader import CONFIG_NAME, Course, load_course
from autograder.gradebook.book import Gradebook
from autograder.workflows import regrade_requests
from autograder.workflows.publication import publish

NOW = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
DUE = {f"lab-{number}": NOW + timedelta(days=days) for number, days in enumerate((-12, -4, 3, 14), 1)}
STUDENTS = [f"student_0{number}" for number in range(1, 7)]
PAIRS = ["Red", "Red", "Green", "Green", "Blue", "Blue"]
HANDED_IN = {
    "lab-1": [
        ("student_01", None, 0),
        ("student_02", "search-on-everything", 0),
        ("student_03", "plain-loop", 2),
        ("student_04", "unlabelled-plot", 0),
    ],
    "lab-2": [("student_01", "arrays", 0), ("student_04", None, 2), ("student_05", "early-look", 0)],
}
"""Each student, their variant of the solution, and the days that they were late."""
ANSWER = (
    "The test error is the one to expect on a new house. It is close to the cross-validated one. "
    "Choosing on the test rows would have made it look better than it is."
)


def autograder(*arguments: object) -> None:
    build_app()([*map(str, arguments), "--who", "sample-ta"], standalone_mode=False)


def make_course(folder: Path) -> Course:
    """Four labs that are each the starter course's one assignment."""
    create_course(folder)
    config = yaml.safe_load((folder / CONFIG_NAME).read_text())
    (starter,) = config["assignments"]
    config |= {"course": "Sample term", "assignments": []}
    config["term"] = {"slip_days": 3, "categories": {"labs": {"weight": 100, "drop_lowest": 1}}}
    for number, (lab, due) in enumerate(DUE.items(), 1):
        shutil.copytree(folder / "solutions" / starter["id"], folder / "solutions" / lab)
        own = {"id": lab, "title": f"Lab {number}", "category": "labs"}
        times = {
            "opens": (due - timedelta(days=7)).isoformat(),
            "deadline": {"due": due.isoformat(), "penalty_per_day": 0.1},
        }
        config["assignments"].append(starter | own | times)
    shutil.rmtree(folder / "solutions" / starter["id"])
    (folder / CONFIG_NAME).write_text(yaml.safe_dump(config, sort_keys=False))
    return load_course(folder)


def write_sheet(path: Path, header: str, rows: list[str]) -> Path:
    path.write_text("\n".join([header, *rows, ""]))
    return path


def grade(course: Course, lab: str, folder: Path, term: Path) -> None:
    assignment = course.assignment(lab)
    listed = load_variants(course, assignment)
    variants = {variant.name: variant for variant in (*listed.mistakes, *listed.alternatives)}
    (folder / lab).mkdir(parents=True)
    for student, variant, _ in HANDED_IN[lab]:
        notebook = worked_notebook(course, assignment, done=["1", "2", "3"])
        for cell in notebook.cells:
            cell.source = cell.source.replace(ANSWER_PLACEHOLDER, ANSWER)
        edited = apply(variants[variant], notebook)[0] if variant else notebook
        nbformat.write(edited, folder / lab / f"{student}.ipynb")
    times = [f"{student},{DUE[lab] + timedelta(days=late, hours=-3)}" for student, _, late in HANDED_IN[lab]]
    sheet = write_sheet(folder / f"{lab}-times.csv", "student,submitted at", times)
    autograder("grade", lab, folder / lab, "--out", term / lab, "--times", sheet, "--course", course.root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    folder = parser.parse_args().out_dir
    course, term = make_course(folder / "course"), folder / "term"

    people = [f"{student},{student}@example.org,{'AB'[n // 4]}" for n, student in enumerate(STUDENTS)]
    roster = write_sheet(folder / "roster.csv", "id,email,section", people)
    autograder("roster", term, roster, "--course", course.root)
    pairs = [f"{student},{pair}" for student, pair in zip(STUDENTS, PAIRS, strict=True)]
    autograder("roster", term, write_sheet(folder / "pairs.csv", "id,group", pairs), "--assignment", "lab-2")
    for lab in HANDED_IN:
        grade(course, lab, folder / "submissions", term)

    for (student, _, _), mark in zip(HANDED_IN["lab-1"], (20, 15, 18, 20), strict=True):
        autograder("marks", "set", term / "lab-1", student, 4, mark, "--comment", "Quote the two errors.")
    autograder("excuse", term / "lab-1", "student_05", "--why", "Joined the course late.")
    with Gradebook.open(term / "lab-1") as book:
        publish(book, who="sample-instructor")
        finding = next(key for key in regrade_requests.subjects(book, "student_02") if "no_leakage" in key)
        text = "I thought that cross-validation holds rows out by itself. Why is this a leak?"
        regrade_requests.ask(book, "student_02", finding, text, datetime.now(UTC))
    print()
    build_app()(["status", str(term)], standalone_mode=False)


if __name__ == "__main__":
    main()
