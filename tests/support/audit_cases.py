"""The notebooks in tests/judge/audit/cases, and how an audit is held against their model-labelled verdicts.

A case is MyST Markdown. For each rule that need not pass, `expected` gives a verdict or a list of fair ones.
"""

import ast
import io
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import torch

from autograder.model.cells import CellError, Output
from tests.support.recording import record

FOLDER = Path(__file__).parents[1] / "judge" / "audit" / "cases"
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

    def record(self):
        """Run it in this process and the working directory, which is far quicker than a kernel."""
        sources = [cell.source for cell in self.notebook.cells if cell.cell_type == "code"]
        namespace, outcomes = {"__name__": "__main__"}, []
        np.random.seed(0)
        torch.manual_seed(0)
        evidence = record(
            *(f"run({source!r})" for source in sources),
            namespace={"run": lambda source: outcomes.append(_run_cell(source, namespace))},
        )
        plt.close("all")
        for cell, (text, error) in zip(evidence.log.cells, outcomes, strict=True):
            cell.outputs, cell.error = [Output(kind="text", data=text)], error
        return evidence


def _run_cell(source, namespace):
    """What it printed, with its last value as a notebook shows it, and its error."""
    *statements, last = ast.parse(source).body
    printed, failure = io.StringIO(), None
    with redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        try:
            exec(compile(ast.Module(statements, []), "cell", "exec"), namespace)
            mode = "single" if isinstance(last, ast.Expr) else "exec"
            exec(compile(ast.unparse(last), "cell", mode), namespace)
        except Exception as error:
            failure = CellError(name=type(error).__name__, message=str(error))
    return printed.getvalue(), failure


def worst_verdict(audit, rule):
    statuses = {finding.status for finding in audit.invariants if finding.id == rule}
    return next((status for status in ("fail", "review") if status in statuses), "pass")


def cases(pattern="*/*"):
    return [Case(path) for path in sorted(FOLDER.glob(f"{pattern}.md"))]
