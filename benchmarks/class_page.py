"""Times the class page of `autograder serve` for a large class: python -m benchmarks.class_page

Results are made up in the shape of a real assignment's, with its checks, and half of the class is marked.
The server is the real command. A load is timed in Chromium, from the request until the page is drawn.
The target is 1,000 students in under a second.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from autograder.course.checks import Check
from autograder.course.config import Assignment
from autograder.course.loader import load_course
from autograder.gradebook.attempts import GradedAttempt
from autograder.gradebook.book import Gradebook, Setup
from autograder.intake.identity import Identity
from autograder.model.results import Answer, CellActivity, CheckResult, Finding, Result, TaskResult, charge
from tests.support.browser import CHROMIUM, chromium
from tests.support.web import serving

REPOSITORY = Path(__file__).resolve().parent.parent
SENTENCE = "Cell 9 scored 3 models on the test rows before one was frozen, so the last score flatters it. "
DRAWN = "() => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def made_up_result(assignment: Assignment, checks: list[Check], dice: random.Random) -> Result:
    tasks = []
    for task in assignment.tasks:
        passes = {check.title: dice.random() < 0.9 for check in checks if check.task == task.id}
        results = [
            CheckResult(title=t, passed=ok, message="" if ok else SENTENCE) for t, ok in passes.items()
        ]
        tasks.append(
            TaskResult(
                id=task.id,
                title=task.title,
                score=None if task.written else task.points * statistics.fmean(passes.values()),
                max_score=task.points,
                checks=results,
                public_checks=results[:2],
                answer=Answer(text=SENTENCE * 8, notes=[SENTENCE]) if task.written else None,
            )
        )
    findings = [
        Finding(id=name, status=status, message=SENTENCE, cell=9, task=assignment.task_ids[0], cost=0.5)
        for name, rule in assignment.invariants
        for status in dice.choices(["pass", "fail", "review"], [88, 10, 2])
        if rule
    ]
    timeline = [CellActivity(cell=cell, model_fits=cell, predictions=cell) for cell in range(1, 13)]
    return Result(
        max_score=assignment.max_score, tasks=charge(tasks, findings), invariants=findings, timeline=timeline
    )


def store_class(folder: Path, assignment_id: str, students: int) -> None:
    course, dice = load_course(REPOSITORY), random.Random(0)
    assignment = course.assignment(assignment_id)
    checks = course.checks(assignment)
    people = [Identity(f"student-{number:04}", f"Student {number:04}") for number in range(students)]
    with Gradebook.create(folder, assignment, Setup(source=folder / "no-course")) as book, book.transaction():
        for number, student in enumerate(book.students.enrol(people, on_roster=True)):
            attempt = book.attempts.add(student, "notebook.ipynb", b"{}")
            book.attempts.record(
                attempt, GradedAttempt(made_up_result(assignment, checks, dice)), score_key=""
            )
            for item in book.rubric.items()[: number % 2]:
                book.marks.set(student, item.task, items=[item.id], comment=SENTENCE, revision=0, who="ta-1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="grouped-cv")
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--loads", type=int, default=7)
    options = parser.parse_args()
    if not CHROMIUM:
        sys.exit("This needs Chromium on the PATH.")

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        store_class(folder, options.assignment, options.students)
        with serving(folder) as server, chromium() as browser:
            while not (folder / "scores.csv").exists():  # The server first writes everyone's feedback.
                time.sleep(0.5)
            page = browser.new_page()
            page.request.get(server.staff_link, max_redirects=0)
            page.goto(f"{server.url}/staff/history")  # So that the browser's own start is not timed.
            answered, drawn = [], []
            for _ in range(options.loads):
                page.goto(f"{server.url}/staff")
                drawn.append(page.evaluate(DRAWN))
                answered.append(page.evaluate("performance.getEntriesByType('navigation')[0].responseEnd"))
            rows = page.locator(".scores tbody tr").count()

    print(f"The class page with {rows} students, over {options.loads} loads:")
    for label, times in (("received", answered), ("drawn", drawn)):
        print(f"  {label:9}first {times[0]:.0f} ms, median {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main()
