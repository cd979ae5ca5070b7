"""What a notebook did with its data, with the rows traced. Graded checks see these through `run`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

import numpy as np

from autograder.analysis.tracing.rows import Rows
from autograder.kernel.recorder.matrix import row_hashes
from autograder.model.configurations import configuration
from autograder.model.evidence import Array, Evidence
from autograder.model.values import Described

WINDOW_SAMPLE = 2000


@dataclass(eq=False, kw_only=True)
class Step:
    order: int
    cell: int
    task: str | None
    rows: Rows | None
    """None if they are not the data set's, or cannot be traced to it."""


@dataclass(eq=False, kw_only=True)
class FittedStep(Step):
    """A fit, or arithmetic by hand, that learnt from `rows` and shaped what came after it."""

    name: str
    learns: bool = True
    inputs: "Lineage" = field(default_factory=list)


Lineage = list[list[FittedStep]]
"""What shaped a table. Those in one inner list give the same values, so any may be the true one."""


def ancestors(lineage: Lineage) -> list[FittedStep]:
    """The latest explanation of each part of a lineage, and of theirs in turn, earliest first."""
    found: dict[FittedStep, None] = {}

    def visit(groups: Lineage) -> None:
        for group in groups:
            if group[-1] not in found:
                visit(group[-1].inputs)
                found[group[-1]] = None

    visit(lineage)
    return list(found)


def leaking_steps(lineage: Lineage, leaks: Callable[[FittedStep], bool]) -> list[FittedStep]:
    """The steps that leak, where no sound one explains the same values."""
    verdicts: dict[FittedStep, list[FittedStep]] = {}

    def through(step: FittedStep) -> list[FittedStep]:
        if step not in verdicts:
            verdicts[step] = search(step.inputs) + ([step] if step.learns and leaks(step) else [])
        return verdicts[step]

    def search(groups: Lineage) -> list[FittedStep]:
        return list(
            dict.fromkeys(step for group in groups if all(map(through, group)) for step in through(group[-1]))
        )

    return search(lineage)


@dataclass(eq=False, kw_only=True)
class OnTables:
    evidence: Evidence = field(repr=False)
    table: str | None
    target: str | None
    search: str | None
    """The search that it was a part of."""

    @property
    def X(self) -> Array | None:
        return self.evidence.table(self.table) if self.table else None

    @property
    def y(self) -> Array | None:
        return self._vector(self.target)

    @property
    def size(self) -> int:
        return self.evidence.length(self.table) if self.table else 0

    @property
    def width(self) -> int:
        return self.evidence.width(self.table) if self.table else 0

    def _vector(self, key: str | None) -> Array | None:
        if key is None:
            return None
        values = self.evidence.table(key)
        return values[:, 0] if values.shape[1] == 1 else values


@dataclass(eq=False, kw_only=True)
class Fit(FittedStep, OnTables):
    id: str
    role: str
    model: Described
    sources: dict[int, int] = field(default_factory=dict)
    """The data set's column behind each of its columns, where known. The target comes last."""
    updates: int = 0
    learned: str | None = None
    """A digest of its result, where the settings and rows do not fix that."""
    own: bool = False
    """Whether the class is the student's."""
    before: "Fit | None" = None
    """The state that this one trained on from."""
    seen: Rows | None = None
    """Its rows, and those of the states before it."""
    reads_features: bool = True
    """False for a fit that is no model of the target, such as a trend line on a parity plot."""
    predictions: "list[Prediction]" = field(default_factory=list)

    @cached_property
    def steps(self) -> "list[Fit]":
        """The transformers before it, whether in a pipeline or applied one by one."""
        return [step for step in ancestors(self.inputs) if isinstance(step, Fit)]

    @property
    def first_step(self) -> "Fit":
        return next(iter(self.steps), self)

    @cached_property
    def configuration(self) -> Hashable:
        return configuration([*(step.model for step in self.steps), self.model])

    def tells_apart(self, training: Rows, test: Rows) -> bool:
        """Whether its labels only say which side of this split a row is on, as in adversarial validation."""
        if not self.rows or self.role == "transformer" or (labels := self.y) is None:
            return False
        if labels.shape != (len(self.rows),) or len(values := np.unique(labels)) != 2:
            return False
        one, other = (self.rows.take(np.flatnonzero(labels == value)) for value in values)
        sides = ((one, other), (other, one))
        return any(a.within(training) and b.within(test) and b.beyond(training, test) for a, b in sides)

    def may_look_back_at(self, step: FittedStep) -> bool:
        """A test window starts among a series' training rows, which a step may see if it stops short."""
        if not isinstance(step, Fit) or step.rows is None or step.rows.possible[[0, -1]].all():
            return False
        return is_windows(self.X) and not is_windows(step.X)

    @cached_property
    def is_constant(self) -> bool:
        """Whether it predicts the same for every row."""
        outputs = [p.output for p in self.predictions if p.result and p.size > 1]
        return bool(outputs) and all(output is not None and (output == output[0]).all() for output in outputs)

    @property
    def training(self) -> int:
        """Equal for the same settings on the same rows, in whatever order."""
        return self._hashes[0]

    @property
    def state(self) -> int:
        """Equal for the same training with the same seeds and, where that is known, the same result."""
        return self._hashes[1]

    @cached_property
    def _hashes(self) -> tuple[int, int]:
        history, fit = [], self.before
        while fit and "_hashes" not in vars(fit):
            history.append(fit)
            fit = fit.before
        for earlier in reversed(history):  # oldest first, since a chain is too long to recurse along
            vars(earlier)["_hashes"] = earlier._hashes
        if (table := self.X) is None:
            return hash(self.id), hash(self.id)
        if self.y is not None and len(self.y) == len(table):
            table = np.column_stack([table, self.y])
        rows, chain = np.sort(row_hashes(table)).tobytes(), [*self.steps, self]
        training = hash((self.configuration, rows, self.updates, self.before and self.before.training))
        seeded = configuration([step.model for step in chain], seeds=True)
        learned = tuple(step.learned for step in chain)
        return training, hash((training, seeded, learned, self.before and self.before.state))


