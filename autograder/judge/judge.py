"""Scores one submission: invariants, graded checks and written answers, from evidence alone."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder.course.checks import Check
from autograder.course.config import Assignment, Task
from autograder.course.data import read_dataset
from autograder.judge.answers import find_answer
from autograder.judge.checking import run_checks
from autograder.judge.engine import apply_rules
from autograder.judge.invariants import record_intact
from autograder.judge.recorded_run import DataSet, RecordedRun
from autograder.judge.run import Run
from autograder.judge.timeline import timeline
from autograder.model.events import PublicCheck, ScoreEvent, Snapshot
from autograder.model.evidence import Evidence
from autograder.model.results import CheckResult, Finding, Result, TaskResult, charge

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
        self.assignment, self._checks, self._handout = assignment, checks, handout
        declared = assignment.dataset
        self._data = (
            DataSet.of(read_dataset(assignment, data_files), declared) if declared and declared.file else None
        )
        self._solution = self._judged(solution)[0] if solution else None

    def __call__(self, evidence: Evidence) -> Result:
        """An exception here is the grader's fault, and must not become a score."""
        student, findings = self._judged(evidence)
        tasks = [self._task(task, student) for task in self.assignment.tasks]
        tries = [fit for fits in student.recorded.tries.values() for fit in fits]
        return Result(
            max_score=self.assignment.max_score,
            tasks=charge(tasks, findings),
            invariants=findings,
            timeline=timeline(student.recorded, tries),
            notes=evidence.log.notes,
        )

    def rescore(self, evidence: Evidence, before: Result, unchanged: Collection[str]) -> Result:
        """What judging afresh gives, if only points, titles and the checks of other tasks differ."""
        tasks = {task.id: task for task in before.tasks}
        checked = {check.task for check in self._checks}
        student: Run | None = None
        for task in self.assignment.tasks:
            if task.id in unchanged or not (task.id in checked or tasks[task.id].checks):
                tasks[task.id] = self._repriced(task, tasks[task.id])
                continue
            if student is None:
                student = Run(self._recorded(evidence), before.invariants)
            tasks[task.id] = self._task(task, student)
        charged = charge(list(tasks.values()), before.invariants)
        return before.model_copy(update={"max_score": self.assignment.max_score, "tasks": charged})

    def _repriced(self, task: Task, before: TaskResult) -> TaskResult:
        weights = [check.weight for check in self._checks if check.task == task.id and before.checks]
        worths = [task.points * weight / sum(weights) for weight in weights]
        checks = [
            check.model_copy(update={"score": worth * check.passed, "max_score": worth})
            for check, worth in zip(before.checks, worths, strict=True)
        ]
        score = None if before.score is None else round(sum((check.score for check in checks), 0.0), 2)
        changes = {
            "title": task.title,
            "max_score": task.points,
            "checks": checks,
            "score": score,
            "penalty": 0.0,
        }
        return before.model_copy(update=changes)

    def _recorded(self, evidence: Evidence) -> RecordedRun:
        return RecordedRun(self.assignment, evidence, self._data, self._handout)

    def _judged(self, evidence: Evidence) -> tuple[Run, list[Finding]]:
        findings = apply_rules(recorded := self._recorded(evidence))
        follows_rows = any(rule and name != "figure_panels" for name, rule in self.assignment.invariants)
        findings += record_intact.check(evidence, follows_rows)
        return Run(recorded, findings), findings

    def _task(self, task: Task, student: Run) -> TaskResult:
        recorded, log = student.recorded, student.recorded.evidence.log
        result = TaskResult(
            id=task.id, title=task.title, score=0, max_score=task.points, optional=task.optional
        )
        if failed := next((cell for cell in log.cells if cell.task == task.id and cell.error), None):
            result.error, result.error_cell = failed.error, failed.number
        latest = {event.title: event for event in recorded.events(PublicCheck) if event.task == task.id}
        result.public_checks = [
            CheckResult(title=c.title, passed=c.passed, message=c.message) for c in latest.values()
        ]
        if task.written:
            written = [other.id for other in self.assignment.tasks if other.written]
            result.answer = find_answer(task, log.cells, self._handout, list(_numbers(recorded)), written)
            result.score = None if result.answer else 0
            result.skipped = task.optional and result.answer is None
        elif checks := [check for check in self._checks if check.task == task.id]:
            result.checks = run_checks(checks, task.points, student, self._solution)
            result.score = round(sum(check.score for check in result.checks), 2)
        if task.optional and not task.written and not result.score:
            result.skipped = not recorded.attempted(task.id) or bool(
                set(task.requires) & set(log.absent_packages)
            )
        if result.skipped:
            result.error = result.error_cell = None
            result.checks, result.public_checks = [], []
        return result


def _numbers(recorded: RecordedRun) -> Iterator[float]:
    """The student's own results, to hold a written answer's numbers against."""
    yield from (abs(score.value) for score in recorded.events(ScoreEvent) if score.value is not None)
    pending: list[Any] = [snapshot.values for snapshot in recorded.events(Snapshot)]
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
