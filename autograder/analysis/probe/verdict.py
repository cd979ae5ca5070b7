"""Tries one change after another until the predictions are shown to move, or to stay."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from autograder.analysis.probe.changes import Change, Changes
from autograder.analysis.probe.comparison import are_equal, ignores_the_rows, is_continuous, rows_moved
from autograder.analysis.probe.table import SplitTable
from autograder.model.counting import counted
from autograder.model.evidence import Array
from autograder.model.probe import Outcome, Probe

ON_A_COPY = "We could not see how the test rows were predicted, so we ran the notebook with them changed."


@dataclass(frozen=True)
class Watched:
    values: Array
    cell: int
    task: str | None
    accuses: bool = True
    """False where the assignment may allow it to move, so that a person decides."""


@dataclass
class ProbeRun:
    """What one run left. A key names the same value in every run."""

    predictions: dict[Hashable, Watched] = field(default_factory=dict)
    fixed: dict[Hashable, Watched] = field(default_factory=dict)
    """Values that should owe nothing to the test rows. They show where a change begins."""
    failed_cells: set[int] = field(default_factory=set)
    random_states: dict[int, str] = field(default_factory=dict)
    """By cell."""
    hides_generators: bool = False
    """Whether it may draw random numbers that `random_states` does not cover, as to break ties."""
    same_split: bool = True


class _Unclear(Exception):
    """This change proves nothing. The message says why."""


class _Decided(Exception):
    def __init__(self, outcome: Outcome, message: str, at: Watched | None) -> None:
        self.outcome, self.message, self.at = outcome, message, at


class Experiment:
    def __init__(
        self, table: SplitTable, truth: Array, first: ProbeRun, run: Callable[[Change | None], ProbeRun]
    ) -> None:
        """`first` is a run on the true data, and `truth` holds its test labels. `run(None)` repeats it."""
        self._table, self._truth, self._first, self._run = table, truth, first, run
        self._doubts: list[str] = []

    def result(self) -> Probe:
        last = max(self._first.predictions.values(), key=lambda watched: watched.cell, default=None)
        try:
            if self._all_stay():
                return (
                    _probe("unchanged", _UNCHANGED, last) if last else _probe("no_predictions", _NONE, None)
                )
        except _Decided as decided:
            return _probe(decided.outcome, decided.message, decided.at or last)
        doubt = next(iter(self._doubts), "Too few of them can be told apart from other rows.")
        return _probe("undecided", f"{ON_A_COPY} {doubt}", last)

    def _all_stay(self) -> bool:
        changes = Changes(self._table)
        both = self._stays(changes.features_and_labels())
        # A choice among a few models can fall the same way by chance, so one change is never enough.
        again = self._stays(changes.like_training_rows())
        watched = self._first.predictions.values()
        if watched and not any(is_continuous(one.values[:, 0]) for one in watched):
            again |= self._stays(changes.like_watched_rows())
        if both and not self._table.in_class_folders:
            return True
        features = (
            both
            or again
            or any(
                self._stays(way(), last_resort=True) for way in (changes.features, changes.features_slightly)
            )
        )
        return features and any(
            self._stays(way(), last_resort=True) for way in (changes.labels, changes.places)
        )

    def _stays(self, change: Change | None, last_resort: bool = False) -> bool:
        if change is None:
            return False
        try:
            self._compare(change, self._run(change), last_resort)
        except _Unclear as doubt:
            self._doubts.append(str(doubt))
            return False
        return True

    def _compare(self, change: Change, changed: ProbeRun, last_resort: bool) -> None:
        first = self._first
        broken = min(changed.failed_cells - first.failed_cells, default=None)
        stopped = f"Cell {broken} stopped on the changed rows." if broken else ""
        if not changed.same_split:
            raise _Unclear(stopped or "It then held out other rows, so the runs cannot be compared.")
        if not first.predictions:
            if not (moved_values := list(self._moved_values(changed))):
                return
            raise _Decided("undecided", f"{ON_A_COPY} {_VALUES_MOVED}", moved_values[0])
        counts = {
            key: rows_moved(watched.values, changed.predictions[key].values, change, self._truth)
            if key in changed.predictions
            else None
            for key, watched in first.predictions.items()
        }
        moved = {key: count for key, count in counts.items() if count}
        if not moved and None not in counts.values():
            # A forecast rightly ignores the rows that it is for.
            for key, watched in first.predictions.items() if self._table.order is None else ():
                if ignores_the_rows(watched.values, changed.predictions[key].values, change):
                    raise _Unclear(stopped or "Not even the predictions for the changed rows moved.")
            return
        key = min(
            moved or counts, key=lambda key: (not first.predictions[key].accuses, first.predictions[key].cell)
        )
        watched = first.predictions[key]
        if broken and broken <= watched.cell:
            raise _Unclear(stopped)
        if not self._repeats():
            raise _Decided("undecided", f"{ON_A_COPY} {_NOT_REPEATABLE}", watched)
        if not moved:
            raise _Unclear(stopped or "Its predictions could not be matched with those of the first run.")
        if self._drew_other_numbers(changed, watched.cell):
            if last_resort:
                raise _Decided("undecided", f"{ON_A_COPY} {_OTHER_NUMBERS}", watched)
            raise _Unclear(_OTHER_NUMBERS)
        may_break_ties = changed.hides_generators and not is_continuous(watched.values[:, 0])
        earlier = (value for value in self._moved_values(changed) if value.cell < watched.cell)
        start = next(earlier, watched)
        raise _Decided(
            "moved" if change.accuses and watched.accuses and not may_break_ties else "undecided",
            _moved(moved[key], change, self._table, start),
            start,
        )

    @cached_property
    def _repeated(self) -> ProbeRun:
        return self._run(None)

    def _repeats(self) -> bool:
        again = self._repeated.predictions
        return self._repeated.same_split and all(
            key in again and are_equal(watched.values, again[key].values)
            for key, watched in self._first.predictions.items()
        )

    def _drew_other_numbers(self, changed: ProbeRun, last_cell: int) -> bool:
        """A sample of one class for a plot uses up more or fewer of them, and shifts all that follow."""
        states = self._repeated.random_states
        return any(
            changed.random_states.get(cell) != state for cell, state in states.items() if cell <= last_cell
        )

    def _moved_values(self, changed: ProbeRun) -> Iterator[Watched]:
        """Earliest first. One that differs from run to run, such as a time taken, is left out."""
        for key, value in sorted(self._first.fixed.items(), key=lambda item: item[1].cell):
            if key in changed.fixed and not are_equal(value.values, changed.fixed[key].values):
                again = self._repeated.fixed.get(key)
                if again and are_equal(value.values, again.values):
                    yield value


_UNCHANGED = (
    "Your predictions for test rows stayed the same when we changed the other test rows and the test labels."
)
_NONE = (
    "No prediction for the test rows was found, and your results stayed the same when we changed those rows."
)
_VALUES_MOVED = "No prediction for them was found, but results changed that should not depend on them."
_NOT_REPEATABLE = "Its predictions changed, but they also differ between two runs on the same data."
_OTHER_NUMBERS = "Its predictions changed, but it also drew other random numbers, which could be the cause."


def _moved(count: int, change: Change, table: SplitTable, start: Watched) -> str:
    relabelled = (change.sources[:, table.target] != change.rows).any()
    own_labels = relabelled and not set(change.rows.tolist()).isdisjoint(table.test[change.before].tolist())
    if table.order is not None:
        what = "later test rows" + " and test labels" * bool(own_labels)
    elif len(change.altered):
        what = "the other test rows" + " and the test labels" * bool(own_labels)
    else:
        what = "the test labels" if relabelled and change.accuses else "which label each test row has"
    where = f"task {start.task}" if start.task else f"cell {start.cell}"
    return (
        f"Your predictions for {counted(count, 'test row')} changed when we changed only {what}. "
        f"The change first shows in {where}."
    )


def _probe(outcome: Outcome, message: str, at: Watched | None) -> Probe:
    return Probe(outcome=outcome, message=message, cell=at.cell if at else None, task=at.task if at else None)
