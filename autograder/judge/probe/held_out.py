"""A run's declared test rows as the probe needs them, and the values in which it predicted them."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from autograder.analysis.probe.comparison import are_equal, is_continuous
from autograder.analysis.probe.table import SplitTable, known_positions
from autograder.analysis.probe.vectors import (
    as_rows,
    beats_guessing,
    is_among,
    leaves,
    resembles,
    stands_for,
    usual_scores,
)
from autograder.analysis.probe.verdict import Watched
from autograder.analysis.steps import Prediction
from autograder.checks.predictions_file import columns_in
from autograder.judge.data_set import MIN_ARRAY_COLUMNS
from autograder.judge.holdouts.declared import DeclaredSplit, tables
from autograder.judge.paths import look_up
from autograder.judge.recorded_run import RecordedRun
from autograder.model.evidence import Array
from autograder.model.questions import FILE_KEY

Place = tuple[str, str]
"""A checked value: its task, and its path in that task's snapshot."""
MAX_SCORES = 200


@dataclass
class ModelOutput:
    """What one model put out for all the test rows, at once or in batches."""

    predictions: list[Prediction]
    watched: Watched


class HeldOut:
    def __init__(self, run: RecordedRun) -> None:
        """The run must have a split that could be traced."""
        assert run.split and run.data
        self.run, self.split, self.data = run, run.split, run.data
        partitions, rules = run.assignment.partitions, run.assignment.invariants
        self._names = partitions.variables if partitions and not self.split.from_files else {}
        self.rule = rules.no_leakage or rules.test_once
        if self.split.from_files:
            self.split = self._without_dropped_rows()
        self.size = len(self.split.test)

    def _without_dropped_rows(self) -> DeclaredSplit:
        """A notebook may predict only those rows of a test file that have no gaps."""
        test = self.split.test
        rows = self.data.frame.iloc[test.positions].dropna(axis="columns", how="all")
        complete = np.flatnonzero(rows.notna().all(axis="columns"))
        if not 0 < len(complete) < len(test):
            return self.split
        sizes = [p.size for p in self.run.flow.predictions if p.rows and p.rows.within(test)]
        sizes = sizes or [len(watched.values) for watched in self.checked().values() if watched.values.ndim]
        if len(complete) not in sizes:
            return self.split
        return replace(self.split, rows={**self.split.rows, "test": test.take(complete)})

    @cached_property
    def truth(self) -> Array:
        """The test labels in the notebook's own order and, where it declares them, in its own coding."""
        declared = tables(*self._variables("test"))[1]
        if declared is not None and declared.shape == (self.size, 1):
            return declared[:, 0].astype(float)
        return self.data.origin.data[self.split.test.positions, self.data.target].astype(float)

    @cached_property
    def table(self) -> SplitTable:
        frame, declared = self.data.frame, self.data.declared
        assert self.data.target is not None
        test, training = self.positions("test"), self.split.development.positions
        names = {*declared.groups, *declared.where, declared.time}
        ordered = declared.time or self.run.assignment.invariants.time_order
        return SplitTable(
            frame,
            self.data.target,
            np.setdiff1d(training[training >= 0], test),
            test,
            [at for at, name in enumerate(frame.columns) if name in names],
            self.data.groups,
            self.data.times if ordered else None,
            self.truth,
            [at for at in self.data.texts if frame.columns[at] not in names],
            {
                at
                for start, shape in self.data.arrays.values()
                if len(shape) > 1 or math.prod(shape) >= MIN_ARRAY_COLUMNS
                for at in range(start, start + math.prod(shape))
            },
            in_class_folders=not self.data.stored.can_relabel,
        )

    def may_be_predictions(self, values: Array) -> bool:
        """A classifier may get every test row right."""
        if self.data.has_test_labels:
            return beats_guessing(self.truth, values) or are_equal(values[:, 0], self.truth)
        return self._resembles_labels(values) and not self._is_a_column(values[:, 0])

    def written_in(self, file: Place) -> dict[Place, Watched]:
        """The file's predictions, unless several columns could be them: a label or a rank rightly moves."""
        found: dict[Place, Watched] = {}
        for place, column in self.vectors().items():
            if file_of(place) == file and self._resembles_labels(column.values):
                values = column.values[:, 0]
                as_the_labels = self.data.has_test_labels and are_equal(np.sort(values), np.sort(self.truth))
                if is_continuous(values):
                    found |= {} if as_the_labels else {place: column}
                elif as_the_labels:  # Predicted classes may have the labels' counts too.
                    return {}
                elif not self._is_a_column(values):
                    found[place] = column
        return found if len(found) == 1 else {}

    def _resembles_labels(self, values: Array) -> bool:
        labels = self.data.origin.data[self.split.development.positions, self.data.target]
        return resembles(labels[np.isfinite(labels)], values)

    def _is_a_column(self, values: Array) -> bool:
        """Whether they are a column of the test rows, as it is or in another coding."""
        codes = np.unique(values, return_inverse=True)[1]
        for column in self.table.codes[self.table.test].T:
            pairs = np.unique(np.column_stack([column, codes]), axis=0)
            if len(pairs) == len(np.unique(column)) == codes.max() + 1:
                steps = np.diff(pairs[:, 1])
                if 2 * len(pairs) <= len(values) or (steps > 0).all():
                    return True
        return False

    def positions(self, part: str) -> Array:
        if self.split.from_files:
            return self.split.rows[part].positions
        labelled = (value for value in self._variables(part) if isinstance(value, pd.DataFrame | pd.Series))
        whole = (
            s for s in self.run.flow.splits if s.rows and len(s.rows) == len(self.data.frame) and not s.search
        )
        made = [index for split in whole if split.cell <= self.split.at.cell for index in split.indices]
        return known_positions(
            self.split.rows[part], [*(value.index.to_numpy() for value in labelled), *made]
        )

    def has_the_split_of(self, first: "HeldOut") -> bool:
        """The same rows in each part, in the same order."""
        if self.split.from_files or first.split.from_files:
            return self.split.from_files == first.split.from_files and self.size == first.size
        return all(
            len(rows) == len(before := first.split.rows[part])
            and rows.foreign == before.foreign
            and self._same_positions(first, part)
            for part, rows in self.split.rows.items()
        )

    def checked(self, places: Collection[Place] | None = None) -> dict[Place, Watched]:
        """The numbers and arrays among the values that the tasks were asked for, less the split itself."""
        split = {name.split(".")[0] for names in self._names.values() for name in names}
        found = {}
        for task in self.run.assignment.task_ids:
            wanted = None if places is None else {path.split(".")[0] for at, path in places if at == task}
            for snapshot, values in zip(self.run.snapshots(task)[:1], self.run.values(task), strict=False):
                names = [name for name in values if name not in split and (wanted is None or name in wanted)]
                for path, array in leaves({name: self._read(name, values[name]) for name in names}):
                    if places is None or (task, path) in places:
                        found[task, path] = Watched(array, snapshot.cell, task)
        return found

    def vectors(self, places: Collection[Place] | None = None) -> dict[Place, Watched]:
        """The checked values that have an entry for each test row."""
        return {
            place: replace(watched, values=values)
            for place, watched in self.checked(places).items()
            if (values := as_rows(watched.values, self.size)) is not None
            and not self._is_exempt(watched.task)
        }

    def training_tables(self) -> dict[Hashable, Watched]:
        """The training rows as declared, and as each model that was tested got them."""
        found: dict[Hashable, Watched] = {}
        if (declared := tables(*self._variables("train"))[0]) is not None:
            found["train"] = Watched(declared, self.split.at.cell, self.split.at.task)
        for key, output in self.outputs.items():
            if (fit := output.predictions[0].fit) and fit.X is not None:
                found["fit", key] = Watched(fit.X, fit.cell, fit.task)
        return found

    @cached_property
    def predictions(self) -> list[Prediction]:
        """The recorded predictions on test rows, the baseline's aside."""
        run = self.run
        return [
            p for p in run.scorings_for(self.rule) if run.test_rows_in(p.rows) and not run.is_baseline(p.fit)
        ]

    @cached_property
    def outputs(self) -> dict[Hashable, ModelOutput]:
        """By the cell, and the count within it."""
        batches: dict[Hashable, list[Prediction]] = defaultdict(list)
        found: dict[Hashable, ModelOutput] = {}
        made = Counter[int]()
        for p in self.run.scorings_for(self.rule):
            if p.result and p.rows and p.rows.within(self.split.test) and not self.run.is_baseline(p.fit):
                parts = batches[p.cell, p.fit, p.method, p.evidence.width(p.result)]
                parts[:] = [p] if p.size == self.size else [*parts, p]
                if sum(part.size for part in parts) == self.size:
                    values = np.vstack([p.evidence.table(part.result or "") for part in parts])
                    made[p.cell] += 1
                    if len(values) == self.size:
                        found["output", p.cell, made[p.cell]] = ModelOutput(
                            [*parts], Watched(values, p.cell, p.task)
                        )
                    parts.clear()
        return found

    def is_output(self, values: Array) -> bool:
        return any(stands_for(values, output.watched.values) for output in self.outputs.values())

    @cached_property
    def scores(self) -> Array:
        """The usual scores of the recorded outputs."""
        outputs = self.outputs.values() if self.data.has_test_labels else ()
        found = [usual_scores(self.truth, output.watched.values) for output in outputs]
        return np.concatenate([np.empty(0), *found])

    def scores_in(self, places: Iterable[Place] | None = None) -> dict[Place, int]:
        """How many scores of recorded outputs each checked value holds."""
        checked = self.checked(None if places is None else set(places))
        small = {
            place: watched.values for place, watched in checked.items() if watched.values.size <= MAX_SCORES
        }
        return {place: int(is_among(values, self.scores).sum()) for place, values in small.items()}

    def _read(self, name: str, value: Any) -> Any:
        """A file that the notebook wrote stands for its columns."""
        if not (name.startswith(FILE_KEY) and isinstance(value, np.ndarray)):
            return value
        rows = self.data.frame.iloc[self.split.test.positions]
        columns = columns_in(value.tobytes(), len(rows))
        ids = [range(len(rows)), *(column for _, column in rows.items() if column.is_unique)]
        if any(_is_shuffled(cells, known) for cells in columns.values() for known in ids):
            # In another order, class labels cannot be matched between runs.
            return {at: cells for at, cells in columns.items() if is_continuous(np.array(cells))}
        return columns

    def _is_exempt(self, task: str | None) -> bool:
        return bool(self.rule and task in self.rule.exempt)

    def _variables(self, part: str) -> list[Any]:
        """As they stood when the split was read."""
        if part not in self._names:
            return [None]
        names, at = self._names[part], self.split.at
        snapshots = zip(self.run.snapshots(at.task or ""), self.run.values(at.task or ""), strict=True)
        values: Mapping[str, Any] = next(
            (values for snapshot, values in snapshots if snapshot.cell == at.cell), {}
        )
        return [look_up(values, name) for name in names]

    def _same_positions(self, first: "HeldOut", part: str) -> bool:
        rows, before = self.split.rows[part], first.split.rows[part]
        ours, theirs = self.positions(part), first.positions(part)
        known, both = theirs >= 0, (ours >= 0) & (theirs >= 0)
        if (ours[both] != theirs[both]).any() or (rows.classes[theirs[known]] != rows.held[known]).any():
            return False
        return bool(rows.may_be(before)[rows.held >= 0].all())


def file_of(place: Place) -> Place | None:
    """The written file of which this is a column, if it is one."""
    task, path = place
    return (task, path.partition(".")[0]) if path.startswith(FILE_KEY) else None


def _is_shuffled(cells: Iterable[Any], known: Iterable[Any]) -> bool:
    ours, theirs = list(map(str, cells)), list(map(str, known))
    return ours != theirs and sorted(ours) == sorted(theirs)
