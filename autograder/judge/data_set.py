"""The table whose rows the invariants follow, with what the rules need to know of it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from autograder.analysis.tracing.arrays import layouts
from autograder.analysis.tracing.origins import Origin, combine
from autograder.analysis.tracing.texts import Texts
from autograder.course.dataset import DatasetTable
from autograder.course.formats.base import spread_names
from autograder.course.invariants import Dataset
from autograder.kernel.recorder.matrix import blocks, is_plain, row_hashes, to_matrix
from autograder.kernel.recorder.words import text_columns
from autograder.model.evidence import Array

MIN_ARRAY_COLUMNS = 64


@dataclass
class DataSet:
    stored: DatasetTable
    declared: Dataset

    @classmethod
    def of(cls, frame: pd.DataFrame, declared: Dataset) -> "DataSet | None":
        return None if frame.empty else cls(DatasetTable(frame), declared)

    def changed(self, frame: pd.DataFrame) -> "DataSet":
        """With other values in the same rows and columns."""
        return DataSet(replace(self.stored, frame=frame.set_axis(self.stored.frame.index)), self.declared)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.stored.frame.reset_index(drop=True)

    @cached_property
    def origin(self) -> Origin:
        matrix = to_matrix(self.frame, sketch=False)
        assert matrix is not None
        origin = Origin.of_data_set(matrix, self._layouts())
        origin.texts = Texts([self.frame.iloc[:, at].tolist() for at in self.texts]) if self.texts else None
        origin.test_start = None if self.test_rows is None else int(self.test_rows[0])
        return origin

    @cached_property
    def values(self) -> Array:
        """As `origin` holds them, but with no number rounded."""
        matrix = self.origin.data
        numbers = {
            at: kind for at, kind in enumerate(self.frame.dtypes) if is_plain(kind) and kind.itemsize > 2
        }
        columns = {at: self.frame.iloc[:, at].to_numpy() for at in numbers}
        if all(np.array_equal(matrix[:, at], column, equal_nan=True) for at, column in columns.items()):
            return matrix
        values = np.empty(matrix.shape)
        for rows in blocks(len(matrix), 32):
            values[rows] = np.array([columns.get(at, matrix[:, at])[rows] for at in range(matrix.shape[1])]).T
        return values

    @cached_property
    def digest(self) -> str:
        return f"{self.values.shape}{hashlib.sha256(self.values.data).hexdigest()}"

    @cached_property
    def needed_rows(self) -> Array:
        """The first of each set of equal rows, less those with missing values."""
        first = np.unique(row_hashes(self.origin.data), return_index=True)[1]
        gaps = np.isnan(self.origin.data)
        # A separator at the end of each line makes a column with no values at all.
        return np.asarray(first[~gaps[:, ~gaps.all(axis=0)][first].any(axis=1)])

    def _layouts(self) -> list[Array]:
        """A wide table may be an array too, with a column for each pixel."""
        found = [layout for start, shape in self.arrays.values() for layout in layouts(start, shape)]
        if not found and self.frame.shape[1] >= MIN_ARRAY_COLUMNS:
            numeric = [at for at, dtype in enumerate(self.frame.dtypes) if dtype.kind in "biuf"]
            features = np.array([at for at in numeric if at != self.target], int)
            # The first may be an id.
            for columns in (features, features[1:]) if len(features) >= MIN_ARRAY_COLUMNS else ():
                found += [columns[layout] for layout in layouts(0, columns.shape)]
        return list({layout.tobytes(): layout for layout in found}.values())

    @property
    def lines(self) -> Array:
        """The place of each row among the rows of its files."""
        return np.asarray(self.stored.frame.index)

    @cached_property
    def test_rows(self) -> Array | None:
        """The positions of the test file's rows."""
        start = self.stored.test_start
        return None if start is None else np.flatnonzero(self.lines >= start)

    @cached_property
    def has_test_labels(self) -> bool:
        if self.target is None or self.test_rows is None:
            return self.target is not None
        return bool(self.frame.iloc[self.test_rows, self.target].notna().any())

    @cached_property
    def arrays(self) -> dict[str, tuple[int, tuple[int, ...]]]:
        """The first column of each array that is spread over columns, and the shape of one of its rows."""
        names = list(self.frame.columns)
        return {
            name: (names.index(spread_names(name, 2)[0]), shape) for name, shape in self.stored.shapes.items()
        }

    @cached_property
    def texts(self) -> list[int]:
        """The columns of free text."""
        return [at for at in text_columns(self.frame) if at != self.target]

    @cached_property
    def target(self) -> int | None:
        names = list(self.frame.columns)
        return names.index(self.declared.target) if self.declared.target in names else None

    def is_another_column(self, column: int | None) -> bool:
        """Whether a fit with this column as its target is a diagnostic, such as a test of collinearity."""
        if column is None or self.target is None or column == self.target or column >= self.frame.shape[1]:
            return False
        target, other = (self.origin.column(at).codes for at in (self.target, column))
        targets = len(np.unique(target))
        # A class's name beside its number is still the target.
        return 2 * targets > len(target) or len(np.unique(combine([target, other]))) > targets

    @cached_property
    def groups(self) -> Array | None:
        names = self.declared.groups
        if not names or not set(names) <= set(self.frame.columns):
            return None
        return np.asarray(self.frame.groupby(names, dropna=False, sort=False).ngroup())

    @cached_property
    def times(self) -> Array:
        if self.declared.time not in self.frame.columns:
            return np.arange(len(self.frame), dtype=float)
        column = self.frame[self.declared.time]
        if not pd.api.types.is_numeric_dtype(column):
            column = pd.to_datetime(column, errors="coerce", utc=True)
        ranks = np.asarray(column.rank(method="dense"), dtype=float)
        return np.arange(len(ranks), dtype=float) if np.isnan(ranks).any() else ranks
