"""What the rules on test rows make of the probe's result."""

from autograder.analysis.steps import Step
from autograder.judge.engine import Fault
from autograder.judge.recorded_run import RecordedRun
from autograder.model.probe import Probe
from autograder.model.results import Finding

ADVICE = (
    "Work out every statistic, encoding, setting and threshold from the training rows alone. "
    "Use the test labels for the final score and nothing else."
)


def probed(run: RecordedRun) -> Probe | None:
    """The probe's result, if it watched test predictions. An audit reports it by itself."""
    probe = run.evidence.log.probe
    return (
        probe if probe and probe.outcome in ("unchanged", "moved", "undecided") and not run.inferred else None
    )


def probe_faults(run: RecordedRun) -> list[Fault]:
    if (probe := probed(run)) is None or probe.outcome == "unchanged":
        return []
    at = Step(order=len(run.evidence.log.events), cell=probe.cell or 0, task=probe.task, rows=None)
    return [Fault(at, probe.message, ADVICE, certain=probe.outcome == "moved", topic="probe")]


def probe_pass(run: RecordedRun, rule: str) -> list[Finding]:
    probe = probed(run)
    if probe is None or probe.outcome != "unchanged":
        return []
    return [Finding(id=rule, status="pass", message=probe.message, cell=probe.cell, task=probe.task)]
