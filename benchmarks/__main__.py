"""Measures grading against `otter run`, and prints the tables of docs/performance.md.

It exits with 1 if a target is missed. Run it on a quiet Linux machine.
"""

import argparse
import compileall
import math
import platform
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

from joblib import cpu_count

from autograder.course.loader import Course, load_course
from autograder.model.errors import AutograderError
from benchmarks import size
from benchmarks.cells import time_cells
from benchmarks.classes import STYLES, Kind, write_class
from benchmarks.recording import time_recording
from benchmarks.timing import Timing, Workspace, time_otter
from benchmarks.uploads import time_uploads
from tests.support.course import make_course

REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Class:
    title: str
    kind: Kind = "alike"
    lab: str = "model-selection"
    sample: int = 8
    """How many of its notebooks Otter grades, and how many run as cells alone."""


ALIKE = Class("`model-selection`, the handout's seeds")
IN_STYLES = Class("The same in ten correct styles", "styles", sample=len(STYLES))
RACES: dict[str, tuple[Class, float | None]] = {
    "reuse": (ALIKE, 13),
    "styles": (IN_STYLES, 10),
    "own-seeds": (Class("`model-selection`, each student's own model seeds", "own-seeds"), None),
    "ensembles": (Class("`ensembles`, the handout's seeds", lab="ensembles", sample=2), 5),
}
WITHOUT_REUSE = {"no-reuse": ALIKE, "styles-no-reuse": IN_STYLES}
ONE_MORE = {"one-more": 3, "upload": 8}
ROWS = [*RACES, *WITHOUT_REUSE, *ONE_MORE, "scale", "cells", "recording", "size"]
MAX_TIME_RATIO, MAX_MEMORY_RATIO, MAX_RECORDING, MAX_OVER_CELLS = 11, 1.2, 0.15, 0.15
USUAL_CELLS = 100


