"""Scores one submission: invariants, graded checks and written answers, from evidence alone."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder.analysis import packing
from autograder.course.checks import Check
from autograder.course.config import Assignment, Task
from autograder.course.dataset import load_dataset
from autograder.judge.answers import find_answer
from autograder.judge.causes import find_causes
from autograder.judge.checking import Checker
from autograder.judge.data_set import DataSet
from autograder.judge.engine import apply_rules
from autograder.judge.invariants import record_intact
from autograder.judge.recorded_run import RecordedRun, free_earlier_runs
from autograder.judge.run import Run
from autograder.judge.timeline import timeline
from autograder.judge.unseen import NOT_SCORED, RuleScope
from autograder.model.events import PublicCheck, ScoreEvent, Snapshot
from autograder.model.evidence import Evidence
from autograder.model.evidence_file import EvidenceError
from autograder.model.results import CheckResult, Finding, Result, TaskResult, charge

MOST_KEPT = 8
MOST_KEPT_BYTES = 2 << 30
QUOTABLE_ARRAY = 60
"""The longest array whose numbers a written answer might quote."""


class Judge:
    def __init__(
        self,
        assignment: Assignment,
        data_files: Mapping[str, Path],
        checks: Sequence[Check] = (),
        solution: Evidence | None = None,
        handout: Collection[str] = (),
    ) -> None:
        """`handout` holds the sources of the released notebook's cells."""
        self.assignment, self._handout = assignment, handout
        declared = assignment.dataset
        self._data = (
            DataSet(load_dataset(assignment, data_files), declared) if declared and declared.file else None
        )
        self._kept: dict[int, RecordedRun] = {}
        self.solution = self.recorded(solution) if solution else None
        self.scope = RuleScope(assignment, self.solution)
        solved = Run(self.solution, self.findings(self.solution)) if self.solution else None
        self._checkers = {
            task: Checker([check for check in checks if check.task == task], solved)
            for task in {check.task for check in checks}
        }

    def __call__(self, evidence: Evidence) -> Result:
        """An exception here is the grader's fault, and must not become a score."""
        findings = self.findings(recorded := self.recorded(evidence))
        student = Run(recorded, findings)
        tasks = [self._task(task, student) for task in self.assignment.tasks]
        earned = _earned(tasks)
        findings = [self.scope.settle(finding, recorded, earned) for finding in findings]
        return Result(
            causes=find_causes(self.assignment, evidence.log.cells, tasks),
            max_score=self.assignment.max_score,
            tasks=charge(tasks, findings),
            invariants=findings,
            timeline=timeline(recorded),
            notes=evidence.log.notes,
        )

    def rescore(self, evidence: Evidence, before: Result, unchanged: Collection[str]) -> Result:
        """What judging afresh gives, if only points, titles and the checks of other tasks differ."""
        tasks, student = [], None
        for task, old in zip(self.assignment.tasks, before.tasks, strict=True):
            if task.id in unchanged or not (task.id in self._checkers or old.checks):
                tasks.append(self._repriced(task, old))
            else:
                student = student or Run(self.recorded(evidence), before.invariants)
                tasks.append(self._task(task, student))
        moved = _earned(tasks) ^ _earned(before.tasks)
        if moved and any(
            f.status in ("not_run", "review") or f.message == NOT_SCORED for f in before.invariants
        ):
            return self(evidence)
        changes = {
            "causes": find_causes(self.assignment, evidence.log.cells, tasks),
            "max_score": self.assignment.max_score,
            "tasks": charge(tasks, before.invariants),
        }
        return before.model_copy(update=changes)

    def _repriced(self, task: Task, before: TaskResult) -> TaskResult:
        checks = self._checkers[task.id].priced(before.checks, task.points) if before.checks else []
        score = None if before.score is None else round(sum((check.score for check in checks), 0.0), 2)
        changes = {"title": task.title, "max_score": task.points, "checks": checks, "score": score}
        return before.model_copy(update={**changes, "penalty": 0.0})

    def recorded(self, evidence: Evidence, keep: bool = False) -> RecordedRun:
        """Following the rows is most of the work, so one that is kept serves the next call too."""
        if not self.can_read(evidence):
            raise EvidenceError("The evidence refers to other rows than the data set has now.")
        if self._data and not evidence.is_whole:
            evidence.unpack(self._data.values)
        if (run := self._kept.pop(id(evidence), None)) is None:
            free_earlier_runs(evidence)
            run = RecordedRun(self.assignment, evidence, self._data, self._handout)
        if keep:
            most = min(MOST_KEPT, MOST_KEPT_BYTES // (evidence.size + 1) + 1)
            for stale in list(self._kept)[:-most]:
                self._kept.pop(stale, None)
            self._kept[id(evidence)] = run
        return run

    def pack(self, evidence: Evidence) -> None:
        """Lets large evidence be stored with positions in place of the data set's rows."""
        if self._data and not evidence.recipes and packing.is_large(evidence):
            packing.pack(self.recorded(evidence, keep=True).flow, self._data.values)
            evidence.data_digest = self._data.digest

    def can_read(self, evidence: Evidence) -> bool:
        return evidence.is_whole or bool(self._data and self._data.digest == evidence.data_digest)

    def findings(self, run: RecordedRun) -> list[Finding]:
        """What the rules make of a run, with no checks or points."""
        follows_rows = any(rule and name != "figure_panels" for name, rule in self.assignment.invariants)
        return apply_rules(run) + record_intact.check(run.evidence, follows_rows, self.assignment.first_task)

    def _task(self, task: Task, student: Run) -> TaskResult:
        recorded, log = student.recorded, student.recorded.evidence.log
        result = TaskResult(
            id=task.id, title=task.title, score=0, max_score=task.points, optional=task.optional
        )
        if failed := next((cell for cell in log.cells if cell.task == task.id and cell.error), None):
            result.error, result.error_cell = failed.error, failed.number
        latest = {
            event.title: event for event in recorded.evidence.events(PublicCheck) if event.task == task.id
        }
        result.public_checks = [
            CheckResult(title=c.title, passed=c.passed, message=c.message) for c in latest.values()
        ]
        if task.written:
            written = [other.id for other in self.assignment.tasks if other.written]
            result.answer = find_answer(task, log.cells, self._handout, list(_numbers(recorded)), written)
            result.score = None if result.answer else 0
            result.skipped = task.optional and result.answer is None
        elif checker := self._checkers.get(task.id):
            result.checks = checker(student, task.points)
            result.score = round(sum(check.score for check in result.checks), 2)
        if task.optional and not task.written and not result.score:
            result.skipped = not recorded.attempted(task.id) or bool(
                set(task.requires) & set(log.absent_packages)
            )
        if result.skipped:
            result.error = result.error_cell = None
            result.checks, result.public_checks = [], []
        return result


def _earned(tasks: list[TaskResult]) -> set[str]:
    return {task.id for task in tasks if task.score or task.penalty}


def _numbers(recorded: RecordedRun) -> Iterator[float]:
    """The student's own results, to hold a written answer's numbers against."""
    yield from (abs(score.value) for score in recorded.evidence.events(ScoreEvent) if score.value is not None)
    pending: list[Any] = [snapshot.values for snapshot in recorded.evidence.events(Snapshot)]
    while pending:
        value = pending.pop()
        if isinstance(value, str) or value is None:
            continue
        if isinstance(value, list) and len(value) <= QUOTABLE_ARRAY:
            pending += value
        elif isinstance(value, dict) and value.get("$") == "array":
            array = recorded.evidence.arrays.get(str(value.get("key")))
            if array is not None:
                pending += array.ravel().tolist() if array.size <= QUOTABLE_ARRAY else array.shape
        elif isinstance(value, dict):
            pending += [item for name, item in value.items() if name not in ("classes", "attributes")]
        elif isinstance(value, int | float) and abs(value) < math.inf:
            yield value
