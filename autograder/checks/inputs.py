"""Writes an ask's inputs as JSON. `kernel/recorder/ask_inputs.py` builds them again.

A pickle would not do: that of a tensor's slice holds the whole tensor, and equal values may pickle unlike.
"""

import base64
import datetime
import io
import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from autograder.model.errors import CheckMisuse


def encode_input(value: Any) -> Any:
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, datetime.datetime | np.datetime64):
        return {"$": "time", "text": pd.Timestamp(value).isoformat()}
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"$": "float", "text": str(value)}
    if isinstance(value, int | float | str):
        return value
    if isinstance(value, list | range):
        return [encode_input(item) for item in value]
    if isinstance(value, tuple):
        return {"$": "tuple", "items": encode_input(list(value))}
    if isinstance(value, set | frozenset):
        return {"$": "set", "items": sorted(encode_input(list(value)), key=repr)}
    if isinstance(value, Mapping):
        return {"$": "dict", "items": [encode_input([key, item]) for key, item in value.items()]}
    return _numerical(value)


def _numerical(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray) and not np.ma.isMaskedArray(value):
        return _array(value)
    if isinstance(value, pd.DataFrame):
        columns = [_column(column) for _, column in value.items()]
        return {"$": "frame", "names": _index(value.columns), "index": _index(value.index), "of": columns}
    if isinstance(value, pd.Series):
        name = encode_input(value.name)
        return {"$": "series", "name": name, "index": _index(value.index), "of": _column(value)}
    if isinstance(value, pd.Index):
        return _index(value)
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _column(pd.Series(value))
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        numbers = value.float() if value.dtype == torch.bfloat16 else value  # NumPy has no such type.
        return {
            "$": "tensor",
            "of": _array(numbers.numpy(force=True)),
            "dtype": str(value.dtype).removeprefix("torch."),
            "requires_grad": value.requires_grad,
        }
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
        cells = value.tocoo()
        parts = encode_input([cells.data, cells.coords, value.shape])
        return {"$": "sparse", "kind": type(value).__name__, "parts": parts}
    raise CheckMisuse(
        f"An ask cannot take an input of type {type(value).__name__}. Give numbers, text, arrays, pandas "
        "tables, tensors or collections of those, and build anything else in the ask's function."
    )


def _array(values: Any) -> dict[str, Any]:
    if values.dtype.hasobject:
        return {"$": "objects", "shape": list(values.shape), "items": encode_input(list(values.flat))}
    np.save(file := io.BytesIO(), np.asarray(values, order="C"), allow_pickle=False)
    return {"$": "array", "npy": base64.b64encode(file.getvalue()).decode()}


def _column(column: Any) -> dict[str, Any]:
    """The values of a Series or an Index."""
    if isinstance(column.dtype, np.dtype):
        return _array(column.to_numpy())
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, categories = _array(column.array.codes), _index(column.dtype.categories)
        return {"$": "categorical", "codes": codes, "categories": categories, "ordered": column.dtype.ordered}
    return {"$": "extension", "items": encode_input(column.tolist()), "dtype": str(column.dtype)}


def _index(index: Any) -> dict[str, Any]:
    if isinstance(index, pd.RangeIndex):
        return {"$": "range", "of": [index.start, index.stop, index.step], "name": encode_input(index.name)}
    levels = [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return {"$": "index", "levels": levels, "names": encode_input(list(index.names))}
