"""A fit's data as bare numbers, so that a student who passes arrays gets the fit that was made on a table."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

_COLUMN_NAMES, _COLUMN_COUNT = "feature_names_in_", "n_features_in_"
_EXACT_BELOW = 2**53
"""A larger whole number could be rounded twice on one way to a model's precision, and once on another."""


class PlainValues(NamedTuple):
    rows: Any
    target: Any
    columns: list[str] | None

    def named(self, learned: Mapping[str, Any]) -> dict[str, Any]:
        """What a fit learned, with these columns' names in place of those that it was given."""
        found = {}
        for name, value in learned.items():
            if name == _COLUMN_COUNT and self.columns is not None:
                found[_COLUMN_NAMES] = np.array(self.columns, dtype=object)
            if name != _COLUMN_NAMES:
                found[name] = value
        return found


def plain_values(settings: Mapping[str, Any], rows: Any, target: Any) -> PlainValues | None:
    """None if more than the numbers might matter, as when a setting could name a column."""
    if not all(value is None or np.isscalar(value) for value in settings.values()):
        return None
    pandas, columns = sys.modules.get("pandas"), None
    if pandas and type(target) is pandas.Series and isinstance(target.dtype, np.dtype):
        target = target.to_numpy()
    if pandas and type(rows) is pandas.DataFrame:
        columns, dtypes = rows.columns.tolist(), set(map(str, rows.dtypes))
        are_names = all(type(name) is str for name in columns) and rows.columns.is_unique
        if not (are_names and (dtypes <= {"float64", "int64"} or dtypes == {"float32"})):
            return None
        rows = rows.to_numpy()
        if len(dtypes) > 1 and (np.abs(rows) >= _EXACT_BELOW).any():
            return None
    if not all(type(part) is np.ndarray and part.dtype.kind in "fi" for part in (rows, target)):
        return None
    return PlainValues(np.array(rows, order="C"), np.array(target, order="C"), columns)
