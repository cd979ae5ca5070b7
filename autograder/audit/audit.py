"""Turns the evidence of any notebook's run into findings."""

from collections.abc import Callable

from pydantic import BaseModel, computed_field

from autograder.audit import overlap, preprocessing, tuning
from autograder.audit.holdouts import Study, is_baseline
from autograder.audit.selection import Selections
from autograder.audit.sources import data_sets
from autograder.evidence.model import Evidence
from autograder.judge.configurations import settings_tried
from autograder.judge.flow import Flow
from autograder.judge.invariants import record_intact, search_budget
from autograder.judge.invariants.wording import counted
from autograder.judge.results import Finding, Moment
from autograder.judge.timeline import timeline
from autograder.judge.tracing.rows import Rows

KEPT = {
    "split_disjoint": "No model was trained on the rows held out to score it.",
    "no_leakage": "No held-out row took part in a fit that fed a scored model.",
    "test_once": "No choice was made on the rows that give the final score.",
}
MOST_FINDINGS_A_RULE = 5


class Audit(BaseModel):
    format: int = 1
    notebook: str = ""
    status: str = "audited"
    """Or `unreadable`."""
    complete: bool = True
    """Whether every cell ran to its end."""
    configurations: int = 0
    invariants: list[Finding] = []
    timeline: list[Moment] = []
    notes: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failed(self) -> bool:
        return any(finding.status == "fail" for finding in self.invariants)


def audit(evidence: Evidence, notebook: str = "") -> Audit:
    broken = _broken(evidence)
    sets = data_sets(evidence)
    studies = [Study(found.flow) for found in sets]
    findings: list[Finding] = []
    for found, study in zip(sets, studies, strict=True):
        findings += overlap.findings(study, finished=not broken)
        findings += preprocessing.findings(study, Selections(found.flow, found.origin))
        findings += tuning.findings(study)
    flows = [found.flow for found in sets] or [Flow(evidence, None).replay()]
    tries = [
        fit
        for flow in flows
        for fit in search_budget.first_tries(f for f in search_budget.candidates(flow) if f.rows or not sets)
        if not is_baseline(fit)
    ]
    count = sum(settings_tried(fit.model) for fit in tries)
    tried = Finding(
        id="search_budget",
        status="pass" if count else "not_run",
        message=f"{counted(count, 'configuration')} tried.",
    )
    held_out = any(held.predictions for study in studies for held in study.hold_outs)
    return Audit(
        notebook=notebook,
        complete=not broken,
        configurations=count,
        invariants=[
            *(f for rule in KEPT for f in _of_rule(rule, findings, held_out)),
            tried,
            *record_intact.check(evidence),
        ],
        timeline=_merged(
            [timeline(s.flow, _test_rows(s), tries) for s in studies]
            or [timeline(flows[0], lambda rows: 0, tries)]
        ),
        notes=[*broken, *evidence.log.notes],
    )


def _broken(evidence: Evidence) -> list[str]:
    failed = [(cell.number, cell.error) for cell in evidence.log.cells if cell.error]
    if not failed:
        return []
    number, error = failed[0]
    others = f" {counted(len(failed) - 1, 'later cell')} failed too." * (len(failed) > 1)
    cause = f"{error.name}: {error.message[:200].rstrip('.')}. {error.hint}".strip()
    return [f"Cell {number} stopped with {cause}{others} The audit covers only what ran."]


def _of_rule(rule: str, findings: list[Finding], held_out: bool) -> list[Finding]:
    own = sorted((f for f in findings if f.id == rule), key=lambda f: (f.status != "fail", f.cell or 0))
    if own:
        first = {(finding.cell, finding.status): finding for finding in reversed(own)}
        return [finding for finding in own if first[finding.cell, finding.status] is finding][
            :MOST_FINDINGS_A_RULE
        ]
    if held_out:
        return [Finding(id=rule, status="pass", message=KEPT[rule])]
    return [Finding(id=rule, status="not_run", message="No model was scored on held-out rows.")]


def _test_rows(study: Study) -> Callable[[Rows | None], int]:
    tests = [held.rows for held in study.hold_outs if not held.fold and not study.is_validation(held)][:3]
    return lambda rows: max((_test_rows_in(rows, test) for test in tests), default=0) if rows else 0


def _test_rows_in(rows: Rows, test: Rows) -> int:
    return len(test) if rows.same_as(test) else rows.shared_with(test)


def _merged(timelines: list[list[Moment]]) -> list[Moment]:
    """Every data set's timeline has all the same cells, and knows only its own test rows."""
    return [
        Moment(
            **{
                name: max(getattr(m, name) or 0 for m in moments)
                for name in Moment.model_fields
                if name != "task"
            }
        )
        for moments in zip(*timelines, strict=True)
    ]
