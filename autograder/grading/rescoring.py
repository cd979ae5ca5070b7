"""Scores stored evidence again, working out only what a change to points or checks can have moved."""

from collections.abc import Collection

from pydantic import BaseModel

from autograder.course.config import Task
from autograder.evidence.model import Evidence
from autograder.judge.case import Case
from autograder.judge.checking import Subject
from autograder.judge.judge import Judge
from autograder.judge.results import Result, TaskResult, charge
from autograder.judge.run import Run


class Basis(BaseModel):
    """Digests of what a result rests on. As JSON, it is the score key."""

    whole: str
    method: str
    """All but the points, the titles, the rubrics and the checks."""
    checks: dict[str, str]
    """By task. One that is left out is checked every time."""


class Rejudge(Judge):
    def again(self, evidence: Evidence, before: Result, unchanged: Collection[str]) -> Result:
        """What judging afresh gives, if only points, titles and the checks of other tasks differ."""
        tasks = {task.id: task for task in before.tasks}
        checked = {check.task for check in self._checks}
        student: Subject | None = None
        for task in self.assignment.tasks:
            if task.id in unchanged or not (task.id in checked or tasks[task.id].checks):
                tasks[task.id] = self._repriced(task, tasks[task.id])
                continue
            if student is None:
                case = Case(self.assignment, evidence, self._data, self._handout)
                student = Subject(case, Run(case, before.invariants))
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
