"""The causes that a student may see before publication."""

from autograder.course.config import Assignment
from autograder.judge.causes import find_causes
from autograder.model.evidence import Log
from autograder.model.results import Cause, Result

_ONLY_WHERE_POINTS_WERE_LOST = ("missing_task", "code_as_markdown")


def early_causes(assignment: Assignment, result: Result, log: Log) -> list[Cause]:
    """As if every task had lost points, or a cause that comes and goes would tell a sealed score."""
    unscored = [
        task.model_copy(update={"score": 0, "penalty": 0}) if task.score else task
        for task in result.tasks
        if task.id in log.questions  # Those of Otter and nbgrader have neither questions nor such causes.
    ]
    found = find_causes(assignment, log.cells, unscored)
    causes = [cause for cause in result.causes if cause.kind not in _ONLY_WHERE_POINTS_WERE_LOST]
    causes += [cause for cause in found if cause.kind in _ONLY_WHERE_POINTS_WERE_LOST]
    order = {task: position for position, task in enumerate(assignment.task_ids)}
    return sorted(causes, key=lambda cause: order.get(cause.task or "", -1))
