"""Applies the rules that an assignment turns on. Each is the module of `invariants` named as its settings."""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType

from autograder.analysis.steps import Step
from autograder.course.config import Assignment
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
    topic: str = ""
    """Faults of one cell with the same topic are one mistake, as in each fold of a loop."""


def load_rules(assignment: Assignment) -> list[ModuleType]:
    names = [name for name, settings in assignment.invariants if settings is not None]
    return [importlib.import_module(f"autograder.judge.invariants.{name}") for name in names]


def apply_rules(run: RecordedRun) -> list[Finding]:
    return [finding for rule in load_rules(run.assignment) for finding in rule.check(run)]


def report(run: RecordedRun, rule: str, faults: Iterable[Fault]) -> list[Finding]:
    """A finding for each task, or with no assignment each cell, that tells of every mistake in it."""
    settings = getattr(run.assignment.invariants, rule)
    places: dict[str | int, dict[tuple[int, str], Fault]] = {}
    for fault in sorted(faults, key=lambda fault: not fault.certain):
        if fault.at.task not in settings.exempt:
            mistakes = places.setdefault(run.task_of(fault.at) or fault.at.cell, {})
            mistakes.setdefault((fault.at.cell, fault.topic or fault.message), fault)
    findings = [
        Finding(
            id=rule,
            status="fail" if first.certain else "review",
            message=" ".join(_with_place(run, fault) for fault in (first, *others)),
            cell=first.at.cell,
            task=run.task_of(first.at),
            cost=settings.cost,
            first_only=True,
            advice=" ".join(dict.fromkeys(fault.advice for fault in (first, *others) if fault.advice)),
        )
        for first, *others in map(dict.values, places.values())
    ]
    return sorted(findings, key=lambda finding: finding.cell or 0)


def _with_place(run: RecordedRun, fault: Fault) -> str:
    """Names the line of a module, if the call was made in one that was handed in."""
    log, at = run.evidence.log, fault.at
    event = log.events[at.order] if 0 <= at.order < len(log.events) else None
    place = event.place if event and event.cell == at.cell else ""
    known = any(place.startswith(f"{cell.path}, ") for cell in log.cells if cell.path)
    return f"{fault.message} The call is in {place}." if known else fault.message
