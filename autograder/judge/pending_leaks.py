"""A leak that lacks only its score, so that a student can hear of it before seeing one."""

from autograder.analysis.steps import Fit, FittedStep, Lineage, Step, leaking_steps
from autograder.analysis.tracing.rows import Rows
from autograder.judge.engine import Fault, report
from autograder.judge.holdouts.declared import HOLD_OUTS
from autograder.judge.holdouts.scorings import is_baseline
from autograder.judge.invariants.no_leakage import ID, TEST_ADVICE, describe_step
from autograder.judge.recorded_run import RecordedRun
from autograder.model.results import Finding


def pending_leaks(run: RecordedRun) -> list[Finding]:
    """Steps that saw all the test rows, and fed the newest model or, before there is one, the split."""
    if run.assignment.invariants.no_leakage is None or not (found := _test_split(run)):
        return []
    at, training, test = found
    if any(p.rows and p.rows.beyond(training, test) for p in run.scorings.all):
        return []

    def saw_test_rows(step: FittedStep) -> bool:
        return bool(
            step.rows and test.within(step.rows) and 2 * step.rows.beyond(training, test) >= len(test)
        )

    def fault(step: FittedStep) -> Fault:
        did = describe_step(step)
        scored = "it" if isinstance(step, Fit) and step.role == "model" else "a model that it feeds"
        message = (
            f"{did}, and {len(test):,} of them are now test rows. That is a leak once {scored} is scored."
        )
        return Fault(step, message, TEST_ADVICE, certain=False, topic=step.name)

    return report(run, ID, map(fault, leaking_steps(_newest_lineage(run, at), saw_test_rows)))


def _test_split(run: RecordedRun) -> tuple[Step, Rows, Rows] | None:
    """Where it was made, with the training rows and the test rows."""
    made = next((s for s in run.flow.splits if s.parts and s.splitter.endswith(HOLD_OUTS)), None)
    if run.split:
        return made or run.split.at, run.split.development, run.split.test
    return (made, made.parts[0], made.parts[-1]) if made and run.inferred and not made.search else None


def _newest_lineage(run: RecordedRun, split: Step) -> Lineage:
    models = [fit for fit in run.flow.fits if fit.role == "model" and fit.rows and fit.order > split.order]
    # A fit on one or two columns may be for a trend line or a decision boundary.
    models = [fit for fit in models if fit.reads_features and fit.width > 2 and not is_baseline(fit)]
    if models:
        return [] if models[-1].predictions else [[models[-1]]]
    return next((made.inputs for made in run.flow.splits if made is split), [])
