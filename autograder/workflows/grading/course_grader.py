"""Grades notebooks of one of a course's assignments, against its solution's own run."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import platformdirs
from nbformat import NotebookNode
from pydantic import BaseModel
from wrapt import synchronized

from autograder import __version__
from autograder.analysis.packing import is_large
from autograder.authoring.marked_files import student_files
from autograder.authoring.solution import handout_sources, solution_notebook
from autograder.course.checks import questions_for
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.course.sealed import sealed_digest
from autograder.course.term import TERM_KEYS
from autograder.execute import Job, Runner
from autograder.execute.fit_cache.cache import FitCacheBuilder
from autograder.execute.fit_cache.solution_fits import SolutionFits
from autograder.intake.choice import Suitability
from autograder.intake.other_files import FileRules
from autograder.judge.engine import load_rules
from autograder.judge.invariants.record_intact import limits_met
from autograder.judge.judge import Judge
from autograder.kernel import fit_cache_entries
from autograder.model import digests, evidence_file
from autograder.model.errors import CourseError
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import answered
from autograder.model.results import Result
from autograder.workflows.grading.check_keys import task_keys
from autograder.workflows.grading.recognition import Recogniser
from autograder.workflows.probe.assignment import Prober
from autograder.workflows.student_files import run_with_files


class Basis(BaseModel):
    """Digests of what a result rests on. As JSON, it is the score key."""

    whole: str
    method: str
    """All but the points, the titles, the rubrics and the checks."""
    checks: dict[str, str]
    """By task. One that is left out is checked every time."""


class CourseGrader:
    """The solution runs when it is first needed, and `CourseError` is raised then if it is unsound."""

    def __init__(self, course: Course, assignment: Assignment, executor: Runner, reuse: bool = True) -> None:
        self.course, self.assignment, self.executor = course, assignment, executor
        self.checks = course.checks(assignment)
        self.questions = questions_for(assignment, self.checks)
        self._files = course.files(assignment)
        self._released_files = student_files(course, assignment)
        self._public_checks = course.public_checks(assignment)
        self._solution_notebook = solution_notebook(course, assignment)
        self._handout = handout_sources(course, assignment)
        self._recogniser = Recogniser(course, assignment)
        self.prepare: Callable[[], Prober] = synchronized(cache(self._prepare))

        outline = [(t.id, t.requires, bool(t.written and t.written.saved_output)) for t in assignment.tasks]
        self._conditions = digests.digest(
            outline, digests.files_digest(self._files), self._public_checks, digests.runtime_versions()
        )
        self._basis = self._result_basis()
        self.score_key = self._basis.model_dump_json()
        self._fits = self._open_fits() if reuse else None

    @property
    def file_rules(self) -> FileRules:
        return self._recogniser.file_rules

    def grade(
        self, notebook: NotebookNode, student: str, files: Mapping[str, bytes] = {}
    ) -> tuple[Result, Evidence]:
        self.prepare()
        evidence = self.run(notebook, student, files)
        return self.judge(evidence), evidence

    def _prepare(self) -> Prober:
        load_rules(self.assignment)  # Now, while the sandbox is still loading its own libraries.
        if limit := next(iter(limits_met(self.solution)), None):
            raise CourseError(
                f"Nothing was graded, as the grader could not record the solution of "
                f"{self.assignment.id}. In cell {limit.cell}: {limit.reason}"
            )
        data = self.course.data_files(self.assignment)
        judge = Judge(self.assignment, data, self.checks, self.solution, handout=self._handout)
        job = self._job(self._solution_notebook, "solution", self._files)
        prober = Prober(judge, self._run_with_fits, (job, self.solution))
        if is_new := not prober.suffices(self.solution):
            prober.probe(job, self.solution)
        if is_large(self.solution) and not self.solution.data_digest:
            judge.pack(self.solution)
            is_new = True
        if is_new:
            self._keep_solution(self.solution)
        if faults := _faults(self.solution, judge(self.solution)):
            raise CourseError(
                f"Nothing was graded, as the solution of {self.assignment.id} is at fault."
                + "".join(f"\n  {fault}" for fault in faults)
            )
        return prober

    @cached_property
    def solution(self) -> Evidence:
        """The solution's run. It is kept in the user's cache, which the sandbox cannot read."""
        with suppress(evidence_file.EvidenceError):
            if answered(self.questions, (evidence := evidence_file.load(self._solution_path)).log.questions):
                return evidence
        evidence = self._fits.fill() if self._fits else self._run_solution(None)
        if not is_large(evidence):  # else once it is packed
            self._keep_solution(evidence)
        return evidence

    @cached_property
    def _solution_path(self) -> Path:
        key = digests.digest(
            self._conditions,
            self._solution_notebook,
            self.assignment.model_dump(mode="json", include={"limits", "dataset"}),
            digests.source_digest(
                "kernel", "execute", "model", "analysis/probe", "judge/probe", "workflows/probe"
            ),
        )
        return _cache() / f"{key}.zip"

    def _keep_solution(self, evidence: Evidence) -> None:
        if not any(cell.error for cell in evidence.log.cells):
            # A home folder that cannot be written costs only time.
            with suppress(OSError):
                self._solution_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                evidence_file.save(evidence, self._solution_path)

    def suitability(self, notebook: NotebookNode) -> Suitability:
        return self._recogniser.suitability(notebook)

    def rejection(self, notebook: NotebookNode) -> Result | None:
        return self._recogniser.rejection(notebook)

    def run(self, notebook: NotebookNode, student: str, files: Mapping[str, bytes] = {}) -> Evidence:
        if self._fits:
            self.prepare()
        job = self._job(notebook, student, self._released_files)
        job, evidence = run_with_files(self._run_with_fits, job, self.file_rules, files)
        self.prepare().probe(job, evidence)
        self.prepare().judge.pack(evidence)
        return evidence

    def _run_with_fits(self, job: Job) -> Evidence:
        return self.executor.run(replace(job, fit_cache=self._fits.fit_cache() if self._fits else None))

    def _run_solution(self, fits: FitCacheBuilder | None) -> Evidence:
        return self.executor.run(
            replace(self._job(self._solution_notebook, "solution", self._files), fit_cache=fits)
        )

    def _job(self, notebook: NotebookNode, student: str, files: Mapping[str, Path]) -> Job:
        return Job(
            notebook=notebook,
            assignment=self.assignment,
            questions=self.questions,
            files=files,
            public_checks=self._public_checks,
            seed=digests.seed_for(student, notebook),
        )

    def run_key(self, evidence: Evidence) -> str:
        """The limits count only for a run that could have met one."""
        log = evidence.log
        stopped = (
            log.met_limit
            or limits_met(evidence)
            or any(cell.error or (cell.kind == "code" and cell.status == "not_run") for cell in log.cells)
            or any(isinstance(event, Snapshot) and event.errors for event in log.events)
        )
        limits = self.assignment.limits.model_dump(exclude={"upload_mb", "attempts"}, exclude_none=True)
        return digests.digest(self._conditions, limits if stopped else None)

    def suffices(self, evidence: Evidence) -> bool:
        return answered(self.questions, evidence.log.questions) and self.prepare().suffices(evidence)

    def judge(self, evidence: Evidence) -> Result:
        return self.prepare().judge(evidence)

    def rejudge(self, evidence: Evidence, before: Result, score_key: str) -> Result:
        if before.status != "graded" or self._basis.method not in score_key:
            return self.judge(evidence)
        same = Basis.model_validate_json(score_key).checks.items() & self._basis.checks.items()
        return self.prepare().judge.rescore(evidence, before, unchanged=dict(same))

    def _open_fits(self) -> SolutionFits:
        name = digests.digest(
            self.assignment.id, digests.files_digest(self._files), __version__, fit_cache_entries.FORMAT
        )
        # A stored search holds what it told the recorder, so another recorder needs them made again.
        label = digests.digest(
            self._conditions, self._solution_notebook, digests.source_digest("kernel", "execute/fit_cache")
        )
        return SolutionFits(_cache() / name, label, self._run_solution)

    def _result_basis(self) -> Basis:
        unscored: Any = dict.fromkeys({"deadline", *TERM_KEYS}, True)
        config = self.assignment.model_dump(mode="json", exclude=unscored | {"limits": {"attempts"}})
        prices: Any = {"__all__": {"points": True, "title": True, "written": {"rubric"}}}
        method = digests.digest(
            self._conditions,
            self.assignment.model_dump(mode="json", exclude=unscored | {"limits": True, "tasks": prices}),
            [task.points > 0 for task in self.assignment.tasks],
            self._solution_notebook,
            self._handout,
            digests.source_digest("judge", "analysis", "model", "checks"),
        )
        source = (self.course.solution_dir(self.assignment) / "checks.py").read_bytes()
        sealed = sealed_digest(self.course.solution_dir(self.assignment), self.assignment)
        # A check can read any of the solution's values that some check asks for.
        asked = {task: questions.names for task, questions in self.questions.items()}
        checks = {
            task: digests.digest(key, asked, sealed)
            for task, key in sorted(task_keys(source, self.checks).items())
        }
        return Basis(whole=digests.digest(config, source.hex(), sealed), method=method, checks=checks)


def _cache() -> Path:
    return platformdirs.user_cache_path("autograder") / "solutions"


def _faults(evidence: Evidence, result: Result) -> list[str]:
    faults = [
        f"Cell {cell.number} stopped with {cell.error.name}: {cell.error.message}"
        for cell in evidence.log.cells
        if cell.error
    ][:1]
    faults += [
        f'Task {task.id} fails "{check.title}": {check.message}'
        for task in result.tasks
        for check in task.checks
        if not check.passed and not task.skipped
    ]
    faults += [
        f"{finding.id} fails: {finding.message}" for finding in result.invariants if finding.status == "fail"
    ]
    return faults + [result.reason] * (result.status != "graded")
