"""No more than a stated number of distinct configurations is fitted."""

from collections.abc import Hashable, Iterable

from autograder.analysis.configurations import configuration, settings_tried
from autograder.analysis.flow import Flow
from autograder.analysis.lineage import SCALING
from autograder.analysis.steps import Fit, ancestors
from autograder.judge.case import Case
from autograder.model.counting import counted
from autograder.model.results import Finding

ID = "search_budget"
ADVICE = "Decide on the settings to try before you look at any score, and remove the cells that try others."


def check(case: Case) -> list[Finding]:
    rule = case.assignment.invariants.search_budget
    if rule is None:
        return []
    models = [
        fit for fit in candidates(case.flow) if not case.is_baseline(fit) and fit.task not in rule.exempt
    ]
    shared = [fit for fit in models if fit.rows and fit.task not in rule.own_limits]
    findings = [_finding(case, shared, rule.limit, rule.cost, None)]
    for task, limit in rule.own_limits.items():
        findings.append(_finding(case, [fit for fit in models if fit.task == task], limit, rule.cost, task))
    return findings


def candidates(flow: Flow) -> list[Fit]:
    """Supervised fits, less the trend lines of figures."""
    return [
        fit
        for fit in flow.fits
        if fit.role == "model"
        and fit.reads_features
        and not (fit.predictions and fit.width == 1 and flow.only_drawn(fit))
    ]


def first_tries(fits: Iterable[Fit]) -> list[Fit]:
    """The first fit of each configuration. Scaling by hand may stand for any scaler."""
    tried: dict[Hashable, Fit] = {}
    by_hand: dict[Hashable, Fit] = {}
    for fit in fits:
        scaled = any(step.name == SCALING for step in ancestors(fit.inputs))
        (by_hand if scaled else tried).setdefault(fit.configuration, fit)
    unscaled = {_without_scalers(fit) for fit in tried.values()} if by_hand else set()
    rest = [fit for fit in by_hand.values() if _without_scalers(fit) not in unscaled]
    return sorted([*tried.values(), *rest], key=lambda fit: fit.order)


def _without_scalers(fit: Fit) -> Hashable:
    return configuration([*(step.model for step in fit.steps if not step.name.endswith("Scaler")), fit.model])


def _finding(case: Case, fits: list[Fit], limit: int, cost: float, task: str | None) -> Finding:
    where = f"in task {task}" if task else "on this data set"
    if not fits:
        return Finding(id=ID, status="not_run", message=f"No model was fitted {where}.", task=task)
    tries = first_tries(fits)
    total, spent = sum(settings_tried(fit.model) for fit in tries), 0
    for fit in tries:
        spent += settings_tried(fit.model)
        if spent > limit:
            message = (
                f"Cell {fit.cell} went past the budget of {counted(limit, 'configuration')} "
                f"with a new {fit.name}. In all, {total:,} were fitted {where}."
            )
            return Finding(
                id=ID,
                status="fail",
                message=message,
                cell=fit.cell,
                task=case.task_of(fit),
                cost=cost,
                advice=ADVICE,
            )
    return Finding(
        id=ID,
        status="pass",
        message=f"{counted(total, 'configuration')} fitted {where}, of {limit} allowed.",
        task=task,
    )
