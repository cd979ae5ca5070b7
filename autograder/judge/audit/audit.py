"""Turns the evidence of any notebook's run into findings."""

from collections.abc import Callable, Iterator

from pydantic import BaseModel, computed_field

from autograder.analysis.configurations import settings_tried
from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit
from autograder.analysis.tracing.rows import Rows
from autograder.judge.audit import overlap, preprocessing, searches, training_scores, tuning
from autograder.judge.audit.holdouts import Study
from autograder.judge.audit.scorings import is_baseline
from autograder.judge.audit.sources import data_sets
from autograder.judge.invariants import record_intact, search_budget
from autograder.judge.timeline import timeline
from autograder.model.counting import counted
from autograder.model.evidence import Evidence
from autograder.model.results import CellActivity, Finding

KEPT = {
    "split_disjoint": "No split put a row on both of its sides.",
    "no_leakage": "No preprocessing or search saw the rows that a model was then scored on.",
    "test_once": "No model or setting was chosen on the rows that give the final score.",
}
NO_MODEL = (
    "No supervised model was seen to be fitted. The audit sees scikit-learn, XGBoost and torch models, "
    "and none that is written by hand or comes from another library."
)
MOST_FINDINGS_A_RULE = 5


class Audit(BaseModel):
    format: int = 1
    notebook: str = ""
    status: str = "audited"
    """Or `unreadable`, or `grader_error`."""
    complete: bool = True
    """Whether every cell ran to its end."""
    configurations: int = 0
    invariants: list[Finding] = []
    timeline: list[CellActivity] = []
    notes: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failed(self) -> bool:
        return any(finding.status == "fail" for finding in self.invariants)


def audit(evidence: Evidence, notebook: str = "") -> Audit:
    broken = _broken(evidence)
    studies = [Study(data) for data in data_sets(evidence)]
    tested = any(study.scored for study in studies)
    findings = [finding for study in studies for finding in _findings(study, not broken, tested)]
    flows = [study.flow for study in studies] or [Flow(evidence, None).replay()]
    tries = _first_tries([study.flow for study in studies if study.data.loaded], flows[-1])
    count = sum(settings_tried(fit.model) for fit in tries)
    tried = Finding(
        id="search_budget",
        status="pass" if count else "not_run",
        message=f"{counted(count, 'configuration')} tried. An audit counts them, and sets no limit.",
    )
    timelines = [timeline(study.flow, _test_rows(study), tries) for study in studies]
    return Audit(
        notebook=notebook,
        complete=not broken,
        configurations=count,
        invariants=[
            *(finding for rule in KEPT for finding in _of_rule(rule, findings, tested)),
            tried,
            *record_intact.check(evidence),
        ],
        timeline=_merged(timelines or [timeline(flows[0], lambda rows: 0, tries)]),
        notes=[*broken, *([] if count else [NO_MODEL]), *evidence.log.notes],
    )


def _findings(study: Study, finished: bool, tested: bool) -> Iterator[Finding]:
    overlaps = list(overlap.findings(study))
    yield from overlaps or training_scores.findings(study, finished, others_tested=tested)
    yield from preprocessing.findings(study)
    yield from searches.findings(study)
    yield from tuning.findings(study, finished)


def _first_tries(of_loaded_data: list[Flow], whole: Flow) -> list[Fit]:
    """Each loaded data set counts by itself, and all the made-up ones together."""
    groups = [[fit for fit in search_budget.candidates(flow) if fit.rows] for flow in of_loaded_data]
    known = {fit.order for flow in of_loaded_data for fit in flow.fits if fit.rows}
    groups.append([fit for fit in search_budget.candidates(whole) if fit.order not in known])
    return [fit for group in groups for fit in search_budget.first_tries(group) if not is_baseline(fit)]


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
        by_cell: dict[int | None, Finding] = {}
        for finding in own:
            by_cell.setdefault(finding.cell, finding)
        return list(by_cell.values())[:MOST_FINDINGS_A_RULE]
    if held_out:
        return [Finding(id=rule, status="pass", message=KEPT[rule])]
    return [Finding(id=rule, status="not_run", message="No score could be traced to held-out rows.")]


def _test_rows(study: Study) -> Callable[[Rows | None], int]:
    tests = [held.rows for held in study.tests or study.hold_outs if not held.fold][:3]
    return lambda rows: max((_test_rows_in(rows, test) for test in tests), default=0) if rows else 0


def _test_rows_in(rows: Rows, test: Rows) -> int:
    return len(test) if rows.same_as(test) else rows.shared_with(test)


def _merged(timelines: list[list[CellActivity]]) -> list[CellActivity]:
    """Every data set's timeline has all the same cells, and knows only its own test rows."""
    counts = CellActivity.model_fields.keys() - {"cell", "task"}
    return [
        cells[0].model_copy(update={name: max(getattr(m, name) for m in cells) for name in counts})
        for cells in zip(*timelines, strict=True)
    ]
