"""Scores a run as Otter does. The run says only which cases passed: their points come from the zip."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from autograder.course.config import Task
from autograder.integrations.external.source import ScoredTests, task_id
from autograder.integrations.otter.archive import OtterZip
from autograder.integrations.otter.reports import QuestionReport, latest_reports
from autograder.judge.invariants import record_intact
from autograder.model.errors import CourseError
from autograder.model.evidence import Evidence
from autograder.model.results import INTEGRITY, CheckResult, Finding, TaskResult

_DIGITS = 8
_UNFINISHED = "The tests of this question did not finish."


class Scorer:
    def __init__(self, archive: OtterZip, catalogue: Sequence[QuestionReport]) -> None:
        self._config = config = archive.config
        self.questions = _by_task(archive, catalogue)
        self._possible = sum(question.possible for question in catalogue)
        worth = self._possible if config.points_possible is None else config.points_possible
        self._scale = worth / self._possible if self._possible else 1
        self.tasks = [
            Task(id=task, title=q.name * (q.name != task), points=self._scaled(q.possible))
            for task, q in self.questions.items()
        ]

    def __call__(self, evidence: Evidence) -> ScoredTests:
        reported = latest_reports(evidence)
        runs = {task: _run_of(q, reported.get(q.file)) for task, q in self.questions.items()}
        tasks = [self._task(task, runs[task.id]) for task in self.tasks]
        self._apply_threshold(tasks, sum(run.score for run in runs.values()))

        findings = [
            Finding(
                id=INTEGRITY,
                status="review",
                message=f"The notebook changed the tests of {question.name}, or the code that runs them.",
                task=task,
                cost=record_intact.COST,
            )
            for task, question in self.questions.items()
            if question.file in reported and reported[question.file].fingerprint != question.fingerprint
        ]
        unfinished = [task for task, question in self.questions.items() if question.file not in reported]
        return ScoredTests(tasks, findings, unfinished)

    def _scaled(self, points: float) -> float:
        return round(points * self._scale, _DIGITS)

    def _task(self, task: Task, run: QuestionReport) -> TaskResult:
        result = TaskResult(
            id=task.id, title=task.title, score=self._scaled(run.score), max_score=task.points
        )
        for case in run.cases:
            is_secret = case.hidden and not self._config.show_hidden and case.message != _UNFINISHED
            check = CheckResult(
                title=case.name + " (hidden)" * case.hidden,
                passed=case.passed,
                score=self._scaled(case.points) if case.passed and run.score else 0,
                max_score=self._scaled(case.points),
                message="" if is_secret else case.message,
            )
            result.checks.append(check)
            if not case.hidden:
                result.public_checks.append(check)
        if run.all_or_nothing and not run.score and any(case.passed for case in run.cases):
            result.checks.append(CheckResult(title="Every test must pass for any points", passed=False))
        return result

    def _apply_threshold(self, tasks: list[TaskResult], earned: float) -> None:
        if (threshold := self._config.score_threshold) is None:
            return
        passed = (earned / self._possible if self._possible else 0) >= threshold
        for task in tasks:
            task.score = task.max_score * passed
            verdict = f"Pass or fail: {threshold * 100:g}% of all the tests' points earns full marks"
            task.checks.append(CheckResult(title=verdict, passed=passed))


def _run_of(question: QuestionReport, reported: QuestionReport | None) -> QuestionReport:
    if reported and len(reported.cases) == len(question.cases):
        outcomes = [{"passed": case.passed, "message": case.message} for case in reported.cases]
    else:
        outcomes = [{"passed": False, "message": _UNFINISHED}] * len(question.cases)
    cases = [case.model_copy(update=outcome) for case, outcome in zip(question.cases, outcomes, strict=True)]
    return question.model_copy(update={"cases": cases})


def _by_task(archive: OtterZip, catalogue: Sequence[QuestionReport]) -> dict[str, QuestionReport]:
    """In the order that people count: q2 before q10."""
    questions: dict[str, QuestionReport] = {}
    for question in sorted(catalogue, key=lambda q: re.sub(r"\d+", lambda n: n[0].zfill(9), q.file[:-3])):
        stem = PurePosixPath(question.file).stem
        task = task_id(stem) or f"q{len(questions) + 1}"
        for other, earlier in questions.items():
            if earlier.name == question.name or other.lower() == task.lower():
                raise CourseError(
                    f"{archive.path}: {earlier.file} and {question.file} have the same name, so only one "
                    "of them could count. Give each question its own name."
                )
        if any(case.points < 0 for case in question.cases):
            raise CourseError(f"{archive.path}: {question.file} has a case with negative points.")
        questions[task] = question
    return questions
