"""The evidence is whole, and nothing interfered with the recorder."""

from autograder.model.events import Gap
from autograder.model.evidence import Evidence
from autograder.model.results import INTEGRITY, Finding

COST = 1.0
"""Of the task in which it happened, and only if a person upholds the finding."""


def check(evidence: Evidence, follows_rows: bool = True) -> list[Finding]:
    """A gap that no rule depends on needs nobody's time."""
    gaps = [
        event for event in evidence.log.events if isinstance(event, Gap) and (event.tampering or follows_rows)
    ]
    return [
        Finding(
            id=INTEGRITY,
            status="review",
            message=f"In cell {gap.cell}: {gap.reason}",
            cell=gap.cell,
            task=gap.task,
            cost=COST,
        )
        for gap in sorted(gaps, key=lambda gap: not gap.tampering)[:1]
    ]
