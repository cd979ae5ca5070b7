"""Works out the data sets and hold-outs of any notebook's run, and applies the rules to each."""

from pydantic import BaseModel, computed_field

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit
from autograder.analysis.tries import candidates, first_tries
from autograder.course.config import Assignment
from autograder.judge.audit.data_sets import data_sets
from autograder.judge.engine import apply_rules
from autograder.judge.holdouts.inferred import HoldOuts
from autograder.judge.holdouts.scorings import is_baseline
from autograder.judge.invariants import record_intact
from autograder.judge.probe.findings import ADVICE
from autograder.judge.recorded_run import RecordedRun
from autograder.judge.timeline import timeline
from autograder.model.configurations import settings_tried
from autograder.model.counting import counted
from autograder.model.evidence import Evidence
from autograder.model.results import CellActivity, Finding, Verdict

KEPT = {
    "split_disjoint": "No split put a row on both of its sides.",
    "no_leakage": "No preprocessing or search saw the rows that a model was then scored on.",
    "test_once": "No model or setting was chosen on the rows that give the final score.",
}
ANY_NOTEBOOK = Assignment.model_validate(
    {
        "id": "audit",
        "title": "Any notebook",
        "tasks": [{"id": 1, "title": "The whole notebook", "points": 0}],
        "invariants": {rule: {"cost": 0} for rule in KEPT} | {"test_once": {"cost": 0, "opens": 1}},
    }
)
NO_MODEL = "No supervised model was seen to be fitted. Only the probe can judge one in plain arithmetic."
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


def inferred_runs(evidence: Evidence, finished: bool = True) -> list[RecordedRun]:
    """One for each data set. Unless the notebook is `finished`, a test may be yet to come."""
    inferred = [HoldOuts(flow) for flow in data_sets(evidence)]
    tested = any(hold_outs.scored for hold_outs in inferred)
    for hold_outs in inferred:
        hold_outs.notebook_has_a_test = tested
        hold_outs.finished &= finished
    return [RecordedRun(ANY_NOTEBOOK, evidence, inferred=hold_outs) for hold_outs in inferred]


def audit(evidence: Evidence, notebook: str = "", runs: list[RecordedRun] | None = None) -> Audit:
    broken, runs = _broken(evidence), inferred_runs(evidence) if runs is None else runs
    flows, tested = [run.flow for run in runs], any(run.inferred and run.inferred.scored for run in runs)
    faults = [finding for run in runs for finding in apply_rules(run) if finding.contestable]
    probe = evidence.log.probe
    if probe and probe.outcome in ("moved", "undecided"):
        status: Verdict = "fail" if probe.outcome == "moved" else "review"
        faults.append(
            Finding(id="no_leakage", status=status, message=probe.message, cell=probe.cell, advice=ADVICE)
        )
    elif probe:
        faults.append(Finding(id="no_leakage", status="pass", message=probe.message, cell=probe.cell))
    runs = runs or [RecordedRun(ANY_NOTEBOOK, evidence)]
    tries = _first_tries([flow for flow in flows if flow.loaded], runs[-1].flow)
    count = sum(settings_tried(fit.model) for fit in tries)
    tried = Finding(
        id="search_budget",
        status="pass" if count else "not_run",
        message=f"{counted(count, 'configuration')} tried. An audit counts them, and sets no limit.",
    )
    return Audit(
        notebook=notebook,
        complete=not broken,
        configurations=count,
        invariants=[
            *(finding for rule in KEPT for finding in _of_rule(rule, faults, tested)),
            tried,
            *record_intact.check(evidence),
        ],
        timeline=_merged([timeline(run, tries) for run in runs]),
        notes=[*broken, *([] if count else [NO_MODEL]), *evidence.log.notes],
    )


def _first_tries(of_loaded_data: list[Flow], whole: Flow) -> list[Fit]:
    """Each loaded data set counts by itself, and all the made-up ones together."""
    groups = [[fit for fit in candidates(flow) if fit.rows] for flow in of_loaded_data]
    known = {fit.order for flow in of_loaded_data for fit in flow.fits if fit.rows}
    groups.append([fit for fit in candidates(whole) if fit.order not in known])
    return [fit for group in groups for fit in first_tries(group) if not is_baseline(fit)]


def _broken(evidence: Evidence) -> list[str]:
    failed = [(cell.number, cell.error) for cell in evidence.log.cells if cell.error]
    if not failed:
        return []
    number, error = failed[0]
    others = f" {counted(len(failed) - 1, 'later cell')} failed too." * (len(failed) > 1)
    cause = f"{error.name}: {error.message[:200].rstrip('.')}. {error.hint}".strip()
    return [f"Cell {number} stopped with {cause}{others} The audit covers only what ran."]


def _of_rule(rule: str, faults: list[Finding], tested: bool) -> list[Finding]:
    if own := sorted((f for f in faults if f.id == rule), key=lambda f: (f.status != "fail", f.cell or 0)):
        return list({(f.cell, f.message): f for f in own}.values())[:MOST_FINDINGS_A_RULE]
    if tested:
        return [Finding(id=rule, status="pass", message=KEPT[rule])]
    return [Finding(id=rule, status="not_run", message="No score could be traced to held-out rows.")]


def _merged(timelines: list[list[CellActivity]]) -> list[CellActivity]:
    """Every data set's timeline has all the same cells, and knows only its own test rows."""
    counts = CellActivity.model_fields.keys() - {"cell", "task"}
    return [
        cells[0].model_copy(update={name: max(getattr(cell, name) for cell in cells) for name in counts})
        for cells in zip(*timelines, strict=True)
    ]
