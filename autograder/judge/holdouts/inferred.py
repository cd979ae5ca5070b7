"""Sorts a data set's scorings by the rows scored, and tells folds and validation rows from a final test."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from autograder.analysis.flow import Flow
from autograder.analysis.selection import Selections
from autograder.analysis.steps import Fit, Prediction, Split
from autograder.analysis.tracing.rows import Rows, joined
from autograder.judge.holdouts.declared import HOLD_OUTS
from autograder.judge.holdouts.scorings import MIN_TEST_ROWS, Scorings, is_baseline
from autograder.judge.holdouts.sweeps import Sweep, alternatives, own_settings, seeds_among, sweep_among
from autograder.kernel.recorder.matrix import row_hashes
from autograder.model.evidence import Array

MIN_FOLDS = 3
MIN_CHECKPOINTS = 3
STRAY_SHARE = 0.1
"""Of a set of rows: equal rows and blurred traces can put this many on the wrong side."""


@dataclass(eq=False)
class HoldOut:
    """Rows kept from training, and the predictions that were made on them."""

    rows: Rows
    predictions: list[Prediction] = field(default_factory=list)
    fold: bool = False
    reserved: bool = False
    """Whether a call such as `train_test_split` set it aside."""
    labelled: bool = True
    """False where the notebook lacks the answers, and so cannot have scored it."""

    @cached_property
    def models(self) -> list[Fit]:
        """One fit for each fitted state, baselines aside."""
        states: dict[int, Fit] = {}
        for fit in (p.fit for p in self.predictions if p.fit and not is_baseline(p.fit)):
            states.setdefault(fit.state, fit)
        return list(states.values())

    @cached_property
    def configurations(self) -> set[Hashable]:
        return {fit.configuration for fit in self.models}

    @cached_property
    def alternatives(self) -> list[Fit]:
        return alternatives(self.models, self.predictions)

    @cached_property
    def sweep(self) -> Sweep | None:
        """A search's winner was chosen elsewhere, so it is no part of one."""
        searched = {p.fit for p in self.predictions if p.search}
        fits = [fit for fit in self.models if self.labelled and (fit.search is None or fit in searched)]
        return sweep_among(fits, {p.fit for p in self.predictions if p.fit and p.scored})

    @property
    def seeds(self) -> Sweep | None:
        scored = {p.fit for p in self.predictions if p.scored}
        return seeds_among([fit for fit in self.models if fit in scored])

    @property
    def looks(self) -> tuple[int, int]:
        watched = sum(prediction.watched for prediction in self.predictions)
        return (len(self.alternatives), len(self.models) + watched) if self.labelled else (0, 0)

    @property
    def gives_a_score(self) -> bool:
        sizeable = self.fold or self.reserved or len(self.rows) >= MIN_TEST_ROWS
        return self.labelled and any(sizeable or prediction.scored for prediction in self.predictions)

    def first_by(self, fit: Fit) -> Prediction:
        return next(p for p in self.predictions if p.fit and p.fit.state == fit.state)

    def checkpoints(self) -> tuple[Prediction | None, bool]:
        """A look at one model well into its training, and whether the last look was at an earlier state."""
        looks: dict[Fit | None, int] = {None: 0}
        passed: set[Fit | None] = set()
        at = None
        for prediction in self.predictions:
            if (fit := prediction.fit) and fit not in looks:
                earlier = fit.before
                while earlier and earlier not in looks:
                    earlier = earlier.before
                looks[fit] = looks[earlier] + 1
                passed.add(earlier)
                at = at or (prediction if looks[fit] >= MIN_CHECKPOINTS else None)
        return at, self.predictions[-1].fit in passed

    def is_apart_from(self, rows: Rows) -> bool:
        return self.rows.shared_with(rows) < STRAY_SHARE * len(self.rows)


