"""Times notebooks' code cells alone: no sandbox, recorder, checks or start-up. Each runs in a fresh fork."""

import contextlib
import importlib
import io
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import joblib
import nbformat

from autograder.course.loader import Course
from autograder.execute.libraries import libraries_used, modules_of
from benchmarks.timing import THREAD_LIMITS, Timing


def time_cells(course: Course, lab: str, notebooks: Sequence[Path], workers: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        for name, path in course.files(course.assignment(lab)).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(folder, name))
        command = [sys.executable, "-m", __name__, folder, str(workers), *map(str, notebooks)]
        environment = os.environ | THREAD_LIMITS | {"MPLBACKEND": "agg", "PYTHONWARNINGS": "ignore"}
        printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    seconds, cpu_seconds = map(float, printed.split())
    # A core that idles while the last notebooks finish is not held against the cells.
    return Timing(len(notebooks), seconds / workers, cpu_seconds)


def _run(cells: list[str]) -> float:
    from matplotlib import pyplot

    namespace, started = {"__name__": "__main__"}, time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), joblib.parallel_config("sequential"):
        for cell in cells:
            exec(cell, namespace)
            for number in pyplot.get_fignums():
                pyplot.figure(number).savefig(io.BytesIO(), format="png", bbox_inches="tight")
            pyplot.close("all")
    return time.perf_counter() - started


def _own_cells(notebook: nbformat.NotebookNode) -> list[str]:
    code = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    return [source for source in code if "grader.check(" not in source]


if __name__ == "__main__":
    folder, workers, *paths = sys.argv[1:]
    notebooks = [nbformat.read(path, 4) for path in paths]
    for module in modules_of(libraries_used(notebooks)):
        importlib.import_module(module)
    os.chdir(folder)
    with multiprocessing.get_context("fork").Pool(int(workers), maxtasksperchild=1) as pool:
        seconds = sum(pool.map(_run, map(_own_cells, notebooks), chunksize=1))
        pool.close()
        pool.join()
    print(seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
