"""Times `autograder regrade` on a stored class, from the start of the process to its exit.

A few of the assignment's listed variants really run. Their evidence is then stored under every
student, each copy made distinct. Before each timing a task's points change, so that every score
moves and every result and feedback page is written again.
"""

import argparse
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

from autograder.course.loader import CONFIG_NAME, load_course
from autograder.export.outputs import write_outputs
from autograder.gradebook.attempts import Outcome, keep_evidence
from autograder.gradebook.book import Gradebook, Setup
from autograder.grading.opening import open_scheme
from autograder.intake.identity import Identity
from autograder.release.solution import solution_notebook
from autograder.verify.variants import apply, load_variants

REPOSITORY = Path(__file__).resolve().parent.parent
TARGET_SECONDS = 10


def store_class(root: Path, assignment_id: str, students: int, runs: int) -> None:
    course = load_course(root)
    assignment, setup = course.assignment(assignment_id), Setup(source=root)
    solution, variants = solution_notebook(course, assignment), load_variants(course, assignment)
    pairs = zip(variants.mistakes, variants.alternatives, strict=False)
    notebooks = [solution, *(apply(variant, solution) for pair in pairs for variant in pair)][:runs]
    with (
        open_scheme(setup, assignment_id) as scheme,
        Gradebook.create(root / "out", assignment, setup) as book,
    ):
        book.configure(assignment, setup, scheme.score_key)
        graded = [(notebook, scheme.run(notebook, "sample")) for notebook in notebooks]
        samples = [(notebook, evidence, scheme.judge(evidence)) for notebook, evidence in graded]
        names = [f"student-{number:04}" for number in range(students)]
        book.students.enrol([Identity(name, ids={"file": name}) for name in names])
        for name, (notebook, evidence, result) in zip(names, cycle(samples)):
            notebook.cells[0].source += f"\n# {name}"
            evidence.log.cells[0].source = notebook.cells[0].source
            attempt = book.attempts.add(name, f"{name}.ipynb", nbformat.writes(notebook).encode())
            outcome = Outcome(result, keep_evidence(book.folder, evidence), scheme.run_key(evidence))
            book.attempts.record(attempt, outcome, scheme.score_key)
        write_outputs(book)


def add_a_point(root: Path, assignment_id: str) -> None:
    config = yaml.safe_load((root / CONFIG_NAME).read_text("utf-8"))
    (assignment,) = (found for found in config["assignments"] if found["id"] == assignment_id)
    assignment["tasks"][0]["points"] += 1
    (root / CONFIG_NAME).write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")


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
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        shutil.copy(REPOSITORY / CONFIG_NAME, root)
        for folder in ("solutions", "data"):
            shutil.copytree(REPOSITORY / folder, root / folder)
        store_class(root, options.assignment, options.students, options.runs)
        times = []
        for _ in range(options.repeats):
            add_a_point(root, options.assignment)
            times.append(time_regrade(root, options.students))
    median = statistics.median(times)
    print(
        f"{options.assignment}: {options.students} submissions re-scored in {median:.1f} s on {cpu_count()} cores "
        f"(median of {', '.join(f'{seconds:.1f}' for seconds in times)}; the target is {TARGET_SECONDS} s)"
    )
    sys.exit(median >= TARGET_SECONDS)


if __name__ == "__main__":
    main()
