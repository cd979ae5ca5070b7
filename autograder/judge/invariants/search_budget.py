"""No more than a stated number of distinct configurations is fitted."""

from autograder.analysis.steps import Fit
from autograder.judge.engine import Fault, report
from autograder.judge.probe.findings import probed
from autograder.judge.recorded_run import RecordedRun
from autograder.model.configurations import settings_tried
from autograder.model.counting import counted
from autograder.model.results import Finding

ID = "search_budget"
ADVICE = "Decide on the settings to try before you look at any score, and remove the cells that try others."


def check(run: RecordedRun) -> list[Finding]:
    rule = run.assignment.invariants.search_budget
    if rule is None:
        return []
    return [
        _finding(run, tries, rule.own_limits.get(task or "", rule.limit), task)
        for task, tries in run.tries.items()
    ]


def _finding(run: RecordedRun, tries: list[Fit], limit: int, task: str | None) -> Finding:
    where = f"in task {task}" if task else "on this data set"
    if not tries:
        return Finding(id=ID, status="not_run", message=f"No model was seen to be fitted {where}.", task=task)
    total, spent = sum(settings_tried(fit.model) for fit in tries), 0
    for fit in tries:
        spent += settings_tried(fit.model)
        if spent > limit:
            message = (
                f"Cell {fit.cell} went past the budget of {counted(limit, 'configuration')} "
                f"with a new {fit.name}. In all, {total:,} were fitted {where}."
            )
            # Each budget has a cost of its own.
            return report(run, ID, [Fault(fit, message, ADVICE)])[0].model_copy(update={"first_only": False})
    message = f"{counted(total, 'configuration')} fitted {where}, of {limit} allowed."
    tested = (p for p in run.scorings.all if run.test_rows_in(p.rows) and not run.is_baseline(p.fit))
    if task is None and probed(run) and not any(tested):
        message = f"{counted(total, 'configuration')} seen {where}, but not the model that was tested."
        return Finding(id=ID, status="not_run", message=message)
    return Finding(id=ID, status="pass", message=message, task=task)
