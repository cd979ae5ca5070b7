"""Reads back the values that the recorder described. Only plain data is built, and nothing is run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from autograder.evidence.model import Array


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
        return any(name in self.classes for name in names)

    @property
    def named_steps(self) -> dict[str, Any]:
        return dict(self.steps)

    @property
    def chain(self) -> list["Described"]:
        """What rows pass through: a pipeline's steps less `passthrough`, a fitted search's winner, or itself."""
        if isinstance(best := self.attributes.get("best_estimator_"), Described):
            return best.chain
        if self.is_a("Pipeline"):
            return [link for _, step in self.steps if isinstance(step, Described) for link in step.chain]
        return [self]

    @property
    def final(self) -> "Described":
        """The estimator that predicts."""
        return self.chain[-1]

    def __getattr__(self, name: str) -> Any:
        state = vars(self)
        for known in (state.get("params", {}), state.get("attributes", {})):
            if name in known:
                return known[name]
        raise AttributeError(f"{state.get('classes', ['object'])[0]} has no `{name}`")

    def __getitem__(self, step: str | int) -> Any:
        return self.steps[step][1] if isinstance(step, int) else self.named_steps[step]

    def __repr__(self) -> str:
        return self.kind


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

    def members(name: str) -> dict[str, Any]:
        return {key: decode(item, arrays) for key, item in dict(encoded[name]).items()}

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
        case "series":
            return pd.Series(part("values"), _index(part("index")), name=part("name")).infer_objects()
        case "frame":
            frame = pd.DataFrame(dict(enumerate(part("columns"))), _index(part("index")))
            frame.columns = _index(part("names"))
            return frame.infer_objects() if any(c["$"] == "objects" for c in encoded["columns"]) else frame
        case "object":
            classes = [str(name) for name in encoded["classes"]] or ["object"]
            fit = encoded["fit"] if isinstance(encoded["fit"], str) else None
            return Described(classes, members("params"), members("attributes"), fit)
    raise ValueError("unknown kind of value")


def _index(labels: Array) -> Any:
    return pd.Index(list(labels) if np.asarray(labels).dtype == object else labels)
