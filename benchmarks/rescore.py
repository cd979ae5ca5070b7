"""Times `autograder regrade` on a stored class, from the start of the process to its exit.

A few of the assignment's listed variants really run. Their evidence is then stored under every
student, each copy made distinct. Before each timing a task's points change, so that every score
moves and every result and feedback page is written again. The target is 300 submissions in 10 s.
"""

import argparse
import ast
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import nbformat
import yaml
from joblib import cpu_count

from autograder.authoring.solution import solution_notebook
from autograder.authoring.variants import apply, load_variants
from autograder.course.loader import CONFIG_NAME, load_course
from autograder.gradebook.attempts import GradedAttempt, keep_evidence
from autograder.gradebook.book import Gradebook, Setup
from autograder.intake.identity import Identity
from autograder.report.outputs import write_outputs
from autograder.workflows.grading.opening import open_grader

REPOSITORY = Path(__file__).resolve().parent.parent


def store_class(root: Path, assignment_id: str, students: int, runs: int) -> None:
    course = load_course(root)
    assignment, setup = course.assignment(assignment_id), Setup(source=root)
    solution, variants = solution_notebook(course, assignment), load_variants(course, assignment)
    pairs = zip(variants.mistakes, variants.alternatives, strict=False)
    notebooks = [solution, *(apply(variant, solution)[0] for pair in pairs for variant in pair)][:runs]
    with (
        open_grader(setup, assignment_id) as grader,
        Gradebook.create(root / "out", assignment, setup) as book,
    ):
        book.configure(assignment, setup, grader.score_key)
        graded = [(notebook, grader.run(notebook, "sample")) for notebook in notebooks]
        samples = [(notebook, evidence, grader.judge(evidence)) for notebook, evidence in graded]
        names = [f"student-{number:04}" for number in range(students)]
        book.students.enrol([Identity(name, ids={"file": name}) for name in names])
        for name, (notebook, evidence, result) in zip(names, cycle(samples)):
            notebook.cells[0].source += f"\n# {name}"
            evidence.log.cells[0].source = notebook.cells[0].source
            attempt = book.attempts.add(name, f"{name}.ipynb", nbformat.writes(notebook).encode())
            outcome = GradedAttempt(result, keep_evidence(book.folder, evidence), grader.run_key(evidence))
            book.attempts.record(attempt, outcome, grader.score_key)
        write_outputs(book)


def add_a_point(root: Path, assignment_id: str) -> None:
    config = yaml.safe_load((root / CONFIG_NAME).read_text("utf-8"))
    (assignment,) = (found for found in config["assignments"] if found["id"] == assignment_id)
    assignment["tasks"][0]["points"] += 1
    (root / CONFIG_NAME).write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")


def edit_a_check(root: Path, assignment_id: str, number: int) -> None:
    """Adds a statement to one check. `number` picks its task."""
    course = load_course(root)
    assignment = course.assignment(assignment_id)
    checks = list({check.task: check for check in course.checks(assignment)}.values())
    path = course.solution_dir(assignment) / "checks.py"
    module = ast.parse(path.read_bytes())
    name = checks[number % len(checks)].name
    (function,) = (node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == name)
    function.body.insert(1, ast.Pass())
    path.write_text(ast.unparse(module), "utf-8")


def edit_every_check(root: Path, assignment_id: str, number: int) -> None:
    with (root / "solutions" / assignment_id / "checks.py").open("a", encoding="utf-8") as file:
        file.write(f"\nSHARED_TOLERANCE = {number}\n")


def time_regrade(root: Path, students: int) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "autograder", "regrade", str(root / "out")]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds = time.perf_counter() - started
    if "; 0 had to run again" not in said or f"{students} scores moved" not in said:
        sys.exit(f"The regrade did not re-score everyone from stored evidence:\n{said}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="model-selection")
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--runs", type=int, default=5, help="how many different notebooks really run")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    changes = {
        "points": lambda *_: None,
        "points and one task's check": edit_a_check,
        "points and code that all checks share": edit_every_check,
    }
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        shutil.copy(REPOSITORY / CONFIG_NAME, root)
        for folder in ("solutions", "data"):
            shutil.copytree(REPOSITORY / folder, root / folder)
        store_class(root, options.assignment, options.students, options.runs)
        print(
            f"{options.assignment}, {options.students} submissions, {cpu_count()} cores. After a change to:"
        )
        for name, change in changes.items():
            times = []
            for repeat in range(options.repeats):
                add_a_point(root, options.assignment)
                change(root, options.assignment, 2 * repeat + 1)
                times.append(time_regrade(root, options.students))
            each = ", ".join(f"{seconds:.1f}" for seconds in times)
            print(f"  {name}: {statistics.median(times):.1f} s (median of {each})", flush=True)


if __name__ == "__main__":
    main()