@dataclass(eq=False, kw_only=True)
class Prediction(Step, OnTables):
    fit: Fit | None
    name: str
    method: str
    result: str | None
    steers: bool = False
    scored: bool = False
    scored_as_best_guess: bool = False
    """The pinball loss suits one quantile, but any other metric ranks all models alike."""
    inputs: Lineage = field(default_factory=list)

    @property
    def output(self) -> Array | None:
        return self._vector(self.result)

    @cached_property
    def on_a_grid(self) -> bool:
        """Some points of a grid for drawing may happen to be rows of the data set."""
        return not (self.rows and self.rows.distinctive and not self.rows.foreign) and is_grid(self.X)

    @property
    def watched(self) -> bool:
        """Whether the rows were scored at every round of training, as by early stopping."""
        return self.steers or self.method in ("eval_set", "evals") or self.method.startswith("staged_")

    @cached_property
    def held_out(self) -> bool:
        """Whether these are rows kept from the model, as a fold's or the test rows are."""
        if not (self.rows and self.fit and (seen := self.fit.seen)):
            return False
        if self.rows.distinctive:
            return bool(self.rows.may_be(seen).mean() <= 0.9) and not seen.within(self.rows)
        return self.table != self.fit.table and not self.rows.shared_with(seen)


@dataclass(eq=False, kw_only=True)
class Split(Step):
    """A hold-out split, or one fold."""

    splitter: str
    search: str | None
    table: str
    indices: list[Array]
    """Each part's positions in the table that was divided, training part first."""
    parts: list[Rows]
    """Each part's rows. Empty if the table is not the data set's."""
    inputs: Lineage = field(default_factory=list)
    """What shaped the table, on its first split."""


def is_grid(table: Array | None) -> bool:
    """Whether it is evenly spaced values, made for drawing."""
    if table is None or len(table) < 3:
        return False
    spaced = []
    for column in table.T:
        values, counts = np.unique(column, return_counts=True)
        gaps = np.diff(values)
        if len(gaps):
            spaced.append(len(gaps) > 1 and np.ptp(counts) == 0 and np.allclose(gaps, gaps[0], rtol=0.01))
    # A table in order of one evenly spaced column, such as time, is data if the others do not follow it.
    turns = (np.diff(np.sign(np.diff(table, axis=0)), axis=0) != 0).mean(axis=0)
    return any(spaced) and bool(all(spaced) or (turns < 0.25).all())


def is_windows(table: Array | None) -> bool:
    """Whether one column repeats another's values in other rows, as the lags of a series do."""
    if table is None:
        return False
    columns = [(column, np.unique(column)) for column in table[:WINDOW_SAMPLE].T]
    varied = [(column, values) for column, values in columns if 4 * len(values) > len(column)]
    return any(
        ((values[np.searchsorted(values[:-1], one)] == one) & (one != other)).mean() > 0.9
        for (one, _), (other, values) in permutations(varied, 2)
    )
