"""The evidence is whole, and nothing interfered with the recorder."""

from autograder.kernel.recorder.wire import RAISE_A_LIMIT
from autograder.model.events import Gap
from autograder.model.evidence import Evidence
from autograder.model.results import INTEGRITY, Finding

COST = 1.0
"""Of the task in which it happened, and only if a person upholds the finding."""


def limits_met(evidence: Evidence) -> list[Gap]:
    """The gaps that a higher limit would close."""
    return [e for e in evidence.events(Gap) if RAISE_A_LIMIT in e.reason]


def check(evidence: Evidence, follows_rows: bool = True, first_task: str | None = None) -> list[Finding]:
    """A gap that no rule depends on needs nobody's time. `first_task` answers for the cells above it."""
    gaps = [e for e in evidence.events(Gap) if (e.tampering or follows_rows)]
    by_task: dict[str | None, list[Gap]] = {}
    for gap in sorted(gaps, key=lambda gap: not gap.tampering):
        by_task.setdefault(gap.task or first_task, []).append(gap)
    return [
        Finding(
            id=INTEGRITY,
            status="review",
            message=" ".join(f"In cell {gap.cell}: {gap.reason}" for gap in found),
            cell=found[0].cell,
            task=task,
            cost=COST,
            first_only=True,
        )
        for task, found in by_task.items()
    ]
