"""Grades an nbgrader or Otter assignment. What differs between the two is behind `Source`."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from nbformat import NotebookNode
from wrapt import synchronized

from autograder.execute import Runner
from autograder.gradebook.book import Setup
from autograder.intake.choice import Suitability
from autograder.intake.platform import Platform
from autograder.integrations.external.manual import manual_result
from autograder.integrations.external.script import ScriptRunner, by_notebook
from autograder.integrations.external.source import ScoredTests
from autograder.integrations.lms import PLATFORMS
from autograder.judge.invariants import record_intact
from autograder.model import digests
from autograder.model.evidence import Evidence
from autograder.model.results import INTEGRITY, Finding, Result, TaskResult, charge
from autograder.report.printing import warn
from autograder.workflows.grading.external import ExternalAssignment
from autograder.workflows.grading.external_rules import ExternalRules
from autograder.workflows.grading.grader import Grader

TIME_LIMIT = "time_limit"
_log = logging.getLogger(__name__)


class ExternalGrader:
    def __init__(self, external: ExternalAssignment, setup: Setup, executor: Runner, scratch: Path) -> None:
        self._source = source = external.source
        self._setup = setup
        self.file_rules, self.platforms = source.file_rules, source.platforms
        limits, self._is_limit_chosen = external.limits(setup.cell_seconds)
        data = external.data_files()
        files = {f"data/{name}": path for name, path in data.items()}
        self._runner = ScriptRunner(executor, limits, source.files(scratch) | files)
        self.assignment = external.assignment(source.tasks(self._runner), limits)
        self._rules = ExternalRules(self.assignment, self._runner.files, source.handout)
        self._conditions = digests.digest(
            source.digest, digests.files_digest(files), digests.runtime_versions()
        )
        self.score_key = digests.digest(
            self._conditions,
            self.assignment.model_dump(mode="json", include={"tasks", *ExternalRules.SETTINGS}),
            limits.model_dump(exclude={"attempts"}),
            self._is_limit_chosen,
            setup.audit,
        )
        self.prepare: Callable[[], None] = synchronized(cache(self._prepare))

    def _prepare(self) -> None:
        self._rules.prepare()
        warn(*self._source.prepare(self._runner))

    def suitability(self, notebook: NotebookNode) -> Suitability:
        if self._source.objection(notebook):
            return Suitability.FOREIGN
        return Suitability.WORKED if self._source.is_worked(notebook) else Suitability.UNTOUCHED

    def rejection(self, notebook: NotebookNode) -> Result | None:
        reason = self._source.objection(notebook)
        return self.assignment.unscored("wrong_assignment", reason) if reason else None

    def run(self, notebook: NotebookNode, student: str, files: Mapping[str, bytes]) -> Evidence:
        self.prepare()
        scripts = self._source.scripts(notebook, files)
        seed = digests.seed_for(student, notebook)
        runner = replace(self._runner, student_files=files, questions=self._rules.questions, seed=seed)
        self._source.conceal(evidence := runner.run(scripts))
        self._rules.probe(runner, scripts, evidence)
        return evidence

    def run_key(self, evidence: Evidence) -> str:
        """The limits count only for a run that could have met one."""
        cells = [cell for cell in evidence.log.cells if cell.kind == "code"]
        hindered = (
            evidence.log.met_limit
            or self._source.score(evidence).unfinished
            or any(cell.status in ("timeout", "died") for cell in cells)
            or any(cell.error and cell.error.name in ("MemoryError", "OSError") for cell in cells)
        )
        limits = self.assignment.limits.model_dump(exclude={"upload_mb", "attempts"})
        return digests.digest(self._conditions, limits if hindered else None)

    def suffices(self, evidence: Evidence) -> bool:
        return self._source.absent_package(evidence) is None and self._rules.suffices(evidence)

    def judge(self, evidence: Evidence) -> Result:
        if package := self._source.absent_package(evidence):
            reason = f"The assignment lists {package}, which is not installed. Install it and grade again."
            return self.assignment.unscored("grader_error", reason)
        tested = self._source.score(evidence)
        tasks = self._tasks(tested, evidence)
        findings, timeline = self._rules.apply(evidence, tasks)
        findings += tested.findings
        if tested.unfinished and not any(finding.id == INTEGRITY for finding in findings):
            findings += record_intact.check(evidence)
        result = Result(
            max_score=self.assignment.max_score,
            tasks=charge(tasks, findings),
            invariants=findings + self._time_limit(tested, evidence),
            timeline=timeline,
            notes=evidence.log.notes,
        )
        return _audited(result, evidence) if self._setup.audit else result

    def rejudge(self, evidence: Evidence, before: Result, score_key: str) -> Result:
        return self.judge(evidence)

    def _tasks(self, tested: ScoredTests, evidence: Evidence) -> list[TaskResult]:
        results, cells = {result.id: result for result in tested.tasks}, evidence.log.cells
        tasks = []
        for task in self.assignment.tasks:
            if task.written:
                result = manual_result(task, self.assignment, self._source, cells)
            else:
                result = _repriced(results[task.id], task.points)
            result.title, result.optional = task.title, task.optional
            result.skipped = bool(task.optional and task.written and not result.answer)
            # An error is shown before scores are published, so a hidden test must not decide whether it is.
            if failed := next((cell for cell in cells if cell.task == task.id and cell.error), None):
                result.error, result.error_cell = failed.error, failed.number
            tasks.append(result)
        return tasks

    def _time_limit(self, tested: ScoredTests, evidence: Evidence) -> list[Finding]:
        stopped = [cell.number for cell in evidence.log.cells if cell.status == "timeout"]
        lost = any(task.score != task.max_score for task in tested.tasks)
        if self._is_limit_chosen or not (lost and (stopped or tested.unfinished)):
            return []
        what = (
            f"Cell {stopped[0]} was stopped"
            if stopped
            else f"The tests of {tested.unfinished[0]} did not finish"
        )
        message = (
            f"{what}, and points were lost. The limit of {self.assignment.limits.cell_seconds:g} seconds is "
            "the grader's default, which the course has not confirmed."
        )
        return [
            Finding(id=TIME_LIMIT, status="review", message=message, cell=stopped[0] if stopped else None)
        ]


def platforms_of(grader: Grader) -> Sequence[Platform]:
    """An LMS's download may hold folders named after the assignment too, so nbgrader's layout comes last."""
    return (*PLATFORMS, *grader.platforms) if isinstance(grader, ExternalGrader) else PLATFORMS


def _repriced(result: TaskResult, points: float) -> TaskResult:
    """The config may give a task other points than its source does."""
    if points == result.max_score:
        return result
    if not result.max_score:
        passed = all(check.passed for check in result.checks)
        return result.model_copy(update={"score": points * passed, "max_score": points})
    scale = points / result.max_score
    for check in result.checks:  # The public checks are among them.
        check.score, check.max_score = check.score * scale, check.max_score * scale
    return result.model_copy(update={"score": round((result.score or 0) * scale, 8), "max_score": points})


def _audited(result: Result, evidence: Evidence) -> Result:
    from autograder.judge.audit.audit import audit

    try:
        audits = [audit(notebook) for notebook in by_notebook(evidence)]
    except Exception:  # Advice must never cost a score.
        _log.exception("The audit of a notebook failed")
        return result.model_copy(update={"notes": [*result.notes, "The method could not be audited."]})
    ruled = {INTEGRITY, *(finding.id for finding in result.invariants)}
    findings = [finding for found in audits for finding in found.invariants if finding.id not in ruled]
    reached = {finding.id for finding in findings if finding.status != "not_run"}
    told = {(f.id, f.cell, f.message): f for f in findings if f.status != "not_run" or f.id not in reached}
    timeline = result.timeline or [cell for found in audits for cell in found.timeline]
    return result.model_copy(update={"audit": list(told.values()), "timeline": timeline})