class Bench:
    """Each public method yields the rows of a table, the heading first."""

    def __init__(self, course: Course, scratch: Path, options: argparse.Namespace) -> None:
        self._course, self._scratch, self._options = course, scratch, options
        self._notebooks, self._graded = cache(self._write_class), cache(self._grade)
        self.missed = False

    def races(self, rows: list[str]) -> Iterator[list[str]]:
        yield [
            *("Class", "Submissions", "Time", "Fits reused", "Otter's submissions", "Otter's time"),
            *("CPU seconds each, ours / Otter's", "Times Otter's rate", "Target"),
        ]
        for group, target in (RACES[row] for row in rows):
            otter = time_otter(self._course, group.lab, self._sample(group), self._options.workers)
            ours = self._graded(group)[1]
            ratio = ours.rate / otter.rate
            yield [
                *(group.title, str(ours.submissions), f"{ours.seconds:.1f} s", _reuse_rate(ours)),
                *(str(otter.submissions), f"{otter.seconds:.1f} s"),
                *(f"{ours.cpu_each:.2f} / {otter.cpu_each:.1f}", f"**{ratio:.1f}**"),
                self._against(f"{target:g}", ratio >= target) if target else "",
            ]

    def without_reuse(self, rows: list[str]) -> Iterator[list[str]]:
        yield [
            *("With `--no-reuse`", "Submissions", "Time", "The cells alone"),
            *("CPU seconds each, ours / the cells'", "We add", "Target"),
        ]
        for group in (WITHOUT_REUSE[row] for row in rows):
            alone = partial(time_cells, self._course, group.lab, self._sample(group), self._options.workers)
            before = alone()
            ours = self._workspace(self._course, group.lab).grade(self._notebooks(group), "--no-reuse")
            cells = before + alone()  # On both sides, since a shared machine's speed drifts.
            added = cells.rate / ours.rate - 1
            yield [
                *(group.title, str(ours.submissions), f"{ours.seconds:.1f} s"),
                *(f"{ours.submissions / cells.rate:.1f} s", f"{ours.cpu_each:.2f} / {cells.cpu_each:.2f}"),
                *(
                    f"**{added:.0%}**",
                    self._against(f"at most {MAX_OVER_CELLS:.0%}", added <= MAX_OVER_CELLS),
                ),
            ]

    def one_more(self, rows: list[str]) -> Iterator[list[str]]:
        yield ["One more submission", "Median", "Slowest", "`otter run`", "Times as fast", "Target"]
        workspace, students, repeats = self._graded(ALIKE)[0], self._options.students, self._options.repeats
        late = write_class(self._course, ALIKE.lab, self._scratch / "late", students + repeats)[students:]
        otter = median(time_otter(self._course, ALIKE.lab, [path], 1).seconds for path in late[:3])
        for row in rows:
            if row == "upload":
                title, seconds = "As an upload to a running server", time_uploads(workspace, late)
            else:
                title, seconds = "As a new command", [workspace.grade([path]).seconds for path in late]
            ratio = otter / median(seconds)
            yield [
                *(title, f"{median(seconds):.2f} s", f"{max(seconds):.2f} s", f"{otter:.1f} s"),
                *(f"**{ratio:.1f}**", self._against(str(ONE_MORE[row]), ratio >= ONE_MORE[row])),
            ]

    def scale(self) -> Iterator[list[str]]:
        small = self._options.small
        return self._tenfold("Small submissions", {small: (small, 0), 10 * small: (10 * small, 0)})

    def cells(self) -> Iterator[list[str]]:
        sizes = {cells: (10, cells) for cells in (USUAL_CELLS, 10 * USUAL_CELLS)}
        return self._tenfold("More cells in each of 10 submissions", sizes)

    def _tenfold(self, title: str, sizes: dict[int, tuple[int, int]]) -> Iterator[list[str]]:
        """`sizes` gives the number of students, and of cells added, for each of the two rows."""
        yield [title, "Time", "CPU seconds each", "Coordinator's peak memory"]
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        course = make_course(folder / "course")
        lab, timings = course.config.assignments[0].id, []
        for count, (students, cells) in sizes.items():
            notebooks = write_class(course, lab, folder / str(count), students, more_cells=cells)
            timings.append(ours := self._workspace(course, lab).grade(notebooks))
            yield [f"{count:,}", f"{ours.seconds:.1f} s", f"{ours.cpu_each:.2f}", f"{ours.peak_mb:.0f} MB"]
        few, many = timings
        time, memory = many.seconds / few.seconds, many.peak_mb / few.peak_mb
        yield ["Ratio", f"**{time:.1f}**", "", f"**{memory:.2f}**"]
        yield [
            *("Target", self._against(f"at most {MAX_TIME_RATIO}", time <= MAX_TIME_RATIO), ""),
            self._against(f"at most {MAX_MEMORY_RATIO}", memory <= MAX_MEMORY_RATIO),
        ]

    def recording(self) -> Iterator[list[str]]:
        yield ["Lab", "Unrecorded", "Recorded", "Recording adds", "Target"]
        for lab in self._options.labs:
            plain, recorded = time_recording(self._course, lab, self._options.repeats)
            added = recorded / plain - 1
            target = self._against(f"under {MAX_RECORDING:.0%}", added < MAX_RECORDING)
            yield [f"`{lab}`", f"{plain:.2f} s", f"{recorded:.2f} s", f"**{added:.1%}**", target]

    def _write_class(self, group: Class) -> list[Path]:
        folder = self._scratch / f"{group.lab}-{group.kind}"
        return write_class(self._course, group.lab, folder, self._options.students, group.kind)

    def _sample(self, group: Class) -> list[Path]:
        """Whole rounds, so that no worker of the peer's stands idle."""
        workers = self._options.workers
        return self._notebooks(group)[: math.ceil((self._options.sample or group.sample) / workers) * workers]

    def _workspace(self, course: Course, lab: str) -> Workspace:
        return Workspace(course, lab, Path(tempfile.mkdtemp(dir=self._scratch)), self._options.workers)

    def _grade(self, group: Class) -> tuple[Workspace, Timing]:
        workspace = self._workspace(self._course, group.lab)
        return workspace, workspace.grade(self._notebooks(group), full_marks=group.kind != "own-seeds")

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
    parser.add_argument("--sample", type=int, help="how many of them Otter grades, or run as cells alone")
    parser.add_argument("--small", type=int, default=100, help="the smaller class of `scale`")
    parser.add_argument(
        "--labs", nargs="+", default=["model-selection", "grouped-cv"], help="for `recording`"
    )
    parser.add_argument("--repeats", type=int, default=5, help="for `one-more`, `upload` and `recording`")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}; choose from {', '.join(ROWS)}")
    rows = options.rows or ROWS
    print(_machine(options.workers))
    compileall.compile_dir(REPOSITORY / "autograder", quiet=2)  # As pip has done for Otter.
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(load_course(REPOSITORY), Path(scratch), options)
        for table, known in (
            (bench.races, RACES),
            (bench.without_reuse, WITHOUT_REUSE),
            (bench.one_more, ONE_MORE),
        ):
            if chosen := [row for row in known if row in rows]:
                _print_table(table(chosen))
        for whole in bench.scale, bench.cells, bench.recording:
            if whole.__name__ in rows:
                _print_table(whole())
        if "size" in rows:
            print()
            size.main()
    sys.exit(bench.missed)


if __name__ == "__main__":
    try:
        main()
    except AutograderError as error:
        sys.exit(str(error))
