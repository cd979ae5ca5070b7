"""No split or fold trains on rows later than those that it is scored on."""

from collections.abc import Iterator
from itertools import pairwise

from autograder.analysis.steps import Prediction
from autograder.analysis.tracing.rows import Rows
from autograder.judge.engine import Fault, report
from autograder.judge.recorded_run import RecordedRun
from autograder.model.counting import counted
from autograder.model.evidence import Array
from autograder.model.results import Finding

ID = "time_order"
ADVICE = "Train on the past and score on what follows: split in order, and use TimeSeriesSplit for folds."


def check(run: RecordedRun) -> list[Finding]:
    rule = run.assignment.invariants.time_order
    if rule is None or run.data is None:
        return [Finding(id=ID, status="not_run", message="The table was not built.")]
    held_out = [p for p in run.scorings.all if p.task not in rule.exempt and p.held_out]
    if not run.split and not held_out:
        return [Finding(id=ID, status="not_run", message="The table was not split.")]
    found = report(run, ID, _faults(run, held_out, run.data.times))
    return found or [Finding(id=ID, status="pass", message="Every split and fold trained on the past.")]


def _faults(run: RecordedRun, held_out: list[Prediction], times: Array) -> Iterator[Fault]:
    faulty: list[Rows] = []
    for (earlier, past), (later, future) in pairwise(run.split.rows.items() if run.split else ()):
        if run.split and (count := _from_the_future(past, future, times)):
            late = counted(count, f"{'training' if earlier == 'train' else earlier} row")
            where = "In the data files" if run.split.from_files else f"After cell {run.split.at.cell}"
            message = f"{where}, {late} came later than the first {later} row."
            faulty.append(future)
            yield Fault(run.split.at, message, ADVICE)
    for prediction in held_out:
        fit, rows = prediction.fit, prediction.rows
        if fit and fit.seen and rows and not any(map(rows.within, faulty)):
            unseen = rows.take(~rows.may_be(fit.seen)) if rows.distinctive else rows
            if count := _from_the_future(fit.seen, unseen, times):
                message = (
                    f"Cell {fit.cell} trained {fit.name} on {counted(count, 'row')} later than the first row "
                    f"that cell {prediction.cell} scored it on."
                )
                yield Fault(fit, message, ADVICE, topic="training")


def _from_the_future(training: Rows, scored: Rows, times: Array) -> int:
    """Equal rows get the benefit of the doubt: the earliest time for training, the latest for scoring."""
    latest = scored.most(times)
    return int((training.least(times) > latest.min()).sum()) if len(latest) else 0
