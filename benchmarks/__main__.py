"""Measures grading against `otter run`, and prints the tables of docs/performance.md.

It exits with 1 if a target is missed. Run it on a quiet Linux machine.
"""

import argparse
import platform
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from joblib import cpu_count

from autograder.course.loader import Course, load_course
from autograder.model.errors import AutograderError
from benchmarks.classes import write_class
from benchmarks.recording import time_recording
from benchmarks.timing import Timing, time_autograder, time_otter
from tests.support.course import make_course

REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Race:
    title: str
    lab: str
    target: float
    otter_rounds: int
    """Otter grades this many submissions for each worker."""
    options: tuple[str, ...] = ()
    own_seeds: bool = False


RACES = {
    "reuse": Race("`model-selection`, the handout's seeds", "model-selection", 8, 4),
    "no-reuse": Race("The same with `--no-reuse`", "model-selection", 2.5, 4, options=("--no-reuse",)),
    "own-seeds": Race(
        "`model-selection`, each student's own model seeds", "model-selection", 2.5, 4, own_seeds=True
    ),
    "ensembles": Race("`ensembles`, the handout's seeds", "ensembles", 5, 1),
}
ROWS = [*RACES, "scale", "recording"]
MAX_TIME_RATIO, MAX_MEMORY_RATIO, MAX_RECORDING = 11, 1.2, 0.15


class Bench:
    """Each method yields the rows of a table, the heading first."""

    def __init__(self, course: Course, scratch: Path, options: argparse.Namespace) -> None:
        self._course, self._scratch, self._options = course, scratch, options
        self._class = cache(self._write_class)
        self._otter = cache(self._time_otter)
        self.missed = False

    def races(self, races: list[Race]) -> Iterator[list[str]]:
        yield [
            *("Class", "Submissions", "Time", "Fits reused", "Otter's submissions", "Otter's time"),
            *("CPU seconds each, ours / Otter's", "Times Otter's rate", "Target"),
        ]
        for race in races:
            otter = self._otter(race.lab, race.own_seeds, self._options.otter or race.otter_rounds)
            notebooks = self._class(race.lab, race.own_seeds)
            ours = time_autograder(
                self._course,
                race.lab,
                notebooks,
                self._options.workers,
                *race.options,
                full_marks=not race.own_seeds,
            )
            ratio = ours.rate / otter.rate
            yield [
                *(race.title, str(ours.submissions), f"{ours.seconds:.1f} s", _reuse_rate(ours)),
                *(
                    str(otter.submissions),
                    f"{otter.seconds:.1f} s",
                    f"{ours.cpu_each:.2f} / {otter.cpu_each:.1f}",
                ),
                *(f"**{ratio:.1f}**", self._against(f"{race.target:g}", ratio >= race.target)),
            ]

    def scale(self) -> Iterator[list[str]]:
        yield ["Small submissions", "Time", "CPU seconds each", "Coordinator's peak memory", "Fits reused"]
        course = make_course(self._scratch / "small")
        lab, timings = course.config.assignments[0].id, []
        for students in (self._options.small, 10 * self._options.small):
            notebooks = write_class(course, lab, self._scratch / f"small-{students}", students)
            timings.append(ours := time_autograder(course, lab, notebooks, self._options.workers))
            yield [
                f"{students:,}",
                f"{ours.seconds:.1f} s",
                f"{ours.cpu_each:.2f}",
                f"{ours.peak_mb:.0f} MB",
                _reuse_rate(ours),
            ]
        few, many = timings
        time, memory = many.seconds / few.seconds, many.peak_mb / few.peak_mb
        yield ["Ratio", f"**{time:.1f}**", "", f"**{memory:.2f}**", ""]
        yield [
            *("Target", self._against(f"at most {MAX_TIME_RATIO}", time <= MAX_TIME_RATIO), ""),
            *(self._against(f"at most {MAX_MEMORY_RATIO}", memory <= MAX_MEMORY_RATIO), ""),
        ]

    def recording(self) -> Iterator[list[str]]:
        yield ["Lab", "Unrecorded", "Recorded", "Recording adds", "Target"]
        for lab in self._options.labs:
            plain, recorded = time_recording(self._course, lab, self._options.repeats)
            added = recorded / plain - 1
            target = self._against(f"under {MAX_RECORDING:.0%}", added < MAX_RECORDING)
            yield [f"`{lab}`", f"{plain:.2f} s", f"{recorded:.2f} s", f"**{added:.1%}**", target]

    def _write_class(self, lab: str, own_seeds: bool) -> list[Path]:
        folder = self._scratch / f"{lab}-{own_seeds}"
        return write_class(self._course, lab, folder, self._options.students, own_seeds)

    def _time_otter(self, lab: str, own_seeds: bool, rounds: int) -> Timing:
        workers = self._options.workers
        return time_otter(self._course, lab, self._class(lab, own_seeds)[: rounds * workers], workers)

    def _against(self, target: str, met: bool) -> str:
        self.missed |= not met
        return f"{target}: {'met' if met else 'missed'}"


def _reuse_rate(timing: Timing) -> str:
    if not timing.fits_asked:
        return "none asked for"
    return f"{timing.fits_reused / timing.fits_asked:.0%} of {timing.fits_asked:,.0f}"


def _print_table(rows: Iterator[list[str]]) -> None:
    heading = next(rows)
    print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def _machine(workers: int) -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "otter-grader"))
    processor = named[1] if named else platform.machine()
    software = f"Python {platform.python_version()}, {libraries}"
    return f"Measured with {workers} workers on {cpu_count()} cores ({processor}), {software}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--workers", type=int, default=cpu_count(), help="for both graders")
    parser.add_argument("--students", type=int, default=40, help="in each class that Otter grades too")
    parser.add_argument("--otter", type=int, help="how many of them Otter grades for each worker")
    parser.add_argument("--small", type=int, default=100, help="the smaller class of `scale`")
    parser.add_argument(
        "--labs", nargs="+", default=["model-selection", "grouped-cv"], help="for `recording`"
    )
    parser.add_argument("--repeats", type=int, default=5, help="for `recording`")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}; choose from {', '.join(ROWS)}")
    rows = options.rows or ROWS
    print(_machine(options.workers))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(load_course(REPOSITORY), Path(scratch), options)
        if races := [RACES[row] for row in rows if row in RACES]:
            _print_table(bench.races(races))
        if "scale" in rows:
            _print_table(bench.scale())
        if "recording" in rows:
            _print_table(bench.recording())
    sys.exit(bench.missed)


if __name__ == "__main__":
    try:
        main()
    except AutograderError as error:
        sys.exit(str(error))
