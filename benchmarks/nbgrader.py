"""Times `autograder grade` beside `nbgrader autograde` on one course, for docs/performance.md.

It exits with 1 if a score differs. Run it on a quiet Linux machine.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import nbformat
from joblib import cpu_count

from benchmarks.timing import BIN, THREAD_LIMITS, timed
from tests.support import nbgrader as nb
from tests.support.classroom import write_files
from tests.support.otter import scores_of

SETUP = """\
import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

X, y = load_diabetes(return_X_y=True)"""
ANSWERS = {
    "split": "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)",
    "rmse": "def rmse(a, b):\n    return float(np.sqrt(np.mean((np.array(a) - b) ** 2)))",
    "fit": "model = RandomForestRegressor(50, random_state=0).fit(X_train, y_train)",
}
TESTS = {
    "split": "assert len(X_test) == 111",
    "rmse": "assert rmse([1], [1]) == 0\n" + nb.hidden("assert rmse([0, 0], [3, 3]) == 3"),
    "fit": nb.hidden("assert rmse(model.predict(X_test), y_test) < 70"),
}


def write_course(root: Path, students: int) -> None:
    """Each student has a seed of their own, and every third has a mistake."""
    cells = [nb.locked("setup", SETUP)]
    for name, answer in ANSWERS.items():
        cells += [nb.solution(name, answer), nb.graded(f"{name}_tests", 2, TESTS[name])]
    nb.make_source(root, {"lab.ipynb": cells})
    nb.nbgrader(root, "generate_assignment", "ps1")
    released = nbformat.read(root / "release/ps1/lab.ipynb", 4).cells
    for number in range(students):
        own = ANSWERS | {"fit": ANSWERS["fit"].replace("state=0", f"state={number}")}
        own["rmse"] = own["rmse"].replace("np.sqrt", "") if number % 3 == 2 else own["rmse"]
        write_files(root, {f"submitted/s{number}/ps1/lab.ipynb": nb.written(nb.filled(released, **own))})


def divide(root: Path, workers: int) -> list[Path]:
    """nbgrader grades one notebook at a time, so each worker gets a course with a share of them."""
    copies = [shutil.copytree(root, root.with_name(f"share-{worker}")) for worker in range(workers)]
    for number, student in enumerate(sorted((root / "submitted").iterdir())):
        for copy in (copy for copy in copies if copy is not copies[number % workers]):
            shutil.rmtree(copy / "submitted" / student.name)
    return copies


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.nbgrader", description=__doc__)
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--workers", type=int, default=cpu_count(), help="for both graders")
    options = parser.parse_args()
    students, workers = options.students, min(options.workers, options.students)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(THREAD_LIMITS, XDG_CACHE_HOME=scratch)
        write_course(root := Path(scratch, "course"), students)
        copies, out = divide(root, workers), Path(scratch, "out")
        command = [BIN / "autograder", "grade", root / "source/ps1", root / "submitted", "--out", out]
        with timed(students) as ours:
            subprocess.run([*command, "--workers", str(workers)], check=True, stdout=subprocess.DEVNULL)
        with timed(students) as theirs, ThreadPoolExecutor(workers) as pool:
            list(pool.map(lambda copy: nb.nbgrader(copy, "autograde", "ps1"), copies))
        scores = {student: own for copy in copies for student, own in nb.automatic_scores(copy).items()}
        equal = sum(scores_of(out, student) == own for student, own in scores.items())
    print(f"Measured with {workers} workers on {os.cpu_count()} cores, nbgrader {version('nbgrader')}.\n")
    print("| Submissions | Time | nbgrader's | CPU seconds each, ours / its | Times its rate | Same scores |")
    print("|---" * 6 + "|")
    print(
        f"| {students} | {ours.seconds:.1f} s | {theirs.seconds:.1f} s "
        f"| {ours.cpu_each:.2f} / {theirs.cpu_each:.2f} | **{ours.rate / theirs.rate:.1f}** | {equal} |"
    )
    sys.exit(equal != students)


if __name__ == "__main__":
    main()
