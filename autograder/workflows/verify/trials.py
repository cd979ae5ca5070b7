"""The notebooks that `verify` grades, each with what must come of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from nbformat import NotebookNode

from autograder.authoring.marked_files import files_to_hand_in, solved_files
from autograder.authoring.solution import solution_notebook, student_notebook, worked_notebook
from autograder.authoring.variants import apply, load_variants
from autograder.course.checks import Check
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.workflows.verify import expectations
from autograder.workflows.verify.outcome import TrialResult

SOLUTION = "solution"


@dataclass(frozen=True)
class TrialNotebook:
    name: str
    kind: str
    """`solution`, `blank`, `task` or its `cells` (left blank), `mistake` or `alternative`."""
    notebook: NotebookNode
    files: Mapping[str, bytes]
    faults: Callable[[TrialResult], Iterator[str]]


def plan_trials(course: Course, assignment: Assignment) -> list[TrialNotebook]:
    solution, tasks = solution_notebook(course, assignment), assignment.task_ids
    released, solved = files_to_hand_in(course, assignment), solved_files(course, assignment)
    variants = load_variants(course, assignment)
    filled_in = worked_notebook(course, assignment, done=tasks)
    trials = [
        TrialNotebook(SOLUTION, "solution", solution, solved, expectations.model_answer),
        TrialNotebook("solution-in-handout", "solution", filled_in, solved, expectations.model_answer),
        TrialNotebook(
            "blank",
            "blank",
            student_notebook(course, assignment),
            released,
            partial(expectations.zero, tasks),
        ),
    ]
    for task in tasks:
        notebook = worked_notebook(course, assignment, done=set(tasks) - {task})
        if not solved or assignment.task(task).written:
            trials.append(
                TrialNotebook(
                    f"blank-{task}", "task", notebook, solved, partial(expectations.blank_task, task)
                )
            )
        elif notebook != filled_in:
            # Some of the task's points may be for the files, which are solved.
            trials.append(
                TrialNotebook(
                    f"blank-{task}", "cells", notebook, solved, partial(expectations.blank_cells, task)
                )
            )
    for mistake in variants.mistakes:
        faults = partial(expectations.caught, mistake)
        trials.append(TrialNotebook(mistake.name, "mistake", *apply(mistake, solution, solved), faults))
    for other in variants.alternatives:
        trials.append(
            TrialNotebook(other.name, "alternative", *apply(other, solution, solved), expectations.full_marks)
        )
    return trials


def quick_subset(trials: Sequence[TrialNotebook]) -> list[TrialNotebook]:
    """The solution, the blank, and the first mistake and alternative."""
    kinds = ("solution", "blank", "mistake", "alternative")
    return [first for kind in kinds for first in [trial for trial in trials if trial.kind == kind][:1]]


def coverage_notes(
    checks: Sequence[Check], runs: Sequence[tuple[TrialNotebook, TrialResult]]
) -> Iterator[str]:
    """What a whole run leaves unproven."""
    ever = {name for _, outcome in runs for name in outcome.failed}
    by_mistake = {name for trial, outcome in runs if trial.kind == "mistake" for name in outcome.failed}
    if never := [check.name for check in checks if check.name not in ever]:
        yield f"These checks never failed in any run: {', '.join(never)}."
    if untried := [check.name for check in checks if check.name in ever - by_mistake]:
        yield f"No listed mistake fails these checks, only blank work: {', '.join(untried)}."
    for kind, least in (("mistake", 5), ("alternative", 3)):
        if (listed := sum(trial.kind == kind for trial, _ in runs)) < least:
            yield f"{kind.capitalize()}s in variants.yml: {listed}. Aim for at least {least}."
