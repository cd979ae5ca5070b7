"""Sorts a data set's scorings by the rows scored, and tells folds and validation rows from a final test."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from autograder.judge.flow import Flow
from autograder.judge.invariants.leaks import scorings
from autograder.judge.partitions import HOLD_OUTS
from autograder.judge.steps import Fitting, Prediction, is_grid
from autograder.judge.tracing.rows import Rows

MIN_TEST_ROWS = 10
MIN_ROTATION = 3


@dataclass(eq=False)
class HoldOut:
    """Rows kept from training, and the predictions that were made on them."""

    rows: Rows
    predictions: list[Prediction] = field(default_factory=list)
    fold: bool = False

    @cached_property
    def models(self) -> list[Fitting]:
        """One fit for each fitted state, baselines aside."""
        fits = (p.fit for p in self.predictions if p.fit and not is_baseline(p.fit))
        return list({fit.state: fit for fit in fits}.values())

    @cached_property
    def configurations(self) -> set[Hashable]:
        return {fit.configuration for fit in self.models}

    @property
    def looks(self) -> int:
        return len(self.models) + sum(prediction.watched for prediction in self.predictions)


class Study:
    """How the models of one data set were scored."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.scorings = [p for p in scorings(flow) if p.rows and p.fit and p.fit.seen and not _is_drawing(p)]
        self._by_rows: dict[bytes, HoldOut] = {}
        self.hold_outs: list[HoldOut] = []
        for prediction in self.scorings:
            if prediction.rows and prediction.held_out:
                self._hold_out(prediction.rows).predictions.append(prediction)
        self._mark_folds()

    def named(self, rows: Rows) -> HoldOut | None:
        if found := self._by_rows.get(_key(rows)):
            return found
        large = len(rows) >= MIN_TEST_ROWS
        return next((held for held in self.hold_outs if large and held.rows.same_as(rows)), None)

    def kept_apart_from(self, held: HoldOut) -> list[HoldOut]:
        """Other held-out rows that played no part in `held`'s scores, and so can still judge the outcome."""
        searched = all(prediction.search for prediction in held.predictions)
        enough = 1 if searched else min(max(MIN_TEST_ROWS, len(held.rows) // 10), len(held.rows))
        used = [
            held.rows,
            *(p.fit.seen for p in held.predictions[:1] + held.predictions[-1:] if p.fit and p.fit.seen),
        ]
        return [
            other
            for other in self.hold_outs
            if other is not held
            and len(other.rows) >= enough
            and not (
                other.fold and held.fold and not searched and other.configurations == held.configurations
            )
            and all(10 * other.rows.shared_with(rows) < len(other.rows) for rows in used)
        ]

    def is_validation(self, held: HoldOut) -> bool:
        """Whether choices made on these rows are put to a test on rows that were looked at less."""
        fewer = any(other.looks < held.looks for other in self.hold_outs)
        return fewer and any(other.looks < held.looks for other in self.kept_apart_from(held))

    def _hold_out(self, rows: Rows) -> HoldOut:
        if (held := self.named(rows)) is None:
            self.hold_outs.append(held := HoldOut(rows))
        self._by_rows[_key(rows)] = held
        return held

    def _mark_folds(self) -> None:
        folds, reserved = [], []
        for division in self.flow.divisions:
            parts = division.parts[1:] if division.rows else []
            once = division.splitter.endswith(HOLD_OUTS) and not division.search
            (reserved if once else folds).extend(parts)
        for held in filter(None, map(self.named, folds)):
            held.fold = True
        for held in self.hold_outs:
            held.fold |= all(prediction.search for prediction in held.predictions)
        # Folds cut by hand, or repeated random splits: the same models are scored on several sets in turn.
        loose = [held for held in self.hold_outs if not held.fold and held.models]
        for held in loose:
            turns = (o for o in loose if held.configurations <= o.configurations and _trained_on(o, held))
            held.fold = sum(1 for _ in zip(range(MIN_ROTATION), turns, strict=False)) >= MIN_ROTATION - 1
        for rows in reserved:
            self._hold_out(rows)


def is_baseline(fit: Fitting) -> bool:
    return fit.name.startswith("Dummy")


def _trained_on(scored: HoldOut, rows: HoldOut) -> bool:
    seen = scored.models[0].seen
    return scored is not rows and seen is not None and rows.rows.may_be(seen).mean() > 0.5


def _is_drawing(prediction: Prediction) -> bool:
    blurred = prediction.rows is None or prediction.rows.foreign or not prediction.rows.sharp
    return bool(blurred) and not prediction.scored and is_grid(prediction.X)


def _key(rows: Rows) -> bytes:
    return np.sort(rows.positions).tobytes()
