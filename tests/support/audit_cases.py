"""The notebooks in tests/audit/cases, and how an audit is held against their model-labelled verdicts.

A case is MyST Markdown. Its `expected` gives a verdict, or a list of fair ones, for each rule that should not pass.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jupytext

from autograder.course.config import Limits
from autograder.execute import Executor, Job, libraries_used

FOLDER = Path(__file__).parents[1] / "audit" / "cases"
RULES = ("split_disjoint", "no_leakage", "test_once", "record_intact")


@dataclass
class Case:
    path: Path

    @cached_property
    def notebook(self):
        return jupytext.read(self.path, fmt="md:myst")

    @property
    def faults(self):
        return [rule for rule in RULES if self.fair_verdicts(rule) == ["fail"]]

    def fair_verdicts(self, rule):
        expected = self.notebook.metadata["expected"].get(rule, "pass")
        return [expected] if isinstance(expected, str) else expected

    def mistakes(self, audit):
        """The audit's verdict on each rule that it got wrong."""
        verdicts = {rule: worst_verdict(audit, rule) for rule in RULES}
        return {rule: got for rule, got in verdicts.items() if got not in self.fair_verdicts(rule)}

    def run(self, executor):
        return executor.run(Job(notebook=self.notebook, limits=Limits(cell_seconds=300)))


def worst_verdict(audit, rule):
    statuses = {finding.status for finding in audit.invariants if finding.id == rule}
    return next((status for status in ("fail", "review") if status in statuses), "pass")


def cases(pattern="*/*"):
    return [Case(path) for path in sorted(FOLDER.glob(f"{pattern}.md"))]


def executor_for(chosen):
    return Executor(sandbox="none", preload=libraries_used(case.notebook for case in chosen))
