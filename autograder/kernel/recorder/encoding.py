"""Describes a live value as plain data. `model/values.py` reads it back."""

import inspect
import itertools
import math
import numbers
import sys
from collections.abc import Callable, Mapping, MappingView, Set
from functools import cache, partial
from typing import Any

import numpy as np

from autograder.kernel.recorder.core import RECORDER, NoRoom, digest
from autograder.kernel.recorder.matrix import from_polars
from autograder.kernel.recorder.row_index import LONG
from autograder.kernel.recorder.states import STATES
from autograder.kernel.recorder.student_code import is_own

MAX_DEPTH = 14
MAX_ITEMS = 200_000
MAX_ARRAY_BYTES = 32 << 20
MAX_TEXT = 20_000
MAX_MEMBERS = 20

DESCRIBERS: list[Callable[[Any, "Encoder"], Any]] = []
"""A library's own descriptions of its objects. Each returns None for an object that is not its own."""


class Encoder:
    """`fitted=False` describes settings alone, as a configuration needs."""

    def __init__(self, fitted: bool = True) -> None:
        self.fitted = fitted
        self.met_own_code = False
        """Whether a class or function of the student's was among the values."""
        self.met_generator = False
        self._depth = 0
        self._items = 0

    def __call__(self, value: Any) -> Any:
        self._items += 1
        if value is None or type(value) is bool:
            return value
        if isinstance(value, str):
            return str(value)[:MAX_TEXT].encode(errors="replace").decode()
        if isinstance(value, numbers.Real | np.bool_):
            return _number(value)
        if self._depth >= MAX_DEPTH or self._items > MAX_ITEMS:
            return self.object(value)
        self._depth += 1
        try:
            return self._compound(value)
        except (MemoryError, NoRoom) as error:
            RECORDER.fault(error)
            return self.object(value)
        except Exception:  # a student's object may raise anything when looked at
            return self.object(value)
        finally:
            self._depth -= 1

    def object(
        self,
        value: Any,
        params: Mapping[str, Any] | None = None,
        attributes: Mapping[str, Any] | None = None,
        fit: str | None = None,
    ) -> dict[str, Any]:
        code = value.func if isinstance(value, partial) else value
        self.met_own_code |= is_own(code if inspect.isroutine(code) or inspect.isclass(code) else type(code))
        self.met_generator |= isinstance(value, np.random.RandomState | np.random.Generator)
        return {
            "$": "object",
            "classes": _class_names(type(value)),  # type: ignore[arg-type]
            "params": {str(name): self(item) for name, item in (params or {}).items()},
            "attributes": {str(name): self(item) for name, item in (attributes or {}).items()},
            "fit": fit,
        }

    def _compound(self, value: Any) -> Any:
        for describe in DESCRIBERS:
            if (described := describe(value, self)) is not None:
                return described
        if isinstance(value, np.ndarray):
            return self._array(value)
        value = from_polars(value)
        if (pandas := sys.modules.get("pandas")) and (described := self._pandas(value, pandas)):
            return described
        if isinstance(value, Mapping):
            return {
                "$": "dict",
                "items": [[self(k), self(v)] for k, v in itertools.islice(value.items(), MAX_ITEMS)],
            }
        if isinstance(value, list | tuple | range | Set | MappingView):
            items = [self(item) for item in itertools.islice(value, MAX_ITEMS)]  # type: ignore[arg-type]
            if isinstance(value, set | frozenset):
                return {"$": "set", "items": sorted(items, key=repr)}
            return {"$": "tuple", "items": items} if isinstance(value, tuple) else items
        if inspect.isroutine(value) or inspect.isclass(value):
            code = getattr(value, "__code__", None)
            return self.object(
                value, {"name": value.__name__, "code": code and digest(code.co_code, code.co_names)}
            )
        if hasattr(type(value), "get_params"):
            return self.estimator(value, value.get_params(deep=False))
        if type(value).__name__ in ("Timestamp", "datetime", "date", "datetime64", "Interval"):
            return str(value)
        if hasattr(value, "tocsr") and math.prod(value.shape) * 8 <= MAX_ARRAY_BYTES:
            return self._array(value.toarray())
        if inspect.ismodule(value) or type(value).__module__.startswith(("matplotlib", "ipywidgets")):
            return self.object(value)
        attributes = {k: v for k, v in vars(value).items() if not k.startswith("_")}
        return self.object(value, attributes=attributes, fit=STATES.get(value) if self.fitted else None)

    def _array(self, values: Any) -> Any:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(object), math.nan)
        if values.dtype.kind in "OU" and values.size >= LONG and (coded := self._coded(values)):
            return coded
        largest = MAX_ARRAY_BYTES + RECORDER.extra_room
        if values.nbytes > largest or (values.dtype.kind not in "biuf" and values.size > MAX_ITEMS):
            return self.object(values, attributes={"shape": values.shape})
        if values.dtype.kind in "biuf":
            return {"$": "array", "key": RECORDER.array(np.asarray(values))}
        return {"$": "objects", "shape": list(values.shape), "items": [self(item) for item in values.flat]}

    def _coded(self, values: Any) -> Any:
        """A long column of categories, as each one's text and an array of numbers."""
        if not (pandas := sys.modules.get("pandas")) or values.nbytes > MAX_ARRAY_BYTES + RECORDER.extra_room:
            return None
        flat = np.asarray(values).ravel()
        if not all(isinstance(item, str | float | None) for item in flat[:100]):
            return None
        codes, texts = pandas.factorize(flat)
        if 2 * len(texts) > min(len(flat), MAX_ITEMS) or not all(isinstance(text, str) for text in texts):
            return None
        items = [*texts, *flat[codes < 0][:1]]  # what stands for a missing value comes last
        codes = codes.astype(np.min_scalar_type(-len(items))).reshape(values.shape)
        return {"$": "coded", "items": [self(item) for item in items], "key": RECORDER.array(codes)}

    def _pandas(self, value: Any, pandas: Any) -> Any:
        if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
            return self._array(np.asarray(value))
        if isinstance(value, pandas.Series):
            values = self._array(value.to_numpy())
            return {"$": "series", "name": self(value.name), "index": self(value.index), "values": values}
        if isinstance(value, pandas.DataFrame):
            columns = [self._array(column.to_numpy()) for _, column in value.items()]
            return {
                "$": "frame",
                "names": self(value.columns),
                "index": self(value.index),
                "columns": columns,
            }
        return None

    def estimator(self, value: Any, params: Mapping[str, Any]) -> dict[str, Any]:
        if not self.fitted:
            return self.object(value, params)
        attributes = {k: v for k, v in vars(value).items() if k.endswith("_") and not k.startswith("_")}
        members = attributes.get("estimators_")
        if members is not None and len(members) > MAX_MEMBERS:
            attributes["estimators_"] = [None] * len(members)
        return self.object(value, params, attributes, STATES.get(value))


def _number(value: Any) -> Any:
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value) if abs(int(value)) < 1 << 63 else {"$": "float", "text": "inf"}
    return float(value) if math.isfinite(value) else {"$": "float", "text": str(float(value))}


@cache
def _class_names(kind: type) -> list[str]:
    names = [base.__name__ for base in kind.__mro__[:-1]] or ["object"]
    return [name for at, name in enumerate(names) if at == 0 or not name.startswith("_")]
