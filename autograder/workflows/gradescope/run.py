"""Grades the one submission in Gradescope's folders. `run_autograder` starts this as root."""

import json
import os
import sys
import time
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.authoring.solution import solution_code
from autograder.course.loader import Course
from autograder.execute import Executor, Job, libraries_used
from autograder.intake.choice import choose
from autograder.intake.tree import folder_entries
from autograder.integrations.gradescope.results import grader_fault, not_graded, results
from autograder.integrations.gradescope.settings import COURSE, SETTINGS, SOLUTION_RUN, BundleSettings
from autograder.model import evidence_file
from autograder.model.errors import AutograderError
from autograder.model.evidence import Evidence
from autograder.model.files import write_whole
from autograder.model.notebook import Unreadable
from autograder.workflows.grading.course_grader import CourseGrader


class AgainstTheClock:
    """Gradescope's limit is by the clock, and passing it loses the whole result."""

    def __init__(self, executor: Executor, seconds: float) -> None:
        self._executor, self._ends_at = executor, time.monotonic() + seconds

    def run(self, job: Job) -> Evidence:
        """The probe's runs get what the first has left."""
        return self._executor.run(replace(job, wall_seconds=max(self._ends_at - time.monotonic(), 0)))


def grade(root: Path) -> dict[str, Any]:
    _close_to_others(root)
    settings = BundleSettings.model_validate_json((root / "source" / SETTINGS).read_bytes())
    course = Course(root / "source" / COURSE, settings.config)
    (assignment,) = course.config.assignments
    preload = libraries_used([solution_code(course, assignment)])
    with Executor(preload=preload, hidden=[root], alone=True) as executor:
        grader = CourseGrader(
            course, assignment, AgainstTheClock(executor, settings.wall_seconds), reuse=False
        )
        grader.solution = evidence_file.load(root / "source" / SOLUTION_RUN)
        entries = list(folder_entries(root / "submission", lambda _: False))
        choice = choose(entries, assignment, grader.suitability, grader.file_rules)
        try:
            notebook = choice.notebook()
        except Unreadable as error:
            return not_graded("unreadable", str(error))
        if rejection := grader.rejection(notebook):
            return not_graded(rejection.status, rejection.reason)
        # The seed depends on the code alone, so that a rerun and a group's members get the same score.
        result, evidence = grader.grade(notebook, student="", files=choice.files)
    return results(assignment, result, evidence.log.cells, settings.visibility, choice.note)


def _close_to_others(root: Path) -> None:
    """Without Landlock, it is these modes that keep the notebook's user out."""
    if os.geteuid() != 0:
        raise AutograderError("run_autograder must start as root, to run the notebook as another user.")
    for folder in (root, root / "source", root / "results"):
        os.chown(folder, 0, 0)
        folder.chmod(0o700)


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    try:
        outcome = grade(root)
    except Exception:
        outcome = grader_fault(traceback.format_exc())
    write_whole(root / "results" / "results.json", json.dumps(outcome, indent=1).encode(), durable=True)


if __name__ == "__main__":
    main()
