"""A graded trial, with its checks known by their function names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.course.checks import Check
from autograder.model.cells import Cell
from autograder.model.results import CheckResult, Result, TaskResult

_ROUNDING = 0.005


@dataclass(frozen=True)
class TrialResult:
    result: Result
    stopped: Sequence[Cell]
    """The cells that ended in an error."""
    checks: Sequence[Check]

    def checks_of(self, task: TaskResult) -> Iterator[tuple[str, CheckResult]]:
        names = [check.name for check in self.checks if check.task == task.id]
        return zip(names, task.checks, strict=False)

    @cached_property
    def failed(self) -> list[str]:
        """The invariants and graded checks that failed."""
        broken = [finding.id for finding in self.result.invariants if finding.status == "fail"]
        tasks = [task for task in self.result.tasks if not task.skipped]
        missed = [name for task in tasks for name, check in self.checks_of(task) if not check.passed]
        return list(dict.fromkeys(broken + missed))

    @property
    def short(self) -> list[TaskResult]:
        """The tasks that lost points."""
        return [
            task
            for task in self.result.tasks
            if task.score is not None and not task.skipped and task.score < task.max_score - _ROUNDING
        ]
