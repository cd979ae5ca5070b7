"""Has the judge apply an assignment's rules to the cells so far, or else an audit's."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.analysis.tries import candidates
from autograder.authoring.manifest import Manifest
from autograder.course.checks import questions_for
from autograder.judge.audit.audit import audit, inferred_runs
from autograder.judge.holdouts.scorings import is_baseline
from autograder.judge.judge import Judge
from autograder.judge.pending_leaks import pending_leaks
from autograder.judge.probe.expected import Expected
from autograder.judge.recorded_run import RecordedRun
from autograder.judge.timeline import timeline
from autograder.model.configurations import settings_tried
from autograder.model.evidence import Evidence
from autograder.model.questions import Questions
from autograder.model.results import CellActivity, Finding
from autograder.workflows.probe.assignment import unexplained


@dataclass(frozen=True)
class Budget:
    task: str | None
    """The task, if it has a budget of its own."""
    spent: int
    limit: int
    cells: frozenset[int]
    """Those that tried a new configuration."""


@dataclass
class Judgement:
    findings: list[Finding] = field(default_factory=list)
    pending: list[Finding] = field(default_factory=list)
    """Leaks that lack only their score."""
    timeline: list[CellActivity] = field(default_factory=list)
    budgets: list[Budget] = field(default_factory=list)
    fitted: set[Hashable] = field(default_factory=set)
    """The configurations of its models."""
    tested: set[Hashable] = field(default_factory=set)
    """Those that predicted test rows."""
    needs_probe: bool = False
    """Whether the record leaves the test predictions unexplained."""

    def add(self, run: RecordedRun) -> None:
        self.pending += pending_leaks(run)
        self.fitted |= {fit.configuration for fit in candidates(run.flow) if not is_baseline(fit)}
        if run.inferred:
            on_test = [prediction for test in run.inferred.tests for prediction in test.predictions]
        else:
            on_test = [p for p in run.scorings.all if p.held_out and run.test_rows_in(p.rows)]
        self.tested |= {p.fit.configuration for p in on_test if p.fit} & self.fitted


class AuditRules:
    assignment = None

    @property
    def questions(self) -> Questions:
        return {}

    def judge(self, evidence: Evidence, finished: bool) -> Judgement:
        runs = inferred_runs(evidence, finished)
        found = audit(evidence, runs=runs)
        judgement = Judgement(found.invariants, timeline=found.timeline)
        for run in runs:
            judgement.add(run)
        return judgement


class AssignmentRules:
    def __init__(self, manifest: Manifest, folder: Path) -> None:
        self.assignment, self.folder = manifest.assignment, folder
        self.questions = questions_for(self.assignment)
        self._handout = manifest.handout_cells
        # The notebook's own set-up cell downloads what is missing. The coach never does.
        self._data = {name: folder / "data" / name for name in self.assignment.data}

    @property
    def missing_data(self) -> list[str]:
        return [f"data/{name}" for name, path in self._data.items() if not path.is_file()]

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.assignment, self._data, handout=self._handout)

    def judge(self, evidence: Evidence, finished: bool) -> Judgement:
        if self.missing_data:
            return Judgement()
        needs_probe = self._needs_probe(evidence)
        if not needs_probe:
            evidence.log.probe = None
        run = self._judge.recorded(evidence)
        judgement = Judgement(self._judge.findings(run), timeline=timeline(run), needs_probe=needs_probe)
        judgement.add(run)
        if rule := self.assignment.invariants.search_budget:
            for task, fits in run.tries.items():
                spent, limit = sum(settings_tried(f.model) for f in fits), rule.own_limits.get(task or "")
                cells = frozenset(fit.cell for fit in fits)
                judgement.budgets.append(Budget(task, spent, rule.limit if limit is None else limit, cells))
        return judgement

    def _needs_probe(self, evidence: Evidence) -> bool:
        """Not before the task that opens the test rows, where there is one."""
        testing = self._judge.scope.testing
        done = {cell.task for cell in evidence.log.cells if cell.kind == "code" and cell.status == "ok"}
        return testing <= done and unexplained(self._judge, Expected, evidence) is not None
