"""What each kind of trial must give. Each function yields what is wrong, naming the check at fault."""

from collections.abc import Collection, Iterator

from autograder.authoring.variants import Mistake
from autograder.model.results import TaskResult
from autograder.workflows.verify.outcome import TrialResult

_SLIPS = ("SyntaxError", "IndentationError", "NameError", "ImportError", "ModuleNotFoundError")


def full_marks(outcome: TrialResult) -> Iterator[str]:
    yield from _first_error(outcome)
    for task in outcome.short:
        yield _loss(task, outcome)
    for task in outcome.result.tasks:
        for check in task.public_checks:
            if not check.passed and not task.skipped:
                yield f'The public check "{check.title}" fails: {check.message}'
    for finding in outcome.result.invariants:
        if finding.contestable:
            yield f"{finding.id} gives `{finding.status}`: {finding.message}"


def model_answer(outcome: TrialResult) -> Iterator[str]:
    """Full marks, with every rule put to the test: one that the solution never reaches guards nothing."""
    yield from full_marks(outcome)
    findings = outcome.result.invariants
    for rule in dict.fromkeys(finding.id for finding in findings if finding.status == "review"):
        yield f"{rule} cannot see the solution's work, so each student who works alike will need a review."
    if any(f.status == "review" and f.id in ("no_leakage", "test_once") for f in findings):
        yield "If no check reads the variable that holds the test predictions, name it under `predictions`."
    reached = {finding.id for finding in findings if finding.status != "not_run"}
    for rule, message in {f.id: f.message for f in findings if f.id not in reached}.items():
        yield f"{rule} is never reached: {message}"


def zero(tasks: Collection[str], outcome: TrialResult) -> Iterator[str]:
    for task in outcome.result.tasks:
        if task.id not in tasks or task.skipped:
            continue
        if task.score is None:
            yield f"Task {task.id} is blank, yet it would go to a marker."
        elif passed := [name for name, check in outcome.checks_of(task) if check.passed]:
            yield f"Task {task.id} is blank, yet it passes {', '.join(passed)}."
        elif task.score:
            yield f"Task {task.id} is blank, yet it scores {task.score:g}."


def blank_task(task_id: str, outcome: TrialResult) -> Iterator[str]:
    yield from zero([task_id], outcome)
    yield from _earlier_losses(task_id, outcome)


def blank_cells(task_id: str, outcome: TrialResult) -> Iterator[str]:
    for task in outcome.result.tasks:
        if task.id == task_id and task.max_score and not task.skipped and task not in outcome.short:
            yield f"The cells of task {task_id} are blank, yet it loses nothing."
    yield from _earlier_losses(task_id, outcome)


def _earlier_losses(task_id: str, outcome: TrialResult) -> Iterator[str]:
    """Later tasks may depend on the blank one. Earlier ones cannot."""
    order = [task.id for task in outcome.result.tasks]
    for task in outcome.short:
        if order.index(task.id) < order.index(task_id):
            yield f"{_loss(task, outcome)} Only task {task_id} is blank."


def caught(mistake: Mistake, outcome: TrialResult) -> Iterator[str]:
    if outcome.stopped and (error := outcome.stopped[0].error) and error.name in _SLIPS:
        yield from (f"The edit does not run, so it proves nothing. {said}" for said in _first_error(outcome))
    missed = [name for name in mistake.caught_by if name not in outcome.failed]
    for name in missed:
        said = "".join(
            f" It gives `{f.status}`: {f.message}" for f in outcome.result.invariants if f.id == name
        )
        yield f"{name} does not catch it.{said}"
    if not missed and not outcome.short:
        yield "It is caught, but costs nothing."
    for task in outcome.short:
        if mistake.costs is not None and task.id not in mistake.costs:
            yield f"{_loss(task, outcome)} That task is not under `costs`."


def _first_error(outcome: TrialResult) -> Iterator[str]:
    for cell in outcome.stopped[:1]:
        if cell.error:
            yield f"Cell {cell.number} stops with {cell.error.name}: {cell.error.message}"


def _loss(task: TaskResult, outcome: TrialResult) -> str:
    causes = [
        f" {name} fails: {check.message}" for name, check in outcome.checks_of(task) if not check.passed
    ]
    causes += [
        f" {f.id} fails." for f in outcome.result.invariants if f.status == "fail" and f.task == task.id
    ]
    return f"Task {task.id} scores {task.score:g} of {task.max_score:g}.{''.join(causes)}"
