"""Runs an assignment's graded checks on one submission's values."""

import inspect
import json
import traceback
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.partial_credit import Credit
from autograder.course.checks import Check, last_line_in
from autograder.judge.recorded_run import AnalysisError, RecordedRun
from autograder.judge.run import Run
from autograder.judge.source import assigned_names
from autograder.model.errors import CheckMisuse, CourseError, WrongAnswer
from autograder.model.events import Snapshot
from autograder.model.results import CheckResult
from autograder.model.values import Described, decode

_ODD_VALUE = (
    *(AttributeError, TypeError, ValueError, LookupError, ArithmeticError, StopIteration, RecursionError),
    *(NotImplementedError, pd.errors.IndexingError, pd.errors.InvalidIndexError, pd.errors.DataError),
)
"""What a sound check raises on a value of the wrong kind. Anything else is a fault of the check."""
NOT_REACHED = "This task's cells were not found, or the run ended before them."
WRONG = "This is not the result that the task asks for."


class CheckError(CourseError):
    """A fault in a check. Its message is stored with the student's result, so it quotes no value."""


class Solution:
    """The solution's values, as attributes. `run` is the record of its run."""

    def __init__(self, run: Run, check: Check) -> None:
        self.run, self._check = run, check

    def __getattr__(self, name: str) -> Any:
        key, recorded = self._check.asks[name].key if name in self._check.asks else name, self.run.recorded
        for task in (self._check.task, *recorded.assignment.task_ids):
            for values in recorded.values(task):
                if key in values:
                    return values[key]
        raise CheckError(f"{self._check.name} reads `solution.{name}`, which no check takes as a parameter.")


class Checker:
    def __init__(self, checks: list[Check], solution: Run | None) -> None:
        """`checks` are those of one task."""
        self._checks, self._solution, self._task = checks, solution, checks[0].task
        names = {name for check in checks for name in check.variables}
        self._made_in = {
            name: _task_that_sets(solution.recorded, name, self._task) if solution else self._task
            for name in names
        }

    def __call__(self, student: Run, points: float) -> list[CheckResult]:
        """A task whose cells stand in several places has several snapshots. The best one counts."""
        best: list[Credit] = []
        for snapshot in self._snapshots(student.recorded):
            earned = [self._credit(check, snapshot, student) for check in self._checks]
            best = max(best or earned, earned, key=self._weighted)
            if all(credit.share == 1 for credit in best):
                break
        results = [
            CheckResult(title=check.title, passed=share == 1, partial_credit=share % 1, message=message)
            for check, (share, message) in zip(
                self._checks, best or [Credit(0, NOT_REACHED)] * len(self._checks), strict=True
            )
        ]
        return self.priced(results, points)

    def priced(self, results: list[CheckResult], points: float) -> list[CheckResult]:
        total = sum(check.weight for check in self._checks)
        return [
            result.model_copy(
                update={"score": worth * (result.passed or result.partial_credit), "max_score": worth}
            )
            for check, result in zip(self._checks, results, strict=True)
            for worth in [points * check.weight / total]
        ]

    def _weighted(self, credits: list[Credit]) -> float:
        return sum(check.weight * credit.share for check, credit in zip(self._checks, credits, strict=True))

    def _snapshots(self, student: RecordedRun) -> Iterator[Snapshot]:
        """Latest first, less those that still hold an earlier task's value in place of this one's answer."""
        snapshots = student.snapshots(self._task)
        answers = [name for name, task in self._made_in.items() if task == self._task]
        for snapshot in snapshots:
            replaced = (n for n in answers if snapshot.values.get(n) != snapshots[0].values.get(n))
            before = _snapshots_between(student, None, self._task)
            if not any(
                n in s.values and s.values[n] == snapshot.values.get(n) for n in replaced for s in before
            ):
                yield snapshot

    def _credit(self, check: Check, snapshot: Snapshot, student: Run) -> Credit:
        """A name that an earlier task made, and that the student has since reused, costs nothing."""
        earned = self._attempt(check, snapshot.values, snapshot.errors, student)
        reused = {}
        for name in check.variables if earned.share < 1 else ():
            since = _snapshots_between(student.recorded, self._made_in[name], self._task)
            made = next((s.values for s in since if name in s.values), None)
            if made and made[name] != snapshot.values.get(name):
                reused[name] = made[name]
        singly = [{name: value} for name, value in reused.items() if len(reused) > 1]
        for earlier in [reused, *singly] if reused else ():
            again = self._attempt(check, {**snapshot.values, **earlier}, snapshot.errors, student)
            if (earned := max(earned, again, key=lambda credit: credit.share)).share == 1:
                break
        return earned

    def _attempt(
        self, check: Check, encoded: Mapping[str, Any], errors: Mapping[str, str], student: Run
    ) -> Credit:
        arguments: dict[str, Any] = {}
        for name, parameter in check.parameters.items():
            key = check.asks[name].key if name in check.asks else name
            value = decode(encoded[key], student.recorded.evidence.arrays) if key in encoded else ...
            is_file = name in check.asks and check.asks[name].file
            if name == "run":
                arguments[name] = student
            elif name == "solution":
                arguments[name] = Solution(self._solution or student, check)
            elif is_file and isinstance(value, np.ndarray):
                arguments[name] = value.tobytes()
            elif (
                not is_file
                and value is not ...
                and not (isinstance(value, Described) and value.kind == "ellipsis")
            ):
                arguments[name] = value
            elif parameter.default is inspect.Parameter.empty:
                if key in errors:
                    cause = "" if is_file else "Your code raised an error when the grader called it. "
                    return Credit(0, cause + errors[key])
                missing = f"`{name}` was not defined when this task ended."
                return Credit(0, "Your code gave no result." if name in check.asks else missing)
        try:
            with warnings.catch_warnings(action="ignore"):
                outcome = check.function(**arguments)
        except (AnalysisError, CheckError):
            raise
        except CheckMisuse as error:
            where = f"{check.file}, line {last_line_in(check.file, error)}"
            raise CheckError(f"{where}: The check {check.name} is at fault. {error}") from None
        except (Exception, SystemExit) as error:
            return Credit(0, self._feedback(check, error, student))
        return _as_credit(check, outcome)

    def _feedback(self, check: Check, error: BaseException, student: Run) -> str:
        """Only an `assert` or a helper's verdict speaks to a student. Other errors may quote the solution."""
        frames = list(traceback.walk_tb(error.__traceback__))
        own = [(frame.f_code, line) for frame, line in frames if frame.f_code.co_filename == check.file]
        if isinstance(error, AssertionError):
            is_feedback = isinstance(error, WrongAnswer) or frames[-1][0].f_code.co_filename == check.file
            return (str(error)[:600] if is_feedback else "") or WRONG
        code, line = own[-1] if own else (check.function.__code__, 0)
        fault = f"The check {check.name} raised {type(error).__name__} in line {line} of checks.py"
        solution = self._solution.recorded if self._solution else None
        is_solution = solution is not None and solution.evidence is student.recorded.evidence
        fault += f": {error}" if is_solution else "."
        if not isinstance(error, _ODD_VALUE):
            raise CheckError(fault) from error
        if is_solution:
            return fault
        names = _listed(check)
        if not isinstance(error, KeyError):
            return f"The type or shape of {names} is not what the task asks for."
        key = next(iter(error.args), None)
        if isinstance(key, str) and key in code.co_consts and solution and not _mentions(solution, key):
            raise CheckError(
                f"{fault} The solution has no such key either, so check its spelling."
            ) from error
        return f"A key, label or column that the task asks for is missing from {names}."


