"""Grades notebooks of one of a course's assignments, against its solution's own run."""

import threading
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import platformdirs
from nbformat import NotebookNode

from autograder import __version__
from autograder.course.checks import questions_for
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.errors import CourseError
from autograder.evidence import store
from autograder.evidence.model import Evidence
from autograder.evidence.questions import answered
from autograder.execute import Job
from autograder.grading import keys
from autograder.grading.check_keys import task_keys
from autograder.grading.recognition import Recogniser
from autograder.grading.rescoring import Basis, Rejudge
from autograder.grading.scheme import Runner
from autograder.intake.choice import Fit
from autograder.judge.results import Result
from autograder.release.solution import solution_notebook, student_notebook
from autograder.reuse import entries
from autograder.reuse.shelf import Shelf
from autograder.reuse.store import Draft, Store


class Grader:
    """The solution runs when it is first needed, and `CourseError` is raised then if it is unsound."""

    def __init__(self, course: Course, assignment: Assignment, executor: Runner, reuse: bool = True) -> None:
        self.course, self.assignment, self.executor = course, assignment, executor
        self.checks = course.checks(assignment)
        self.questions = questions_for(assignment, self.checks)
        self._files = course.files(assignment)
        self._public_checks = course.public_checks(assignment)
        self._solution_notebook = solution_notebook(course, assignment)
        self._handout = [cell.source for cell in student_notebook(course, assignment).cells]
        self._recogniser = Recogniser(course, assignment)
        self._preparing = threading.Lock()
        self._judge: Rejudge | None = None

        outline = [(t.id, t.requires, bool(t.written and t.written.saved_output)) for t in assignment.tasks]
        self._conditions = keys.digest(
            outline, keys.files_digest(self._files), self._public_checks, keys.runtime_versions()
        )
        self._basis = self._result_basis()
        self.score_key = self._basis.model_dump_json()
        self._shelf = self._open_shelf() if reuse else None

    def grade(self, notebook: NotebookNode, student: str) -> tuple[Result, Evidence]:
        self.prepare()
        evidence = self.run(notebook, student)
        return self.judge(evidence), evidence

    def prepare(self) -> Rejudge:
        with self._preparing:
            if self._judge is None:
                data = self.course.data_files(self.assignment)
                judge = Rejudge(self.assignment, data, self.checks, self.solution, handout=self._handout)
                if faults := _faults(self.solution, judge(self.solution)):
                    raise CourseError(
                        f"Nothing was graded, as the solution of {self.assignment.id} is at fault."
                        + "".join(f"\n  {fault}" for fault in faults)
                    )
                self._judge = judge
            return self._judge

    @cached_property
    def solution(self) -> Evidence:
        """The solution's run. It is kept in the user's cache, which the sandbox cannot read."""
        key = keys.digest(
            self._conditions,
            self._solution_notebook,
            self.assignment.limits.model_dump(),
            keys.source_digest("recorder", "execute", "evidence"),
        )
        cached = _cache() / f"{key}.zip"
        with suppress(store.EvidenceError):
            if self.suffices(evidence := store.load(cached)):
                return evidence
        evidence = self._shelf.fill() if self._shelf else self._run(self._solution_notebook, "solution", None)
        if not any(cell.error for cell in evidence.log.cells):
            # A home folder that cannot be written costs only time.
            with suppress(OSError):
                cached.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                store.save(evidence, cached)
        return evidence

    def fit(self, notebook: NotebookNode) -> Fit:
        return self._recogniser.fit(notebook)

    def rejection(self, notebook: NotebookNode) -> Result | None:
        return self._recogniser.rejection(notebook)

    def run(self, notebook: NotebookNode, student: str) -> Evidence:
        return self._run(notebook, student, self._shelf.store() if self._shelf else None)

    def _run(self, notebook: NotebookNode, student: str, fits: Store | Draft | None) -> Evidence:
        job = Job(
            notebook=notebook,
            assignment=self.assignment,
            questions=self.questions,
            files=self._files,
            public_checks=self._public_checks,
            seed=keys.seed_for(student, notebook),
            store=fits,
        )
        return self.executor.run(job)

    def run_key(self, evidence: Evidence) -> str:
        """The limits count only for a run that could have met one."""
        stopped = any(cell.error for cell in evidence.log.cells)
        limits = self.assignment.limits.model_dump(exclude={"upload_mb", "attempts"})
        return keys.digest(self._conditions, limits if stopped else None)

    def suffices(self, evidence: Evidence) -> bool:
        return answered(self.questions, evidence.log.questions)

    def judge(self, evidence: Evidence) -> Result:
        return self.prepare()(evidence)

    def rejudge(self, evidence: Evidence, before: Result, score_key: str) -> Result:
        if before.status != "graded" or self._basis.method not in score_key:
            return self.judge(evidence)
        same = Basis.model_validate_json(score_key).checks.items() & self._basis.checks.items()
        return self.prepare().again(evidence, before, unchanged=dict(same))

    def _open_shelf(self) -> Shelf:
        name = keys.digest(self.assignment.id, keys.files_digest(self._files), __version__, entries.FORMAT)
        # A stored search holds what it told the recorder, so another recorder needs them made again.
        label = keys.digest(
            self._conditions, self._solution_notebook, keys.source_digest("recorder", "reuse")
        )
        return Shelf(_cache() / name, label, partial(self._run, self._solution_notebook, "solution"))

    def _result_basis(self) -> Basis:
        config = self.assignment.model_dump(mode="json", exclude={"deadline": True, "limits": {"attempts"}})
        prices: Any = {"__all__": {"points": True, "title": True, "written": {"rubric"}}}
        method = keys.digest(
            self._conditions,
            self.assignment.model_dump(
                mode="json", exclude={"deadline": True, "limits": True, "tasks": prices}
            ),
            [task.points > 0 for task in self.assignment.tasks],
            self._solution_notebook,
            self._handout,
            keys.source_digest("judge", "evidence", "checks.py"),
        )
        source = (self.course.solution_dir(self.assignment) / "checks.py").read_bytes()
        # A check can read any of the solution's values that some check asks for.
        asked = {task: questions.names for task, questions in self.questions.items()}
        checks = {
            task: keys.digest(key, asked) for task, key in sorted(task_keys(source, self.checks).items())
        }
        return Basis(whole=keys.digest(config, source.hex()), method=method, checks=checks)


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
