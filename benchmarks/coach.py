"""Measures the time that the coach adds to a cell, and whether it grows as cells are run again.

It exits with 1 if a target is missed.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat
import psutil

from autograder.authoring.solution import worked_notebook
from autograder.course.loader import load_course
from tests.support.coached import write_released_folder
from tests.support.live_notebook import LiveNotebook, running_kernel

REPOSITORY = Path(__file__).resolve().parent.parent
MAX_ADDED_MS = 100
MAX_GROWTH_MS = 10
MAX_GROWTH_MB = 20

SESSION = {
    "imports": """
        import matplotlib.pyplot as plt
        import pandas as pd
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import cross_val_score, train_test_split
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
    """,
    "load": "table = pd.read_csv('data/concrete.csv')\nX, y = table.iloc[:, :-1], table.iloc[:, -1]",
    "look": "table.describe()",
    "split": "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state={n})",
    "declare": "model = make_pipeline(StandardScaler(), Ridge({n} + 1))",
    "validate": "scores = cross_val_score(model, X_train, y_train)",
    "print": "print(scores.mean())",
    "fit": "model.fit(X_train, y_train);",
    "test": "guesses = model.predict(X_test)\nabs(guesses - y_test).mean()",
    "plot": "plt.scatter(y_test, guesses);",
}
"""Each pass edits the split and the model, so no pass repeats the tables or the fits of another."""


def milliseconds(notebook: LiveNotebook, name: str, source: str | None = None) -> float:
    started = time.perf_counter()
    notebook.run(name, source)
    return 1000 * (time.perf_counter() - started)


def write_release(lab: str, folder: Path) -> Path:
    """The released folder, with the solution filled in and the coach's line taken out."""
    course = load_course(REPOSITORY)
    assignment = course.assignment(lab)
    write_released_folder(course, lab, folder)
    notebook = worked_notebook(course, assignment, assignment.task_ids)
    for cell in notebook.cells:
        cell.source = cell.source.replace("%load_ext autograder", "pass")
    nbformat.write(notebook, path := folder / f"{lab}.ipynb")
    return path


def time_lab(path: Path, coached: bool) -> list[float]:
    with running_kernel(path.parent) as kernel:
        notebook = kernel.notebook(path.parent)
        notebook.open(path)
        cells = [cell.id for cell in notebook.document.cells if cell.cell_type == "code"]
        notebook.run("coach", "%load_ext autograder" * coached)
        times = [milliseconds(notebook, name) for name in cells]
        if coached and "Kept: No leakage" not in notebook.run("status", "%autograder status"):
            sys.exit(f"The coach did not follow {path.name}.")
        return times


def time_session(folder: Path, coached: bool, passes: int) -> tuple[float, list[list[float]], list[float]]:
    """The time to load the coach, and for each pass its cells' times and the kernel's memory after it."""
    with running_kernel(folder) as kernel:
        notebook, process = kernel.notebook(folder), psutil.Process(kernel.manager.provisioner.pid)
        loading, times, memory = milliseconds(notebook, "coach", "%load_ext autograder" * coached), [], []
        for n in range(passes):
            times.append([milliseconds(notebook, name, code.format(n=n)) for name, code in SESSION.items()])
            memory.append(process.memory_info().rss / 2**20)
        if coached and "Kept: No leakage" not in notebook.run("status", "%autograder status"):
            sys.exit("The coach did not follow the session.")
        return loading, times, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500, help="cell runs in the long session")
    parser.add_argument("--labs", nargs="*", default=["grouped-cv"], help="solutions to run from the top")
    options = parser.parse_args()
    window = max(1, options.runs // len(SESSION) // 5)
    rows: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for lab in options.labs:
            path = write_release(lab, Path(scratch, lab))
            pairs = zip(time_lab(path, False), time_lab(path, True), strict=True)
            rows[f"`{lab}`, from the top"] = [coached - plain for plain, coached in pairs]
        shutil.copytree(REPOSITORY / "assignments/grouped-cv/data", Path(scratch, "session/data"))
        passes = 1 + options.runs // len(SESSION)  # The first imports the libraries.
        _, plain, plain_mb = time_session(Path(scratch, "session"), False, passes)
        loading, coached, coached_mb = time_session(Path(scratch, "session"), True, passes)

    def added(part: slice) -> list[float]:
        by_cell = (list(zip(*times[part], strict=True)) for times in (coached, plain))
        return [median(ours) - median(theirs) for ours, theirs in zip(*by_cell, strict=True)]

    early, late, runs = added(slice(1, 1 + window)), added(slice(-window, None)), window * len(SESSION)
    rows[f"Any notebook, the first {runs} of {options.runs} cell runs"] = early
    rows[f"The last {runs}"] = late
    print("| Cells | Added to the median cell | Added to the worst |\n|---|---|---|")
    for title, times in rows.items():
        print(f"| {title} | **{median(times):.0f} ms** | {max(times):.0f} ms |")
    slower = median(late) - median(early)
    larger = coached_mb[-1] - coached_mb[window] - (plain_mb[-1] - plain_mb[window])
    print(f"\nFrom the first to the last: {slower:+.0f} ms a cell, and {larger:+.0f} MB.")
    print(f"`%load_ext autograder` took {loading / 1000:.1f} s, and {coached_mb[0] - plain_mb[0]:.0f} MB.")
    is_quick = all(median(times) < MAX_ADDED_MS for times in rows.values())
    sys.exit(not is_quick or slower > MAX_GROWTH_MS or larger > MAX_GROWTH_MB)


if __name__ == "__main__":
    main()
