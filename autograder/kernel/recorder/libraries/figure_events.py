"""Panels as any plotting library's module describes them, and the event that carries them."""

import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.kernel.recorder.core import RECORDER

MOST_POINTS = 20_000
MOST_SERIES = MOST_TEXTS = 200
MOST_CHARACTERS = 2000

Points = NDArray[np.float64]

_serial = itertools.count(1)


@dataclass(frozen=True)
class DrawnSeries:
    kind: str
    x: Points | None = None
    y: Points | None = None
    label: str = ""


@dataclass
class DrawnPanel:
    id: str
    fields: dict[str, Any]
    """The fields of a `Panel` but for its id and series."""
    series: list[DrawnSeries] = field(default_factory=list)

    def encoded(self) -> dict[str, Any]:
        series = [
            {"kind": drawn.kind, "x": _stored(drawn.x), "y": _stored(drawn.y), "label": drawn.label}
            for drawn in self.series
        ]
        return {"id": self.id, "series": series, **self.fields}


def new_panel_id() -> str:
    return f"{RECORDER.generation}-{next(_serial)}"


def unread_panel(what: str) -> DrawnPanel:
    return DrawnPanel(new_panel_id(), {"unread": what[:200]})


def first_and_last(items: list[Any]) -> list[Any]:
    """Of too many, since a summary curve is drawn before or after the rest."""
    half = MOST_SERIES // 2
    return items if len(items) <= MOST_SERIES else [*items[:half], *items[-half:]]


def thinned(values: Any) -> Any:
    return values[:: max(1, -(-len(values) // MOST_POINTS))]


def _stored(values: Points | None) -> str | None:
    return None if values is None else RECORDER.array(values)
