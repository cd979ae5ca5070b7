"""The autograder zip for Gradescope."""

import json
import shlex
import sys
from collections.abc import Iterator
from importlib import resources

from autograder.authoring.handout import extra_packages
from autograder.course.config import DataFile
from autograder.execute.requirements import pinned_requirements
from autograder.execute.wheel import build_wheel
from autograder.integrations.gradescope.results import grader_fault
from autograder.integrations.gradescope.settings import COURSE, SETTINGS, SOLUTION_RUN, BundleSettings
from autograder.integrations.gradescope.visibility import Visibility
from autograder.model import evidence_file
from autograder.model.archive import zip_bytes
from autograder.model.errors import AutograderError
from autograder.model.files import visible_files
from autograder.report.wording import points
from autograder.workflows.grading.course_grader import CourseGrader

MAX_MINUTES = 40
_NOTEBOOK_SHARE = 0.7
"""Of Gradescope's time. The rest is for starting, stopping and judging."""
_LAST_SECONDS = 20
_SLOWER = 3
"""Gradescope's smallest machine has half a core, and a student's code may be slower than the solution."""


def build_bundle(grader: CourseGrader, minutes: int, visibility: Visibility, index: str | None) -> bytes:
    grader.prepare()
    course, assignment = grader.course, grader.assignment
    wall_seconds = 60 * minutes * _NOTEBOOK_SHARE
    log = grader.solution.log
    _require_time(log.stats["seconds"] * (1 + (log.probe.runs if log.probe else 0)), wall_seconds, minutes)

    data = course.data_files(assignment)
    config = course.config.model_copy(
        update={
            "assignments": [assignment],
            "data": {name: DataFile(path=f"data/{name}") for name in assignment.data},
        }
    )
    settings = BundleSettings(config=config, visibility=visibility, wall_seconds=wall_seconds)
    wheel_name, wheel = build_wheel()
    requirements = pinned_requirements(extra_packages(course, assignment))
    scripts = {
        "setup.sh": _script("setup.sh", PYTHON=f"{sys.version_info.major}.{sys.version_info.minor}"),
        "run_autograder": _script("run_autograder", SECONDS=str(60 * minutes - _LAST_SECONDS)),
    }
    sources = visible_files(course.solution_dir(assignment)) | course.listed_files(assignment)
    own = {f"solutions/{assignment.id}/{name}": path for name, path in sources.items()}
    own |= {f"data/{name}": path for name, path in data.items()}
    files = {
        **scripts,
        wheel_name: wheel,
        "requirements.txt": (f"--extra-index-url {index}\n" * bool(index) + requirements).encode(),
        "unfinished.json": json.dumps(
            grader_fault("The grader was stopped before it had a result.")
        ).encode(),
        SETTINGS: settings.model_dump_json(indent=1).encode(),
        SOLUTION_RUN: evidence_file.dumps(grader.solution),
        **{f"{COURSE}/{name}": path.read_bytes() for name, path in own.items()},
    }
    return zip_bytes(files, executable=scripts)


def next_steps(grader: CourseGrader, minutes: int, index: str | None) -> Iterator[str]:
    required = [task for task in grader.assignment.tasks if not task.optional]
    automatic = points(sum(task.points for task in required if not task.written))
    yield f"In Gradescope, set the autograder's points to {automatic} and its timeout to {minutes} minutes."
    if written := [f"task {task.id} ({points(task.points)})" for task in required if task.written]:
        yield f"Enable manual grading, and add questions for {', '.join(written)}."
    if not index and "torch" in extra_packages(grader.course, grader.assignment):
        yield "Without --extra-index, Gradescope installs the CUDA build of torch, which takes several GB."


def _require_time(solution_seconds: float, wall_seconds: float, minutes: int) -> None:
    if solution_seconds * _SLOWER > wall_seconds:
        needed = int(solution_seconds * _SLOWER / _NOTEBOOK_SHARE / 60) + 1
        remedy = (
            f"Set Gradescope's timeout to {needed} minutes or more, and give that as --minutes."
            if needed <= MAX_MINUTES
            else f"Gradescope allows {MAX_MINUTES} at most, so make the assignment lighter."
        )
        raise AutograderError(
            f"The solution takes {solution_seconds:.0f} seconds here, so correct work may not finish "
            f"in {minutes} minutes on Gradescope. {remedy}"
        )


def _script(name: str, **values: str) -> bytes:
    """Read as text, so that a checkout on Windows leaves no carriage return in it."""
    text = resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key}@", shlex.quote(value))
    return text.encode()
