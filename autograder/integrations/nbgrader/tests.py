"""A test cell: what is run in its place, what came of it, and what the student may read of that."""

import ast
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ValidationError

from autograder.integrations.external.script import cells_of_tests
from autograder.integrations.nbgrader.folder import NbgraderCell
from autograder.model.cells import Cell
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.model.python_source import statements_in
from autograder.model.results import CheckResult, TaskResult

_KERNEL = "autograder.kernel.nbgrader_tests"
_REPORT = "nbgrader:report"
_STDERR = "wrote a warning or other text to stderr, which nbgrader counts as a failure."


class CellReport(BaseModel):
    part: Literal["visible", "whole"]
    error: str = ""
    module: str = ""
    """The one that could not be imported."""
    stderr: bool = False
    result: str | None = None
    """The text of the value that the cell ended with."""


@dataclass(frozen=True)
class TestCell:
    __test__ = False  # pytest would collect it by its name

    task: str
    points: float
    visible: str
    """The statements before the first that holds a hidden line. What follows may depend on that one."""
    hidden: str

    @classmethod
    def of(cls, cell: NbgraderCell) -> "TestCell":
        assert cell.task
        lines = [line for line in cell.lines if not line.opens]
        texts = [line.text for line in lines]
        cut = next((at for at, line in enumerate(lines) if line.region and line.text.strip()), None)
        if cut is None:
            return cls(cell.task, cell.points, "\n".join(texts), "")
        statements = statements_in("\n".join(texts)) or []
        starts = [
            min(node.lineno for node in (one, *getattr(one, "decorator_list", ()))) - 1
            for one in statements
            if (one.end_lineno or 0) > cut
        ]
        if statements and not starts:  # Only comments are hidden.
            return cls(cell.task, cell.points, cell.text(""), "")
        cut = min(cut, *starts) if starts else 0
        return cls(cell.task, cell.points, "\n".join(texts[:cut]), "\n".join(texts[cut:]))

    @property
    def call(self) -> str:
        arguments = self.visible, self.hidden.encode().hex()
        return f"__import__('sys').modules[{_KERNEL!r}].NbgraderTests.current.test{arguments!r}"


@dataclass(frozen=True)
class CellResult:
    test: TestCell
    cell: Cell
    reports: list[CellReport]

    @property
    def is_finished(self) -> bool:
        return self.cell.status != "not_run"

    @property
    def passed_visible(self) -> bool:
        return bool(self.reports) and not (self.reports[0].error or self.reports[0].stderr)

    @property
    def fault(self) -> str:
        """An error's class, `stderr`, or what became of the cell. Empty if it earns points."""
        if self.cell.status not in ("ok", "error"):
            return self.cell.status
        found = [report.error or "stderr" * report.stderr for report in self.reports]
        is_whole = self.cell.status == "ok" and any(report.part == "whole" for report in self.reports)
        return next(filter(None, found), "" if is_whole else "error")

    @property
    def score(self) -> float:
        """A cell that ends on a number gives partial credit. Any other value is full credit to nbgrader."""
        if self.fault:
            return 0
        with suppress(ValueError):
            if (credit := float(self.reports[-1].result or "")) >= 0:
                return min(credit, self.test.points)
        return self.test.points

    def result(self) -> TaskResult:
        test, score = self.test, self.score
        result = TaskResult(id=test.task, score=score, max_score=test.points)
        partly = not self.fault and score < test.points
        result.checks = [
            CheckResult(
                title="Visible and hidden tests" if test.hidden else "Tests",
                passed=not self.fault and not partly,
                partial_credit=score / test.points if partly else 0,
                score=score,
                max_score=test.points,
                message="The tests gave partial credit." if partly and score else self._message(),
            )
        ]
        if not test.hidden:
            result.public_checks = list(result.checks)
        elif _does_something(test.visible):
            message = "" if self.passed_visible else self._message()
            result.public_checks = [
                CheckResult(title="Visible tests", passed=self.passed_visible, message=message)
            ]
        return result

    def _message(self) -> str:
        which = "A hidden test" if self.test.hidden and self.passed_visible else "A test"
        return {
            "": "",
            "not_run": "The tests did not run.",
            "timeout": f"{which} took too long.",
            "died": f"{which} stopped Python.",
            "stderr": f"{which} {_STDERR}",
            "error": f"{which} failed.",
            "AssertionError": f"{which} failed.",
        }.get(self.fault, f"{which} stopped with {self.fault}.")


def prelude(ignored_stderr: str) -> str:
    return f"from {_KERNEL} import NbgraderTests\nNbgraderTests{(_REPORT, ignored_stderr)!r}"


def outcomes(tests: Collection[TestCell], evidence: Evidence) -> dict[str, CellResult]:
    """By task. Only what was reported from a test's own cell counts."""
    reports: dict[int, list[CellReport]] = {}
    for event in evidence.log.events:
        if isinstance(event, Snapshot) and _REPORT in event.values:
            with suppress(ValidationError):
                reports.setdefault(event.cell, []).append(CellReport.model_validate(event.values[_REPORT]))
    cells = cells_of_tests(evidence)
    return {
        test.task: CellResult(test, cell, reports.get(cell.number or 0, []))
        for test in tests
        if (cell := cells.get(test.task))
    }


def conceal(tests: Collection[TestCell], hidden_lines: Collection[str], evidence: Evidence) -> None:
    """What a cell with hidden tests printed or drew may be theirs, even if the student's function did it."""
    for outcome in outcomes(tests, evidence).values():
        if outcome.test.hidden:
            outcome.cell.outputs = []
            if outcome.reports and not outcome.reports[0].error:
                outcome.cell.error = None
    for error in (cell.error for cell in evidence.log.cells if cell.error):
        # A function that a hidden test left behind can stand in a later traceback.
        lines = error.traceback.split("\n")
        error.traceback = "\n".join(
            line for line in lines if line.strip() not in hidden_lines and _KERNEL not in line
        )


def _does_something(source: str) -> bool:
    statements = ast.parse(source).body
    return any(not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)) for s in statements)
