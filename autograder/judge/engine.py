"""Applies the rules that an assignment turns on. Each is the module of `invariants` named as its settings."""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.analysis.steps import Step
from autograder.judge.recorded_run import RecordedRun
from autograder.model.results import Finding


@dataclass
class Fault:
    """One thing that a rule found."""

    at: Step
    message: str
    advice: str = ""
    certain: bool = True
    """False where a person must decide."""


def apply_rules(run: RecordedRun) -> list[Finding]:
    names = [name for name, settings in run.assignment.invariants if settings is not None]
    rules = [importlib.import_module(f"autograder.judge.invariants.{name}") for name in names]
    return [finding for rule in rules for finding in rule.check(run)]


def report(run: RecordedRun, rule: str, faults: Iterable[Fault]) -> list[Finding]:
    """The worst fault of the run, or of each cell where there is no assignment."""
    settings = getattr(run.assignment.invariants, rule)
    worst: dict[int | None, Fault] = {}
    for fault in sorted(faults, key=lambda fault: not fault.certain):
        if fault.at.task not in settings.exempt:
            worst.setdefault(fault.at.cell if run.inferred else None, fault)
    return [
        Finding(
            id=rule,
            status="fail" if fault.certain else "review",
            message=fault.message,
            cell=fault.at.cell,
            task=run.task_of(fault.at),
            cost=settings.cost,
            advice=fault.advice,
        )
        for fault in worst.values()
    ]
