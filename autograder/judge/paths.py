"""Reads the values that the config names by a path such as `results.rmse`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def look_up(values: Mapping[str, Any], path: str) -> Any:
    """`a.b` is the key, column, row, column number or attribute `b` of the variable `a`, or None."""
    root, *rest = path.split(".")
    value = values.get(root)
    for name in rest:
        value = _member(value, name)
    return value


def _member(value: Any, name: str) -> Any:
    if isinstance(value, np.ndarray) and value.ndim == 2 and name.isdecimal():
        return value[:, int(name)] if int(name) < value.shape[1] else None
    if isinstance(value, Mapping | pd.DataFrame | pd.Series):
        for key, item in value.items():
            if str(key) == name:
                return item
    if isinstance(value, pd.DataFrame) and name in value.index:
        return value.loc[name]
    return getattr(value, name, None)
