"""The report on the method of a notebook that belongs to no assignment."""

from collections.abc import Sequence

from autograder.model.evidence import Evidence
from autograder.model.results import CellActivity, Finding
from autograder.report.environment import render_document


def render_audit(
    name: str,
    findings: Sequence[Finding],
    timeline: Sequence[CellActivity],
    evidence: Evidence | None,
    notes: Sequence[str] = (),
) -> str:
    return render_document(
        "audit.html",
        name=name,
        findings=findings,
        timeline=timeline,
        cells=evidence.log.cells if evidence else [],
        notes=notes,
    )
