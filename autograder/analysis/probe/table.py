"""A data set as the probe must treat it: which rows and columns it may change, and in what order."""

import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from autograder.analysis.tracing.rows import Rows
from autograder.model.evidence import Array

FEW_VALUES = 20
MOSTLY_LATER = 0.9
FINE_ORDER = 4
"""With fewer distinct values among the test rows, a column cannot tell earlier ones from later."""
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|unnamed: 0)|.*[a-z](Id|ID)")


@dataclass(frozen=True, eq=False)
class SplitTable:
    frame: pd.DataFrame
    target: int
    training: Array
    """The positions of the rows that are no test rows."""
    test: Array
    """The position of each test row, in the notebook's order. -1 where equal rows leave it open."""
    declared: Collection[int] = ()
    """Columns that hold groups or times, or that pick the data set's rows."""
    groups: Array | None = None
    times: Array | None = None
    truth: Array | None = None
    """The test labels as the notebook holds them, if it does."""
    texts: Collection[int] = ()
    """Columns of free text. They are reworded, since a copy would repeat a row."""
    pixels: Collection[int] = ()
    """Columns whose few values are no categories."""
    in_class_folders: bool = False
    """Then no label can change, and the rows' order means nothing."""

    @cached_property
    def codes(self) -> Array:
        """Each value's rank in its column, or -1 for a missing one."""
        codes = np.empty(self.frame.shape, np.int32, order="F")
        for at, (_, column) in enumerate(self.frame.items()):
            codes[:, at] = pd.factorize(
                column if _is_numeric(column) else column.astype("string"), sort=True
            )[0]
        return codes

    @cached_property
    def measured(self) -> set[int]:
        """The numeric columns with too many values to be categories."""
        found = set(self.pixels)
        for at, (_, column) in enumerate(self.frame.items()):
            if at not in found and _is_numeric(column):
                whole = bool((column.dropna() % 1 == 0).all())
                if self.codes[:, at].max() >= max(FEW_VALUES, len(column) // 10 if whole else 0):
                    found.add(at)
        return found

    @cached_property
    def features(self) -> list[int]:
        """The columns that may be changed, beside the target. A split may rest on the others."""
        kept = {self.target, *self.declared, *self.texts, *self._dates, *self._dividing, *self._identifiers}
        kept |= self._row_ids
        return [at for at in range(self.frame.shape[1]) if at not in kept]

    @cached_property
    def changeable(self) -> Array:
        """For each test row, whether it may be changed. A notebook may drop a row for repeating another."""
        columns = self.key or self.features
        if self.measured.isdisjoint(self.features):  # among categories alone, equal features are chance
            columns = list(range(self.frame.shape[1]))
        repeated = self._repeated(columns) | (self._repeated([*self.texts]) if self.texts else False)
        return np.asarray((self.test >= 0) & ~repeated[self.test])

    @cached_property
    def key(self) -> list[int]:
        """Two columns that tell most rows apart. Rows that agree in them may be one sample."""
        measured = sorted(self.measured.intersection(self.features).difference(self.pixels))
        richest = sorted(measured, key=lambda at: -self.codes[:, at].max())[:2]
        return (
            richest
            if len(richest) == 2 and self._repeated(richest)[self._known].sum() < 0.8 * len(self._known)
            else []
        )

    @cached_property
    def holds_labels(self) -> bool:
        """Whether a test row's label is its own target, and not, say, the next day's."""
        if self.truth is None or np.isnan(self.truth).all():
            return True
        target, truth = self.frame.iloc[self._known, self.target], self.truth[self.test >= 0]
        if self.target not in self.measured:
            return bool(pd.Series(truth).groupby(target.to_numpy()).nunique().le(1).all())
        if self.order is not None:
            return bool(np.allclose(target, truth, rtol=1e-6, equal_nan=True))
        steps = np.diff(truth[np.argsort(target.to_numpy(), kind="stable")])
        return bool((steps >= 0).all() or (steps <= 0).all())

    @cached_property
    def order(self) -> Array | None:
        """A time for each row, if the test rows follow the others. They may then draw on earlier ones."""
        if self.in_class_folders:
            return None
        given = [] if self.times is None else [self.times]
        for times in (*given, *self._dates.values()):
            if self._share_later(times) >= MOSTLY_LATER and self._is_fine(times):
                return times
        for at in self._dividing:
            if self._is_fine(times := self.codes[:, at]):
                return times if self._share_later(times) > 0.5 else -times
        lines = np.arange(len(self.frame))
        if self._share_later(lines) <= 1 - MOSTLY_LATER:
            return -lines
        follows = np.isin(self._known + 1, self._known).sum() / max(len(self._known), 1)
        in_blocks = self.groups is None and follows > (1 + len(self.test) / len(lines)) / 2
        return lines if in_blocks or self._share_later(lines) >= MOSTLY_LATER else None

    @property
    def may_be_ordered(self) -> bool:
        """Whether the split follows a column, such as the year, that is too coarse to order the rows."""
        coarse = (self.codes[:, at] for at in self._dividing if at not in self.declared)
        later = (self._share_later(times) >= MOSTLY_LATER for times in self._dates.values())
        if self.in_class_folders:
            return False
        return self.order is None and (any(np.ptp(codes) > 1 for codes in coarse) or any(later))

    @cached_property
    def _known(self) -> Array:
        return np.asarray(self.test[self.test >= 0])

    @cached_property
    def _identifiers(self) -> list[int]:
        """Categories so many that they may name patients or sites, which a notebook keeps to one side."""
        counts = self.codes.max(axis=0) + 1
        named = (at for at, count in enumerate(counts) if FEW_VALUES < count <= len(self.frame) // 2)
        return [at for at in named if not _is_numeric(self.frame.iloc[:, at])]

    @cached_property
    def _row_ids(self) -> set[int]:
        """A notebook may sort or merge by them. Only the name tells one from a feature with no ties."""
        columns = enumerate(self.frame.items())
        return {at for at, (name, column) in columns if _ID_NAME.fullmatch(str(name)) and column.is_unique}

    @cached_property
    def _dates(self) -> dict[int, Array]:
        found = {}
        for at, (_, column) in enumerate(self.frame.items()):
            if not _is_numeric(column) and _as_dates(column.dropna().head(50)).notna().all():
                found[at] = _as_dates(column).rank(method="dense").fillna(0).to_numpy()
        return found

    @cached_property
    def _dividing(self) -> list[int]:
        """The numeric columns in which all test rows lie on one side of the other rows."""
        others, found = {self.target, *self.pixels}, []
        for at, codes in enumerate(self.codes.T if len(self._known) and len(self.training) else ()):
            ours, theirs = codes[self._known], codes[self.training]
            divides = _lies_above(ours, theirs) or _lies_above(theirs, ours)
            if divides and at not in others and _is_numeric(self.frame.iloc[:, at]):
                found.append(at)
        return found

    def _repeated(self, columns: list[int]) -> Array:
        return np.asarray(pd.DataFrame(self.codes[:, columns]).duplicated(keep=False))

    def _share_later(self, times: Array) -> float:
        """Of all pairs of a test row and another row."""
        earlier = np.searchsorted(np.sort(times[self.training]), times[self._known])
        return float(earlier.mean() / len(self.training)) if len(earlier) and len(self.training) else 0.5

    def _is_fine(self, times: Array) -> bool:
        return len(np.unique(times[self._known])) >= FINE_ORDER


def _lies_above(upper: Array, lower: Array) -> bool:
    return bool(upper.min() >= lower.max() and np.median(upper) > np.median(lower))


def _is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column)) and not pd.api.types.is_bool_dtype(column)


def _as_dates(column: pd.Series) -> pd.Series:
    """Either day or month may come first. The reading that fits more of the values is taken."""
    text = column.astype("string")
    with warnings.catch_warnings(action="ignore"):
        readings = [
            pd.to_datetime(text, errors="coerce", utc=True, dayfirst=first) for first in (False, True)
        ]
    return max(readings, key=lambda dates: dates.count())


def known_positions(rows: Rows, indexes: Sequence[Array] = ()) -> Array:
    """Each row's position in the data set, or -1 if it has a twin and no index that fits the values."""
    for index in indexes:
        fits = index.dtype.kind in "iu" and index.shape == rows.held.shape and np.diff(np.sort(index)).all()
        if (
            fits
            and 0 <= index.min() <= index.max() < len(rows.classes)
            and (rows.classes[index] == rows.held).all()
        ):
            return index
    return np.where(rows.sizes[rows.held] == 1, rows.positions, -1)
