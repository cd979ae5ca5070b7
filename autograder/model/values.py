"""Reads back the values that the recorder described. Only plain data is built, and nothing is run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from autograder.model.evidence import Array

_LONG = 20_000
"""A frame of fewer rows is quicker to use with its columns copied into one block."""


@dataclass(eq=False)
class Described:
    """Stands in for an estimator or any other object. Settings and fitted attributes read as attributes."""

    classes: list[str]
    """Its class's name, then those of the classes that it derives from."""
    params: dict[str, Any] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    fit: str | None = None

    @property
    def kind(self) -> str:
        return self.classes[0]

    def is_a(self, *names: str) -> bool:
        return not set(names).isdisjoint(self.classes)

    @property
    def named_steps(self) -> dict[str, Any]:
        return dict(self.steps)

    @property
    def chain(self) -> list["Described"]:
        """The estimators that rows pass through. A fitted search stands for its winner."""
        if self.is_a("BaseSearchCV") and isinstance(
            best := self.attributes.get("best_estimator_"), Described
        ):
            return best.chain
        if self.is_a("Pipeline") and isinstance(steps := self.params.get("steps"), list | tuple):
            named = (step[-1] for step in steps if isinstance(step, list | tuple) and step)
            return [inner for step in named if isinstance(step, Described) for inner in step.chain]
        return [self]

    @property
    def final(self) -> "Described":
        """The estimator that predicts."""
        return self.chain[-1]

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and "classes" in vars(self):
            for known in (self.params, self.attributes):
                if name in known:
                    return known[name]
        raise AttributeError(f"the value has no `{name}`")

    def __getitem__(self, step: str | int) -> Any:
        return self.steps[step][1] if isinstance(step, int) else self.named_steps[step]

    def __repr__(self) -> str:
        return self.kind


class _Stored(Described):
    """Decoded only as far as it is read, since a fitted search holds hundreds of other estimators."""

    def __init__(self, encoded: dict[str, Any], arrays: Mapping[str, Array]) -> None:
        self.classes = [str(name) for name in encoded["classes"]] or ["object"]
        self.fit = encoded["fit"] if isinstance(encoded["fit"], str) else None
        self._params, self._attributes = dict(encoded["params"]), dict(encoded["attributes"])
        self._arrays = arrays

    @cached_property
    def params(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(Values(self._params, self._arrays))

    @cached_property
    def attributes(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(Values(self._attributes, self._arrays))


class Bunch(dict[Any, Any]):
    """A dict whose keys also read as attributes, as in scikit-learn's `Bunch`."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"there is no `{name}`")


class Values(Mapping[str, Any]):
    """A snapshot's values. Each reading builds a fresh one, so one check cannot change it for the next."""

    def __init__(self, encoded: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        self.encoded = encoded
        self._arrays = arrays

    def __getitem__(self, name: str) -> Any:
        return decode(self.encoded[name], self._arrays)

    def __contains__(self, name: object) -> bool:
        return name in self.encoded

    def __iter__(self) -> Iterator[str]:
        return iter(self.encoded)

    def __len__(self) -> int:
        return len(self.encoded)


def decode(encoded: Any, arrays: Mapping[str, Array]) -> Any:
    """A description that makes no sense becomes an object with no attributes, which passes no check."""
    try:
        return _decode(encoded, arrays)
    except (KeyError, TypeError, ValueError, IndexError, OverflowError, RecursionError):
        return Described(["unreadable value"])


def _decode(encoded: Any, arrays: Mapping[str, Array]) -> Any:
    if isinstance(encoded, list):
        return [_decode(item, arrays) for item in encoded]
    if not isinstance(encoded, dict):
        return encoded

    def part(name: str) -> Any:
        return _decode(encoded[name], arrays)

    match encoded["$"]:
        case "float":
            return float(encoded["text"])
        case "tuple":
            return tuple(part("items"))
        case "set":
            return set(part("items"))
        case "dict":
            return Bunch(part("items"))
        case "array":
            return arrays[encoded["key"]].copy()
        case "objects":
            items = part("items")
            return np.fromiter(items, object, len(items)).reshape(encoded["shape"])
        case "coded":
            return np.fromiter(part("items"), object)[arrays[encoded["key"]]]
        case "series":
            return pd.Series(part("values"), _index(part("index")), name=part("name")).infer_objects()
        case "frame":
            index = _index(part("index"))
            frame = pd.DataFrame(dict(enumerate(part("columns"))), index, copy=len(index) < _LONG)
            frame.columns = _index(part("names"))
            return (
                frame.infer_objects()
                if any(c["$"] in ("objects", "coded") for c in encoded["columns"])
                else frame
            )
        case "object":
            return _Stored(encoded, arrays)
    raise ValueError("unknown kind of value")


def _index(labels: Array) -> Any:
    return pd.Index(list(labels) if np.asarray(labels).dtype == object else labels)