def _listed(check: Check) -> str:
    """What the check reads, as the student knows it."""
    asked = (f"`{ask.file}`" if ask.file else "what your code returned" for ask in check.asks.values())
    return ", ".join(dict.fromkeys([*(f"`{name}`" for name in check.variables), *asked])) or "the result"


def _as_credit(check: Check, outcome: object) -> Credit:
    if outcome is None or isinstance(outcome, bool | np.bool_):
        return Credit(1, "") if outcome is None or outcome else Credit(0, WRONG)
    if not isinstance(outcome, Credit):
        raise CheckError(
            f"The check {check.name} returned a value of type {type(outcome).__name__}. "
            "A check returns nothing, True, False or credit(share, message)."
        )
    share, message = outcome
    return Credit(share, message[:600] or WRONG * (share < 1))


def _mentions(solution: RecordedRun, key: str) -> bool:
    written = (key in cell.source for cell in solution.evidence.log.cells)
    return any(written) or any(
        json.dumps(key) in json.dumps(s.values) for s in solution.evidence.events(Snapshot)
    )


def _snapshots_between(run: RecordedRun, first: str | None, task: str) -> list[Snapshot]:
    """Those of the tasks from `first` on that come before `task`. Of each task, the latest comes first."""
    order = run.assignment.task_ids
    tasks = order[order.index(first) if first else 0 : order.index(task)]
    return [snapshot for earlier in tasks for snapshot in run.snapshots(earlier)]


def _task_that_sets(solution: RecordedRun, name: str, task: str) -> str | None:
    """The last task, up to this one, in which the solution assigns to the variable or changes it."""
    order, found, value = solution.assignment.task_ids, None, list[Any]()
    for earlier in order[: order.index(task) + 1]:
        now = [s.values[name] for s in solution.snapshots(earlier) if name in s.values][:1]
        code = (c.source for c in solution.evidence.log.cells if c.task == earlier and c.kind == "code")
        if (now and value and now != value) or any(name in assigned_names(source) for source in code):
            found = earlier
        value = now or value
    return found
