"""The student's own split: from the declared variables, or failing that from the split that the run made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Step
from autograder.analysis.tracing.rows import Rows, every_row, joined
from autograder.course.invariants import Partitions
from autograder.judge.paths import look_up
from autograder.kernel.recorder.matrix import to_matrix
from autograder.kernel.recorder.words import words_of
from autograder.model.events import Snapshot
from autograder.model.evidence import Array
from autograder.model.values import Described, Values

HOLD_OUTS = ("train_test_split", "random_split", "ShuffleSplit")


@dataclass(eq=False)
class DeclaredSplit:
    at: Step
    rows: dict[str, Rows]
    """By `train`, `validation` and `test`."""
    untraced: list[str] = field(default_factory=list)
    """The variables whose rows could not be traced."""
    from_files: bool = False
    """Whether the data arrived split. The rows are then in the files' order, and no cell made the split."""
    _counts: dict[Rows, int] = field(default_factory=dict)

    @classmethod
    def of_files(cls, size: int, test: Array) -> "DeclaredSplit":
        whole = every_row(size)
        parts = {"train": whole.take(np.arange(test[0])), "test": whole.take(test)}
        return cls(Step(order=-1, cell=0, task=None, rows=None), parts, from_files=True)

    @property
    def test(self) -> Rows:
        return self.rows["test"]

    @cached_property
    def development(self) -> Rows:
        return joined(*(rows for part, rows in self.rows.items() if part != "test"))

    def name_of(self, part: str) -> str:
        if part != "train":
            return part
        return "training" if "validation" in self.rows or self.from_files else "development"

    def test_rows_in(self, rows: Rows | None) -> int:
        """How many of these can be nothing but test rows. The whole test set counts whole, twins and all."""
        if rows and rows not in self._counts:
            certain = rows.beyond(self.development, self.test)
            whole = certain and len(rows) >= len(self.test) and self.test.within(rows)
            self._counts[rows] = len(self.test) if whole else certain
        return self._counts[rows] if rows else 0


class PartitionFinder:
    def __init__(self, declared: Partitions, flow: Flow) -> None:
        self._declared, self._flow = declared, flow
        self._found: DeclaredSplit | None = None
        self._read: list[Any] = []

    def see(self, snapshot: Snapshot, at: Step) -> None:
        """A later task's variables count only if they put right the split before any model used it."""
        found, own_task = self._found, snapshot.task == self._declared.task
        usable = found is not None and not found.untraced
        if (
            usable
            and any(fit.role == "model" and fit.rows for fit in self._flow.fits)
            and not self._same_task(at)
        ):
            return
        roots = [name.split(".")[0] for names in self._declared.variables.values() for name in names]
        encoded = [snapshot.values.get(root) for root in roots]
        if encoded == self._read:
            return
        self._read = encoded
        parts = self._parts(Values(snapshot.values, self._flow.evidence.arrays), at)
        if parts is None or (found and parts.untraced):
            return
        if not (found and usable) or own_task or not parts.test.same_as(found.test):
            self._found = parts

    def result(self) -> DeclaredSplit | None:
        if self._found:
            return self._found
        names = list(self._declared.variables)
        for split in self._flow.splits:
            whole = split.rows and split.rows.possible.mean() > 0.9
            if whole and split.splitter.endswith(HOLD_OUTS) and len(split.parts) == len(names):
                return DeclaredSplit(split, dict(zip(names, split.parts, strict=True)))
        return None

    def _same_task(self, at: Step) -> bool:
        """Whether this is the splitting task again, with no model fitted between its two runs of cells."""
        models = (fit for fit in self._flow.fits if fit.role == "model" and fit.rows)
        return at.task == self._declared.task and all(fit.task == at.task for fit in models)

    def _parts(self, values: Mapping[str, Any], at: Step) -> DeclaredSplit | None:
        parts = DeclaredSplit(at, {})
        for part, names in self._declared.variables.items():
            variables = [look_up(values, name) for name in names]
            features, target = tables(*variables)
            if features is None:
                return None
            if rows := self._flow.declare(features, target, words_of(variables[0]), at):
                parts.rows[part] = rows
            else:
                parts.untraced.append(names[0])
        return parts


def tables(features: Any, target: Any = None) -> tuple[Array | None, Array | None]:
    """Features and target as the recorder would have stored them. A torch data set holds both."""
    if isinstance(features, Described):
        features, target = features.attributes.get("features"), features.attributes.get("target")
    return to_matrix(features), to_matrix(target)
