"""One run's evidence, with what the rules and the checks ask of it worked out once."""

import gc
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit, Prediction, Step
from autograder.analysis.tracing.rows import Rows
from autograder.analysis.tries import candidates, first_tries
from autograder.course.config import Assignment
from autograder.course.invariants import Rule
from autograder.judge.data_set import DataSet
from autograder.judge.holdouts.declared import DeclaredSplit, PartitionFinder
from autograder.judge.holdouts.inferred import HoldOuts
from autograder.judge.holdouts.scorings import Scorings
from autograder.judge.paths import look_up
from autograder.judge.source import does_something
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.model.values import Values

WORTH_FREEING = 100 << 20


class AnalysisError(RuntimeError):
    """A fault of the grader, which inside a check must not pass for the student's or the author's."""


def free_earlier_runs(like: Evidence) -> None:
    """Fits and predictions refer to each other, so only this frees large runs in time."""
    if like.size > WORTH_FREEING:
        gc.collect()


class RecordedRun:
    def __init__(
        self,
        assignment: Assignment,
        evidence: Evidence,
        data: DataSet | None = None,
        handout: Collection[str] = (),
        inferred: HoldOuts | None = None,
    ) -> None:
        """`inferred` stands in for `data` and the declared split where the assignment has neither."""
        self.inferred = inferred
        self.assignment, self.evidence, self.handout = assignment, evidence, handout
        self._snapshots = evidence.events(Snapshot)
        self.data = data or self._built_data()

    @cached_property
    def _replayed(self) -> tuple[Flow, DeclaredSplit | None]:
        """Left until it is needed: many checks read only values."""
        try:
            return self._replay()
        except Exception as error:
            raise AnalysisError("Following the notebook's rows failed.") from error

    def _replay(self) -> tuple[Flow, DeclaredSplit | None]:
        if self.inferred:
            return self.inferred.flow, None
        if self.data is None:
            return Flow(self.evidence, None).replay(), None
        flow, declared = Flow(self.evidence, self.data.origin, self.data.target), self.assignment.partitions
        finder = PartitionFinder(declared, flow) if declared else None
        for rows in self._ready_split.rows.values() if self._ready_split else ():
            flow.add_population(rows)
        for fit in flow.replay(finder.see if finder else None).fits:
            fit.reads_features &= not self.data.is_another_column(fit.sources.get(fit.width))
        split = finder.result() if finder else self._ready_split
        if followed := self._followed(split):
            flow.ignore_adversaries(followed.development, followed.test)
        return flow, split

    @cached_property
    def _ready_split(self) -> DeclaredSplit | None:
        if self.data is None or self.data.test_rows is None:
            return None
        return DeclaredSplit.of_files(len(self.data.frame), self.data.test_rows)

    def _followed(self, declared: DeclaredSplit | None) -> DeclaredSplit | None:
        """A test file's rows are the test rows, whatever the notebook calls by that name."""
        traced, ready = declared if declared and not declared.untraced else None, self._ready_split
        if ready is None or traced is None or traced is ready:
            return traced or ready
        agrees = traced.test.same_as(ready.test) and not ready.test_rows_in(traced.development)
        return traced if agrees else ready

    @property
    def flow(self) -> Flow:
        return self._replayed[0]

    @property
    def declared_split(self) -> DeclaredSplit | None:
        return self._replayed[1]

    @cached_property
    def split(self) -> DeclaredSplit | None:
        """The split, if all of it could be traced."""
        return self._followed(self.declared_split)

    def test_rows_in(self, rows: Rows | None) -> int:
        hold_outs = self.inferred or self.split
        return hold_outs.test_rows_in(rows) if hold_outs and rows else 0

    @cached_property
    def scorings(self) -> Scorings:
        return self.inferred.scorings if self.inferred else Scorings(self.flow)

    def scorings_for(self, rule: Rule | None, more: Collection[Prediction] = ()) -> list[Prediction]:
        """Less the rule's exempt tasks, and less searches repeated on everything once the test is over."""
        outside = [p for p in self.flow.predictions if not p.search and p.rows and self.split]
        tested = any(self.test_rows_in(p.rows) for p in outside if not self.is_baseline(p.fit))
        late = [f for f in self.flow.fits if tested and f.role == "search" and f.order > outside[-1].order]
        repeated = {search.id for search in late if self.test_rows_in(search.rows)}
        found = sorted([*self.scorings.all, *more], key=lambda prediction: prediction.order)
        return [p for p in found if p.search not in repeated and not (rule and p.task in rule.exempt)]

    @cached_property
    def tries(self) -> dict[str | None, list[Fit]]:
        """The first fit of each configuration: for each task with a budget of its own, and under None."""
        rule = self.assignment.invariants.search_budget
        own, exempt = (rule.own_limits, rule.exempt) if rule else ({}, [])
        fits = [fit for fit in candidates(self.flow) if not self.is_baseline(fit) and fit.task not in exempt]
        shared = (fit for fit in fits if fit.task not in own and (fit.rows or not self.assignment.dataset))
        return {None: first_tries(shared)} | {t: first_tries(f for f in fits if f.task == t) for t in own}

    def cells_before(self, task: str) -> set[tuple[int | None, str | None]]:
        """The cells above a task, by position: a cell copied below it may still name an earlier task.

        If the task's heading and labels are all gone, its code sits under the task before.
        """
        order, cells = self.assignment.task_ids, self.evidence.log.cells
        for earlier in reversed(order[: order.index(task) + 1]):
            own = [at for at, cell in enumerate(cells) if cell.task == earlier]
            first_code = next((at for at in own if cells[at].kind == "code"), len(cells))
            # The nearest heading above its code, since a list of the tasks at the top opens nothing.
            if start := [at for at in own if at < first_code][-1:] or own[:1]:
                return {(cell.number, cell.task) for cell in cells[: start[0]]}
        return set()

    def values(self, task: str) -> list[Values]:
        """The task's snapshots, latest first."""
        return [Values(s.values, self.evidence.arrays) for s in self.snapshots(task)]

    def snapshots(self, task: str) -> list[Snapshot]:
        return [snapshot for snapshot in reversed(self._snapshots) if snapshot.task == task]

    def attempted(self, task: str) -> bool:
        """Whether any of the task's code is the student's own."""
        cells = self.evidence.log.cells
        # A task whose cells are all given is done in the student's module.
        given = set() if any(cell.worked for cell in cells) else {source.strip() for source in self.handout}
        code = [cell.source for cell in cells if cell.task == task and cell.kind == "code"]
        return any(source.strip() not in given and does_something(source) for source in code)

    def task_holding(self, task: str) -> str:
        """The task whose cells hold this one's code: the one above, if its heading and labels are gone."""
        order = self.assignment.task_ids
        with_code = {cell.task for cell in self.evidence.log.cells if cell.kind == "code"}
        return next((t for t in reversed(order[: order.index(task) + 1]) if t in with_code), task)

    def is_baseline(self, fit: Fit | None) -> bool:
        """A mean or majority model written by hand stands for a declared `Dummy`."""
        declared = self.assignment.baseline
        by_hand = fit and fit.own and any(name.startswith("Dummy") for name in declared) and fit.is_constant
        return bool(by_hand or (fit and fit.model.is_a(*declared)))

    def task_of(self, step: Step) -> str | None:
        return None if self.inferred else step.task or self.assignment.first_task

    def _built_data(self) -> DataSet | None:
        declared = self.assignment.dataset
        if declared is None or declared.variable is None:
            return None
        for snapshot in self._snapshots:
            table = look_up(Values(snapshot.values, self.evidence.arrays), declared.variable)
            if isinstance(table, pd.DataFrame | np.ndarray) and table.ndim == 2 and len(table) > 1:
                return DataSet.of(pd.DataFrame(table).reset_index(drop=True), declared)
        return None
