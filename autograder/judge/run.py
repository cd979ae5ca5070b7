"""What a graded check gets as `run`: the record of what the notebook did."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd

from autograder.analysis.steps import Fit, Prediction, Split
from autograder.analysis.tracing.rows import Rows
from autograder.judge.holdouts.declared import tables
from autograder.judge.recorded_run import AnalysisError, RecordedRun
from autograder.model.events import FigureEvent, ScoreEvent
from autograder.model.evidence import Array
from autograder.model.panels import Panel
from autograder.model.results import Finding
from autograder.model.values import Described

Task = str | int | None
Item = TypeVar("Item", Fit, Prediction, Split, ScoreEvent, FigureEvent)


class Run:
    """Each method takes a task's id to keep to that task. Without one it covers the whole notebook."""

    def __init__(self, recorded: RecordedRun, findings: list[Finding]) -> None:
        self.recorded, self._findings = recorded, findings

    @property
    def data(self) -> pd.DataFrame | None:
        """The data set. `Rows.positions` are positions in it."""
        return self.recorded.data.frame.copy(deep=False) if self.recorded.data else None

    def rows(self, features: Any, target: Any = None) -> Rows | None:
        """The data set's rows that a table holds, or None if they cannot be traced to it."""
        matrix, truth = tables(features, target)
        if matrix is None:
            return None
        try:
            trace = self.recorded.flow.trace(matrix, truth)
        except Exception as error:
            raise AnalysisError("Tracing a table failed.") from error
        return trace.rows if trace else None

    def partition(self, name: str) -> Rows | None:
        """The student's own `train`, `validation` or `test` rows."""
        return self.recorded.split.rows.get(name) if self.recorded.split else None

    def truth(self, rows: Rows | None) -> Array | None:
        """The target of these rows. Where equal rows differ in it, which gets which is arbitrary."""
        data = self.recorded.data
        if rows is None or rows.foreign or data is None or data.target is None:
            return None
        return np.asarray(data.frame.iloc[rows.positions, data.target])

    def fits(self, task: Task = None, role: str = "model") -> list[Fit]:
        """`role` is `model`, `transformer`, `search` or `other`."""
        return [fit for fit in self._of(self.recorded.flow.fits, task) if fit.role == role]

    def fit_of(self, model: Any) -> Fit | None:
        """The fit that made a variable's model. Of a pipeline or a search, that of its last model."""
        if not isinstance(model, Described) or not model.chain:
            return None
        return self.recorded.flow.by_id.get(model.final.fit or "")

    def predictions(self, task: Task = None) -> list[Prediction]:
        return self._of(self.recorded.flow.predictions, task)

    def splits(self, task: Task = None) -> list[Split]:
        return self._of(self.recorded.flow.splits, task)

    def scores(self, task: Task = None) -> list[ScoreEvent]:
        return self._of(self.recorded.evidence.events(ScoreEvent), task)

    def panels(self, task: Task = None) -> list[Panel]:
        """Each panel as it was last drawn. `array` gives the numbers of a series' `x` and `y`."""
        figures = self._of(self.recorded.evidence.events(FigureEvent), task)
        return list({panel.id or id(panel): panel for figure in figures for panel in figure.panels}.values())

    def array(self, key: str | None) -> Array | None:
        return None if key is None else self.recorded.evidence.arrays[key]

    def broke(self, *invariants: str) -> bool:
        """Whether any of these invariants failed, so that a check need not charge for it again."""
        return any(finding.id in invariants and finding.status == "fail" for finding in self._findings)

    def _of(self, items: list[Item], task: Task) -> list[Item]:
        holder = None if task is None else self.recorded.task_holding(str(task))
        return [item for item in items if holder is None or item.task == holder]
