"""Work that earned points is never `not_run`: where a rule could not see it, a person decides."""

from collections.abc import Collection
from functools import cached_property

from autograder.course.config import Assignment
from autograder.judge.recorded_run import RecordedRun
from autograder.model.results import Finding

NOT_SCORED = "No model was scored on held-out rows, so none of them could have shaped a score."


class RuleScope:
    """The tasks on which each rule bears, as the config and the solution's run show them."""

    def __init__(self, assignment: Assignment, solution: RecordedRun | None) -> None:
        self._assignment, self._solution = assignment, solution

    @cached_property
    def testing(self) -> set[str]:
        """The tasks that predict the test rows. Empty if nothing says."""
        if rule := self._assignment.invariants.test_once:
            return {rule.opens}
        if (run := self._solution) is None:
            return set()
        scorings = run.scorings_for(self._assignment.invariants.no_leakage)
        probe = run.evidence.log.probe
        tasks = [p.task for p in scorings if run.test_rows_in(p.rows)] + [probe and probe.task]
        return {task for task in tasks if task}

    def settle(self, finding: Finding, run: RecordedRun, earned: Collection[str]) -> Finding:
        if finding.status != "not_run":
            return finding
        rule = getattr(self._assignment.invariants, finding.id)
        own = {finding.task} if finding.task else self._tasks_of(finding.id)
        if not (tasks := [task for task in self._assignment.task_ids if task in own and task in earned]):
            return finding
        settled = finding.model_copy(update={"without_points": finding})
        tested = [task for task in tasks if task in self.testing]
        if finding.id == "no_leakage" and not tested and _was_seen_untested(run):
            return settled.model_copy(update={"status": "pass", "message": NOT_SCORED})
        task = (tested if finding.id == "no_leakage" and tested else tasks)[0]
        message = finding.message
        if not finding.task:
            message += f" Yet task {task} earned points, so the grader may not have seen the work."
        return settled.model_copy(
            update={"status": "review", "task": task, "cost": rule.cost, "message": message}
        )

    def _tasks_of(self, rule: str) -> set[str]:
        partitions = self._assignment.partitions
        if rule == "test_once":
            tasks = self.testing
        elif rule in ("no_leakage", "search_budget"):
            tasks = self._modelling | self.testing
        else:
            tasks = {partitions.task} if partitions else set()
        settings = getattr(self._assignment.invariants, rule)
        return tasks - {*settings.exempt, *getattr(settings, "own_limits", ())}

    @cached_property
    def _modelling(self) -> set[str]:
        """Where the solution's models are out of sight, any task after the split may fit one."""
        fits = self._solution.flow.fits if self._solution else []
        if tasks := {fit.task for fit in fits if fit.role == "model" and fit.rows and fit.task}:
            return tasks
        order, partitions = self._assignment.task_ids, self._assignment.partitions
        later = order[order.index(partitions.task) + 1 :] if partitions else order
        return set(later or order)


def _was_seen_untested(run: RecordedRun) -> bool:
    probe = run.evidence.log.probe
    recorded = run.split and any(fit.role == "model" and fit.rows for fit in run.flow.fits)
    return bool(recorded or (probe and probe.outcome == "no_predictions"))