class HoldOuts:
    """How the models of one data set were scored."""

    def __init__(self, flow: Flow) -> None:
        self.flow, self.scorings, self.selections = flow, Scorings(flow), Selections(flow)
        self.finished = not any(cell.error for cell in flow.evidence.log.cells)
        self.notebook_has_a_test = False
        """Whether a model of any data set in the notebook has a held-out score."""
        self._by_rows: dict[bytes, HoldOut] = {}
        self.hold_outs: list[HoldOut] = []
        for predictions in _batches(filter(self.scorings.is_held_out, self.scorings.traced)):
            rows = joined(*{p.table: p.rows for p in predictions if p.rows}.values())
            self._hold_out(rows).predictions.extend(predictions)
        for held in self.hold_outs:
            held.labelled = not all(map(self.scorings.is_unlabelled, held.predictions))
        self._mark_splits()
        self._mark_repeated_splits()
        self.scored = [held for held in self.hold_outs if held.gives_a_score]
        self.scored_by = {prediction: held for held in self.scored for prediction in held.predictions}

    @cached_property
    def tests(self) -> list[HoldOut]:
        """Those that give a final score."""
        return [held for held in self.scored if not held.fold and not self.is_validation(held)]

    def named(self, rows: Rows) -> HoldOut | None:
        if found := self._by_rows.get(_key(rows)):
            return found
        # Traced through other columns, the same rows can have another key.
        others = (held for held in self.hold_outs if held.rows.classes is not rows.classes)
        return next((held for held in others if len(rows) >= MIN_TEST_ROWS and held.rows.same_as(rows)), None)

    def kept_apart_from(self, held: HoldOut) -> Iterator[HoldOut]:
        """Other held-out rows that played no part in `held`'s scores, and so can still judge the outcome."""
        searched = all(prediction.search for prediction in held.predictions)
        enough = 1 if searched else min(max(MIN_TEST_ROWS, len(held.rows) // 10), len(held.rows))
        ends = held.predictions[:1] + held.predictions[-1:]
        used = [held.rows, *(p.fit.seen for p in ends if p.fit and p.fit.seen)]
        for other in self.hold_outs:
            twin = other.fold and held.fold and not searched and other.configurations == held.configurations
            large = other.reserved or len(other.rows) >= enough
            if other is not held and large and not twin and all(map(other.is_apart_from, used)):
                yield other

    def is_validation(self, held: HoldOut) -> bool:
        """Whether the choices made on these rows are put to a test on others."""
        return any(_can_judge(other, held) for other in self.kept_apart_from(held))

    def test_rows_in(self, rows: Rows) -> int:
        tests = [held.rows for held in self.tests or self.hold_outs if not held.fold][:3]
        return max((len(test) if rows.same_as(test) else rows.shared_with(test) for test in tests), default=0)

    def has_rows_apart(self, held: HoldOut, seen: Rows) -> bool:
        """Whether a step that saw `held` among these rows left others, which still give a fair score."""
        if held in self.tests and seen.same_as(held.rows):
            return False
        if held.fold and (self.scorings.untraced or len(seen) < (1 - STRAY_SHARE) * len(self.flow.table)):
            return True
        return any((o.labelled or held.fold) and o.is_apart_from(seen) for o in self.kept_apart_from(held))

    def other_test(self, held: HoldOut, at: Prediction) -> str:
        """Why a choice made on these rows may yet have been tested on others, if it may."""
        size = len(self.flow.table)
        unused = size - len(held.rows) - len((at.fit and at.fit.seen) or ())
        if any(p.order > at.order for p in self.scorings.untraced):
            return "That is sound if the other rows predicted later, which cannot be traced, are the test."
        broke = not self.finished and unused >= STRAY_SHARE * size
        return "The notebook broke, perhaps before it tested on other rows." * broke

    def unvalidated_sweep(self, held: HoldOut) -> Sweep | None:
        """The winners of several rounds of validation, each tested in its turn, are models side by side."""
        if held.sweep is None or len({fit.cell for fit in held.sweep.fits}) < len(held.sweep.fits):
            return held.sweep
        others = [fit for other in self.scored if other is not held and other.sweep for fit in other.models]
        validated = {own_settings(fit): fit.order for fit in sorted(others, key=lambda fit: -fit.order)}
        rest = [fit for fit in held.sweep.fits if validated.get(own_settings(fit), fit.order) >= fit.order]
        return sweep_among(rest, set())

    def untested_sweep(self) -> HoldOut | None:
        """A fold with a sweep whose winner no other rows test. An outer fold tests a search's winner."""
        nested = any(p.fit and p.fit.search != p.search for p in self.scored_by)
        if nested or self.tests or self.scorings.untraced:
            return None
        held = next((held for held in self.scored if held.fold and held.sweep), None)
        return None if held is None or self.is_validation(held) else held

    def _hold_out(self, rows: Rows) -> HoldOut:
        if (held := self.named(rows)) is None:
            self.hold_outs.append(held := HoldOut(rows))
        self._by_rows[_key(rows)] = held
        return held

    def _mark_splits(self) -> None:
        for held in self.hold_outs:
            held.fold = all(prediction.search for prediction in held.predictions)
        for split in self.flow.splits:
            for rows in self._held_parts(split):
                if split.splitter.endswith(HOLD_OUTS) and not split.search:
                    self._hold_out(rows).reserved = True
                elif fold := self.named(rows):
                    fold.fold = True

    def _held_parts(self, split: Split) -> Iterator[Rows]:
        """Where only some rows can be traced, a part may be traced otherwise when a model is given it."""
        for rows, indices in zip(split.parts[1:], split.indices[1:], strict=False):
            if rows.foreign and not self.named(rows):
                part = self.flow.evidence.table(split.table)[indices]
                yield self._rows_by_content.get(_content(part), rows)
            else:
                yield rows

    @cached_property
    def _rows_by_content(self) -> dict[int, Rows]:
        table = self.flow.evidence.table
        return {_content(table(key)): rows for key, rows in self.flow.traced_tables() if self.named(rows)}

    def _mark_repeated_splits(self) -> None:
        """Folds cut by hand, or repeated splits: the same models are scored on several sets in turn."""
        loose = [held for held in self.hold_outs if not held.fold and held.models]
        for held in loose:
            turns = (o for o in loose if held.configurations <= o.configurations and _take_turns(held, o))
            held.fold = 1 + len(list(islice(turns, MIN_FOLDS))) >= MIN_FOLDS


def _batches(predictions: Iterable[Prediction]) -> Iterable[list[Prediction]]:
    """Rows that one cell gives a model a few at a time are one set."""
    batches: dict[Hashable, list[Prediction]] = defaultdict(list)
    for p in predictions:
        batches[(p.fit, p.cell) if p.size < MIN_TEST_ROWS and not p.scored else p].append(p)
    return batches.values()


def _can_judge(other: HoldOut, held: HoldOut) -> bool:
    if other.sweep:  # spoilt too, but if that came later it is a fault of its own
        return held.predictions[-1].order < other.first_by(other.sweep.fits[0]).order
    return bool(held.sweep) or other.looks < held.looks


def _take_turns(one: HoldOut, other: HoldOut) -> bool:
    """Whether either's rows trained the model that was scored on the other's."""
    pairs = ((one.rows, other.models[0].seen), (other.rows, one.models[0].seen))
    return one is not other and any(seen and rows.may_be(seen).mean() > 0.5 for rows, seen in pairs)


def _content(table: Array) -> int:
    return hash(row_hashes(table).tobytes())


def _key(rows: Rows) -> bytes:
    return np.sort(rows.positions).tobytes()
