"""Builds the inputs of an ask, which `checks/inputs.py` wrote."""

import base64
import importlib
import io
from typing import Any

import numpy as np


def decode_input(encoded: Any) -> Any:
    if isinstance(encoded, list):
        return [decode_input(item) for item in encoded]
    if not isinstance(encoded, dict):
        return encoded
    parts = {name: decode_input(part) for name, part in encoded.items()}
    match parts:
        case {"$": "float", "text": text}:
            return float(text)
        case {"$": "tuple" | "set" | "dict" as kind, "items": items}:
            return {"tuple": tuple, "set": set, "dict": dict}[kind](items)
        case {"$": "array", "npy": npy}:
            return np.load(io.BytesIO(base64.b64decode(npy)))
        case {"$": "objects", "items": items, "shape": shape}:
            return np.fromiter(items, object, len(items)).reshape(shape)
        case {"$": "tensor", "of": numbers, "dtype": dtype, "requires_grad": requires_grad}:
            torch = importlib.import_module("torch")
            return torch.tensor(numbers, dtype=getattr(torch, dtype), requires_grad=requires_grad)
        case {"$": "sparse", "kind": kind, "parts": [values, places, shape]}:
            sparse = importlib.import_module("scipy.sparse")
            return getattr(sparse, kind)(sparse.coo_array((values, places), shape=shape))
    return _pandas(parts)


def _pandas(parts: dict[str, Any]) -> Any:
    import pandas as pd

    match parts:
        case {"$": "time", "text": text}:
            return pd.Timestamp(text)
        case {"$": "extension", "items": items, "dtype": dtype}:
            return pd.array(items, dtype=dtype)
        case {"$": "categorical", "codes": codes, "categories": categories, "ordered": ordered}:
            return pd.Categorical.from_codes(codes, categories, ordered)
        case {"$": "range", "of": [start, stop, step], "name": name}:
            return pd.RangeIndex(start, stop, step, name=name)
        case {"$": "index", "levels": [values], "names": [name]}:
            return pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
        case {"$": "index", "levels": levels, "names": names}:
            return pd.MultiIndex.from_arrays(levels, names=names)
        case {"$": "series", "of": values, "index": index, "name": name}:
            return pd.Series(values, index, dtype=values.dtype, name=name)
    columns = {at: pd.Series(values, dtype=values.dtype) for at, values in enumerate(parts["of"])}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(parts["index"])))
    return frame.set_axis(parts["index"]).set_axis(parts["names"], axis=1)
