"""Lays out the timeline: one row for each cell that worked on the data or that a finding names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.config import Assignment
from autograder.model.counting import counted
from autograder.model.results import CellActivity, Finding


@dataclass(frozen=True)
class TimelineRow:
    moment: CellActivity
    bar: float
    """Its model fits, in percent of the most. The scale is logarithmic, so one fit shows beside a search."""
    findings: list[Finding]
    opens_test: bool
    """Whether it is the first row in which the test rows may be used."""

    @property
    def other_work(self) -> list[str]:
        """What the cell did beside fitting models."""
        counts = {
            "split": self.moment.splits,
            "new configuration": self.moment.new_configurations,
            "preprocessing fit": self.moment.transformer_fits,
            "prediction": self.moment.predictions,
            "figure": self.moment.figures,
        }
        return [counted(count, name) for name, count in counts.items() if count]

    def breaks(self, invariant: str) -> bool:
        return any(finding.id == invariant and finding.status == "fail" for finding in self.findings)


def timeline_rows(
    moments: Sequence[CellActivity], findings: Sequence[Finding], assignment: Assignment | None = None
) -> list[TimelineRow]:
    flagged = [finding for finding in findings if finding.contestable]
    shown = [
        moment for moment in moments if moment.model_dump(exclude={"cell", "task"}, exclude_defaults=True)
    ]
    for finding in flagged:
        if finding.cell is not None and all(moment.cell != finding.cell for moment in shown):
            shown.append(CellActivity(cell=finding.cell, task=finding.task))
    shown.sort(key=lambda moment: moment.cell)

    opening = next((moment for moment in shown if moment.task in _open_tasks(assignment)), None)
    longest = math.log1p(max((moment.model_fits for moment in shown), default=0)) or 1
    return [
        TimelineRow(
            moment,
            bar=round(100 * math.log1p(moment.model_fits) / longest, 1),
            findings=[finding for finding in flagged if finding.cell == moment.cell],
            opens_test=moment is opening,
        )
        for moment in shown
    ]


def _open_tasks(assignment: Assignment | None) -> list[str]:
    if assignment is None or assignment.invariants.test_once is None:
        return []
    return assignment.task_ids[assignment.task_ids.index(assignment.invariants.test_once.opens) :]
