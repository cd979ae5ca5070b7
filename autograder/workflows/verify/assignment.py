"""Verifies one assignment, and reports as it goes."""

from collections.abc import Sequence

from rich.console import Console
from rich.progress import Progress

from autograder.authoring.folder import released_files
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.course.yaml_file import choices
from autograder.gradebook.book import Setup
from autograder.model.errors import CourseError
from autograder.workflows.grading.course_grader import CourseGrader
from autograder.workflows.grading.opening import course_executor
from autograder.workflows.verify.run import run_trials
from autograder.workflows.verify.table import show_verdicts
from autograder.workflows.verify.trials import coverage_notes, plan_trials, quick_subset


def verify_assignment(
    course: Course,
    assignment: Assignment,
    console: Console,
    *,
    only: Sequence[str] = (),
    quick: bool = False,
    workers: int | None = None,
    sandbox: str | None = None,
) -> bool:
    """Whether every trial gave what it must. `only` names trials, and `quick` takes a few."""
    released_files(course, assignment)  # What cannot be released is not sound either.
    planned = plan_trials(course, assignment)
    names = [trial.name for trial in planned]
    for name in only:
        if name not in names:
            raise CourseError(f"{assignment.id} has no run called `{name}`. {choices(name, names)}")
    trials = [trial for trial in planned if trial.name in only] or (
        quick_subset(planned) if quick else planned
    )

    setup, notebooks = Setup(source=course.root, sandbox=sandbox), [trial.notebook for trial in trials]
    with (
        course_executor(setup, course, assignment, notebooks=notebooks) as executor,
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        bar = progress.add_task("Grading", total=len(trials))
        grader = CourseGrader(course, assignment, executor)
        verdicts = run_trials(grader, trials, workers, lambda: progress.advance(bar))

    whole = len(trials) == len(planned)
    runs = [(verdict.trial, verdict.outcome) for verdict in verdicts]
    show_verdicts(console, verdicts, list(coverage_notes(grader.checks, runs)) if whole else [])
    if failed := sum(bool(verdict.faults) for verdict in verdicts):
        console.print(
            f"{assignment.id} is not sound: {failed} of {len(trials)} runs failed.", style="bold red"
        )
    elif whole:
        console.print(f"{assignment.id} is sound: all {len(trials)} runs passed.", style="bold green")
    else:
        console.print(f"{assignment.id}: {len(trials)} of its {len(planned)} runs were made, and passed.")
    return not failed
