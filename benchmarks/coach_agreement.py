"""Runs the notebooks of tests/cases from the top, and compares the coach's findings with the grader's.

Run it from the repository's root: python -m benchmarks.coach_agreement
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from autograder.course.loader import load_course
from autograder.model.results import Result
from tests.support.classroom import cli
from tests.support.coached import faults, run_coached, write_released_folder
from tests.support.live_notebook import running_kernel

REPOSITORY = Path(__file__).resolve().parent.parent
CASES = REPOSITORY / "tests/cases"
CLASSES = {
    "method": (REPOSITORY, "model-selection"),
    "damaged": (REPOSITORY, "model-selection"),
    "homes/ordinary": (CASES / "homes/course", "homes"),
    "homes/any-model": (CASES / "homes/course", "homes"),
}
CANNOT_RUN = {"cut_short", "endless_loop", "kernel_dies", "pip_line", "ok_drive_path", "ok_windows_path"}
"""Jupyter cannot open or finish these, or they need a network or another computer's files."""


def compare(name: str, out: Path, scratch: Path) -> str:
    root, assignment = CLASSES[name]
    paths = [path for path in sorted((CASES / name).glob("*.ipynb")) if path.stem not in CANNOT_RUN]
    (scratch / "class").mkdir(parents=True)
    for path in paths:
        shutil.copy(path, scratch / "class")
    cli("grade", assignment, scratch / "class", "--out", out, "--course", root)
    folder = write_released_folder(load_course(root), assignment, scratch / assignment)
    same = broken = noted = false_notes = 0
    with running_kernel(folder) as kernel:
        for path in paths:
            graded = faults(
                Result.model_validate_json((out / path.stem / "result.json").read_bytes()).invariants
            )
            coached = run_coached(kernel, folder, path)
            is_broken = any(status == "fail" for _, status, *_ in graded)
            same += faults(coached.invariants) == graded
            broken += is_broken
            noted += is_broken and bool(coached.last_notes)
            false_notes += not is_broken and bool(coached.notes)
            if faults(coached.invariants) != graded or is_broken != bool(coached.notes):
                print(f"{path.stem}\n  grader: {graded}\n  coach: {faults(coached.invariants)}")
                print(f"  notes: {coached.notes}", flush=True)
    sound = len(paths) - broken
    return f"| `{name}` | {same} of {len(paths)} | {noted} of {broken} | {false_notes} of {sound} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", nargs="+", choices=CLASSES, default=list(CLASSES))
    parser.add_argument("--out", type=Path, help="a folder that keeps the grades from one run to the next")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch, "grades")
        rows = [compare(name, out / name, Path(scratch, name)) for name in options.classes]
    print("| Class | The same findings | Faulty, with a note | Others, with a note |\n|---|---|---|---|")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
