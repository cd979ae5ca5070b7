"""What recording adds to a lab's run time. Each timing is a fresh process, which runs this module.

Both sides import the libraries first, run the solution's cells and draw its figures. The recorded side
also takes the snapshots and checks every frame as the grader does. Neither reuses a fit.
"""

import contextlib
import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.authoring.solution import solution_notebook
from autograder.course.checks import questions_for
from autograder.course.loader import Course, load_course
from autograder.course.tasks import split_into_parts
from autograder.execute import libraries_used
from autograder.execute.collector import Collector
from autograder.execute.libraries import modules_of
from autograder.kernel import recorder
from benchmarks.timing import THREAD_LIMITS


def time_recording(course: Course, lab: str, repeats: int) -> tuple[float, float]:
    """The median CPU seconds, unrecorded and recorded. The two take turns, so that drift hits both."""
    seconds: dict[str, list[float]] = {"plain": [], "recorded": []}
    environment = os.environ | THREAD_LIMITS | {"MPLBACKEND": "agg", "PYTHONWARNINGS": "ignore"}
    for repeat in range(repeats):
        for mode in sorted(seconds, reverse=bool(repeat % 2)):
            command = [sys.executable, "-m", __name__, str(course.root), lab, mode]
            done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
            seconds[mode].append(float(done.stdout))
    return statistics.median(seconds["plain"]), statistics.median(seconds["recorded"])


def _run_lab(course: Course, lab: str, recorded: bool) -> float:
    if recorded:
        recorder.prepare()
    assignment = course.assignment(lab)
    notebook = solution_notebook(course, assignment)
    for module in modules_of(libraries_used([notebook])):
        __import__(module)
    from matplotlib import pyplot

    def show() -> None:
        for number in pyplot.get_fignums():
            pyplot.figure(number).savefig(io.BytesIO(), format="png", bbox_inches="tight")
        pyplot.close("all")

    questions = questions_for(assignment, course.checks(assignment))
    cells = [part for part in split_into_parts(notebook, assignment) if part.kind == "code"]
    last_cells = {cell.task: cell for cell in cells}
    for name, path in course.files(assignment).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, name)
    namespace, collector = {"__name__": "__main__"}, Collector()

    started = time.process_time()
    if recorded:
        recorder.start(collector.feed)
    for cell in cells:
        exec(cell.source, namespace)
        if recorded:
            recorder.end_cell()
        show()
        if recorded and cell.task in questions and cell is last_cells[cell.task]:
            recorder.snapshot(questions[cell.task].model_dump(mode="json"), namespace)
    seconds = time.process_time() - started
    if recorded and not any(event.kind == "fit" for event in collector.evidence.log.events):
        sys.exit(f"No fit of {lab} was recorded.")
    return seconds


if __name__ == "__main__":
    root, lab, mode = sys.argv[1:]
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        taken = _run_lab(load_course(Path(root)), lab, recorded=mode == "recorded")
    print(taken)
