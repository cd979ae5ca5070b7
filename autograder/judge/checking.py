"""Runs an assignment's graded checks on one submission's values."""

import inspect
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from autograder.course.checks import Check
from autograder.judge.run import Run
from autograder.model.errors import CourseError
from autograder.model.events import Snapshot
from autograder.model.results import CheckResult
from autograder.model.values import Described, decode

_ODD_VALUE = (
    *(AttributeError, TypeError, ValueError, LookupError, ArithmeticError, StopIteration, RecursionError),
    *(NotImplementedError, pd.errors.IndexingError, pd.errors.InvalidIndexError, pd.errors.DataError),
)
"""What a sound check raises on a value of the wrong kind. Anything else is a fault of the check."""
NOT_REACHED = "This task's cells were not found, or the run ended before them."


class Solution:
    """The solution's values, as attributes. `run` is the record of its run."""

    def __init__(self, run: Run, check: Check) -> None:
        self._recorded, self._check = run.recorded, check
        self.run = run

    def __getattr__(self, name: str) -> Any:
        key = self._check.asks[name].key if name in self._check.asks else name
        for task in (self._check.task, *self._recorded.assignment.task_ids):
            for values in self._recorded.values(task):
                if key in values:
                    return values[key]
        raise CourseError(f"{self._check.name} reads `solution.{name}`, which no check takes as a parameter.")


def run_checks(checks: list[Check], points: float, student: Run, solution: Run | None) -> list[CheckResult]:
    """A task whose cells stand in several places has several snapshots. The best one counts."""
    total = sum(check.weight for check in checks)
    best: list[CheckResult] = []
    snapshots: list[Snapshot | None] = [*student.recorded.snapshots(checks[0].task)] or [None]
    for snapshot in snapshots:
        results = []
        for check in checks:
            fault = _fault(check, snapshot, student, solution) if snapshot else NOT_REACHED
            worth = points * check.weight / total
            score = worth if fault is None else 0
            results.append(
                CheckResult(
                    title=check.title, passed=fault is None, score=score, max_score=worth, message=fault or ""
                )
            )
        best = max(best or results, results, key=lambda found: sum(result.score for result in found))
        if all(result.passed for result in best):
            break
    return best


def _fault(check: Check, snapshot: Snapshot, student: Run, solution: Run | None) -> str | None:
    fault = _attempt(check, snapshot.values, snapshot.errors, student, solution)
    if fault is None:
        return None
    # A name that an earlier task made and a later cell reused costs nothing.
    first = {name: value for name in check.variables for value in [*_versions(student, name, check.task)][:1]}
    changed = {name: value for name, value in first.items() if snapshot.values.get(name) != value}
    retries = [changed] * bool(changed) + [
        {name: value} for name, value in changed.items() if len(changed) > 1
    ]
    if any(
        _attempt(check, {**snapshot.values, **retry}, snapshot.errors, student, solution) is None
        for retry in retries
    ):
        return None
    return fault


def _versions(student: Run, name: str, task: str) -> Iterator[Any]:
    """A variable as each task before this one left it, earliest first."""
    order = student.recorded.assignment.task_ids
    for earlier in order[: order.index(task)]:
        yield from (s.values[name] for s in student.recorded.snapshots(earlier) if name in s.values)


def _attempt(
    check: Check,
    encoded: Mapping[str, Any],
    errors: Mapping[str, str],
    student: Run,
    solution: Run | None,
) -> str | None:
    arguments: dict[str, Any] = {}
    for name, parameter in check.parameters.items():
        key = check.asks[name].key if name in check.asks else name
        value = decode(encoded[key], student.recorded.evidence.arrays) if key in encoded else ...
        if name == "run":
            arguments[name] = student
        elif name == "solution":
            arguments[name] = Solution(solution or student, check)
        elif value is not ... and not (isinstance(value, Described) and value.kind == "ellipsis"):
            arguments[name] = value
        elif parameter.default is inspect.Parameter.empty:
            if key in errors:
                return f"Your code raised an error when the grader called it. {errors[key]}"
            return (
                "Your code gave no result."
                if name in check.asks
                else f"`{name}` was not defined when this task ended."
            )
    return _call(check, arguments)


def _call(check: Check, arguments: dict[str, Any]) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            outcome = check.function(**arguments)
    except AssertionError as error:
        # Messages of `numpy.testing` and its kin hold the expected values.
        frame = error.__traceback__
        while frame and frame.tb_next:
            frame = frame.tb_next
        own = frame is not None and frame.tb_frame.f_code.co_filename == check.function.__code__.co_filename
        return str(error)[:600] if own and str(error) else "This is not the result that the task asks for."
    except KeyError as error:
        return f"A value lacks {str(error)[:80]}, which the task asks for."
    except _ODD_VALUE:
        names = ", ".join(f"`{name}`" for name in check.variables) or "the result"
        return f"The type or shape of {names} is not what the task asks for."
    return None if outcome is None or bool(outcome) else "This is not the result that the task asks for."
