"""Times `autograder grade` and `otter run`, each from the start of its process to its exit."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import psutil

from autograder.authoring.folder import released_files
from autograder.course.data import MIRROR_VARIABLE
from autograder.course.loader import Course
from autograder.execute.launcher import KERNEL_ENVIRONMENT
from autograder.gradebook.book import Gradebook

BIN = Path(sys.executable).parent
THREAD_LIMITS = {
    name: value for name, value in KERNEL_ENVIRONMENT.items() if "THREAD" in name or "CPU" in name
}


@dataclass
class Timing:
    submissions: int
    seconds: float = 0
    cpu_seconds: float = 0
    peak_mb: float = 0
    """Of the process that writes the gradebook."""
    fits_asked: float = 0
    fits_reused: float = 0

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def rate(self) -> float:
        return self.submissions / self.seconds

    @property
    def cpu_each(self) -> float:
        return self.cpu_seconds / self.submissions


@contextmanager
def timed(submissions: int) -> Iterator[Timing]:
    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    timing, started, cpu_before = Timing(submissions), time.perf_counter(), cpu_seconds()
    yield timing
    timing.seconds, timing.cpu_seconds = time.perf_counter() - started, cpu_seconds() - cpu_before


class Workspace:
    """An output folder and a cache that both start empty, for one assignment."""

    def __init__(self, course: Course, lab: str, folder: Path, workers: int) -> None:
        self.lab, self.out, self.workers, self._course = lab, folder / "out", workers, course
        data = folder / "data"  # The data is at hand, so that no download is timed.
        data.mkdir(parents=True)
        for name, path in course.data_files(course.assignment(lab)).items():
            shutil.copyfile(path, data / name)
        self.variables = THREAD_LIMITS | {"XDG_CACHE_HOME": str(folder), MIRROR_VARIABLE: str(data)}
        self._graded = 0

    def grade(self, notebooks: Sequence[Path], *options: str, full_marks: bool = True) -> Timing:
        """`notebooks` is one, or all of a folder. The first call includes the solution's own run."""
        path = notebooks[0].parent if notebooks[1:] else notebooks[0]
        arguments = ["grade", self.lab, path, "--out", self.out, "--course", self._course.root]
        command = [
            str(part) for part in (BIN / "autograder", *arguments, "--workers", self.workers, *options)
        ]
        with timed(len(notebooks)) as timing:
            process = psutil.Popen(command, env=os.environ | self.variables, stdout=subprocess.DEVNULL)
            while process.poll() is None:
                with suppress(psutil.Error):
                    timing.peak_mb = max(timing.peak_mb, process.memory_info().rss / 2**20)
                time.sleep(0.02)
        if process.returncode:
            sys.exit(f"autograder could not grade {self.lab}.")
        stats = self.check(len(notebooks), full_marks)
        timing.fits_asked, timing.fits_reused = stats["fits_asked"], stats["fits_reused"]
        return timing

    def check(self, new_students: int, full_marks: bool = True) -> Counter[str]:
        self._graded += new_students
        return _checked_stats(self.out, self._graded, full_marks)


def _checked_stats(out: Path, students: int, full_marks: bool) -> Counter[str]:
    """A class that crashed would be quick for the wrong reason."""
    stats: Counter[str] = Counter()
    with Gradebook.open(out) as book:
        for grade in book.grades():
            evidence = grade.attempt and book.attempts.evidence(grade.attempt)
            if not (evidence and grade.result) or any(cell.error for cell in evidence.log.cells):
                sys.exit(f"The notebook of {grade.student.id} did not run to its end.")
            checks = [check for task in grade.result.tasks if not task.skipped for check in task.checks]
            if full_marks and not all(check.passed for check in checks):
                sys.exit(f"{grade.student.id} failed a check.")
            stats.update(evidence.log.stats, students=1)
    if stats["students"] != students:
        sys.exit(f"{stats['students']} of {students} submissions were graded.")
    return stats


def time_otter(course: Course, lab: str, notebooks: Sequence[Path], workers: int) -> Timing:
    """`workers` commands at once, on the released tests. Making Otter's zip is not timed."""
    assignment = course.assignment(lab)
    environment = os.environ | THREAD_LIMITS | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)

        def otter(*arguments: object) -> None:
            command = [str(part) for part in (BIN / "otter", *arguments)]
            done = subprocess.run(command, cwd=source, env=environment, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"Otter failed:\n{done.stderr}")

        def grade(notebook: Path) -> None:
            (source / notebook.stem).mkdir()
            otter("run", notebook, "--autograder", "autograder.zip", "--output-dir", notebook.stem)
            tests = json.loads((source / notebook.stem / "results.json").read_bytes())["tests"]
            if failed := [test["name"] for test in tests if "❌" in test.get("output", "")]:
                sys.exit(f"Under Otter, {notebook.name} failed {failed}.")

        for name, content in released_files(course, assignment).items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(content)
        for name, path in course.files(assignment).items():
            shutil.copyfile(path, source / name)
        otter("generate", "data")
        with timed(len(notebooks)) as timing, ThreadPoolExecutor(workers) as pool:
            list(pool.map(grade, notebooks))
    return timing
