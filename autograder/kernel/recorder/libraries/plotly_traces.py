"""The data that plotly's traces and shapes show, with what a picture of them needs."""

import base64
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.kernel.recorder.libraries.figure_events import MOST_CHARACTERS, DrawnSeries, Points, thinned

MOST_BINS = 200
MARKERS_BELOW = 20
"""With no `mode`, plotly marks the points of a line that has fewer than these."""

Settings = dict[str, Any]
"""A trace, a shape or a part of the layout, as in plotly's JSON."""

_AGGREGATES: dict[str, Any] = {"count": len, "sum": np.sum, "avg": np.mean, "min": np.min, "max": np.max}


@dataclass
class Axis:
    settings: Settings
    categories: dict[str, int] = field(default_factory=dict)
    has_dates: bool = False
    binned: list[Points] = field(default_factory=list)
    """The values of all its histograms, which share their bins."""

    def place(self, values: Any) -> Points:
        """Numbers as they are, dates in days as matplotlib has them, and names in their order."""
        given = as_array(values)
        if given.dtype.kind != "M":
            with suppress(TypeError, ValueError):
                return np.asarray(given.astype(float))
        if given.dtype.kind == "M" or any(re.match(r"\d{4}-\d\d", str(item)) for item in given.flat[:5]):
            with suppress(TypeError, ValueError):
                times = given if given.dtype.kind == "M" else given.astype("U19").astype("datetime64[s]")
                self.has_dates = True
                return np.asarray((times - np.datetime64(0, "s")) / np.timedelta64(1, "D"), float)
        names = map(" ".join, given.astype(str).T) if given.ndim == 2 else map(str, given)
        for name in as_array(self.settings.get("categoryarray", [])):
            self.categories.setdefault(str(name), len(self.categories))
        places = (
            np.nan if n == "None" else self.categories.setdefault(n, len(self.categories)) for n in names
        )
        return np.fromiter(places, float)


@dataclass(frozen=True)
class DrawnTrace(DrawnSeries):
    style: str = ""
    """How a picture draws it. Empty for numbers that only stand behind another series."""
    settings: Settings = field(default_factory=dict)
    grid: tuple[Any, ...] = ()
    """A field's x, y and cells."""

    @property
    def axis_ids(self) -> tuple[str, str]:
        return axis_id(self.settings.get("xaxis"), "x"), axis_id(self.settings.get("yaxis"), "y")


def axis_id(reference: str | None, name: str) -> str:
    """Of `x2 domain`, `x2`. Of `x1`, `paper` or nothing, `x`."""
    found = re.match(rf"{name}([2-9]|\d\d+)\b", reference or "")
    return found[0] if found else name


def as_array(values: Any) -> Any:
    if isinstance(values, dict):  # Since version 6, NumPy's arrays are typed arrays in base64.
        flat = np.frombuffer(base64.b64decode(values["bdata"]), "<" + values["dtype"].rstrip("c"))
        return flat.reshape([int(side) for side in re.findall(r"\d+", str(values.get("shape", "")))] or -1)
    return np.atleast_1d(np.asarray(values))


def plain_text(text: Any) -> str:
    """Of a title or an annotation, which may hold a few HTML tags."""
    text = text.get("text") if isinstance(text, dict) else text
    lines = re.sub(r"<br\s*/?>", "\n", "" if text is None else str(text)[:MOST_CHARACTERS])
    return html.unescape(re.sub(r"</?[a-z]+\b[^<>]*>", "", lines)).strip()


def is_horizontal(trace: Settings) -> bool:
    """Whether its values run along x. A histogram's counts run along x when it is given only y."""
    alone = "y" if trace.get("type") == "histogram" else "x"
    return bool(trace.get("orientation", "h" if {"x", "y"} & trace.keys() == {alone} else "v") == "h")


def read_scatter(trace: Settings, x_axis: Axis, y_axis: Axis) -> Iterator[DrawnTrace]:
    x, y = _coordinates(trace, x_axis, y_axis)
    mode = trace.get("mode", "lines+markers" if len(x) < MARKERS_BELOW else "lines")
    if trace.get("fill", "none") != "none" or trace.get("stackgroup"):
        yield from _series("band", x, y, trace, "fill")
    if "lines" in mode and len(x) > 1 and trace.get("line", {}).get("width") != 0:
        yield from _series("line", x, y, trace, "line")
    marker = trace.get("marker", {})
    if "markers" in mode and all(as_array(marker.get(key, 1)).any() for key in ("size", "opacity")):
        yield from _series("points", x, y, trace, "points")


def read_bars(trace: Settings, x_axis: Axis, y_axis: Axis) -> Iterator[DrawnTrace]:
    yield from _series("bars", *_coordinates(trace, x_axis, y_axis), trace, "bars")


def read_histogram(trace: Settings, x_axis: Axis, y_axis: Axis) -> Iterator[DrawnTrace]:
    order = -1 if is_horizontal(trace) else 1
    (binned, axis), (weighted, _) = (("x", x_axis), ("y", y_axis))[::order]
    values = axis.place(trace.get(binned, []))
    kept = np.isfinite(values)
    function = trace.get("histfunc", "count") if weighted in trace else "count"
    weights = values if function == "count" else as_array(trace[weighted]).astype(float)
    values, weights = values[kept], weights[kept]
    if not len(values):
        return
    edges = _bin_edges(np.concatenate(axis.binned), trace, binned, bool(axis.categories))
    bins = np.clip(np.searchsorted(edges, values, "right") - 1, 0, len(edges) - 2)
    groups = (weights[bins == position] for position in range(len(edges) - 1))
    heights = np.array([_AGGREGATES[function](group) if len(group) else 0 for group in groups], float)
    if norm := trace.get("histnorm", ""):
        heights /= heights.sum() if norm != "density" else 1
        heights *= 100 if norm == "percent" else 1 / np.diff(edges) if "density" in norm else 1
    heights = heights.cumsum() if trace.get("cumulative", {}).get("enabled") else heights
    x, y = ((edges[1:] + edges[:-1]) / 2, heights)[::order]
    yield from _series("bars", x, y, trace, "bars")
    x, y = (values, values * 0 if function == "count" else weights)[::order]
    yield from _series("bars", x, y, trace, "")


def _bin_edges(values: Points, trace: Settings, axis: str, are_names: bool) -> Points:
    """The browser chooses the bins that are not set, so these are only like its own."""
    values = values[np.isfinite(values)]
    if are_names:
        return np.arange(values.min() - 0.5, values.max() + 1)
    size = trace.get(f"{axis}bins", {}).get("size")
    if isinstance(size, int | float) and 0 < np.ptp(values) < size * MOST_BINS:
        return np.arange(np.floor(values.min() / size), np.floor(values.max() / size) + 2) * size
    count = trace.get(f"nbins{axis}") or max(5, round(2 * len(values) ** 0.4))
    return np.histogram_bin_edges(values, min(count, MOST_BINS))


def read_box(trace: Settings, x_axis: Axis, y_axis: Axis) -> Iterator[DrawnTrace]:
    order = -1 if is_horizontal(trace) else 1
    (grouped, group_axis), (measured, axis) = (("x", x_axis), ("y", y_axis))[::order]
    values = axis.place(trace[measured])
    name = trace.get(f"{grouped}0", trace.get("name") or " ")
    x, y = (group_axis.place(trace.get(grouped, [name] * len(values))), values)[::order]
    only_points = trace.get("boxpoints") == "all" and trace.get("fillcolor") == "rgba(255,255,255,0)"
    if not only_points:  # That is how `px.strip` is made.
        yield from _series("line", x, y, trace, "box")
    if "all" in (trace.get("boxpoints"), trace.get("points")):
        yield from _series("points", x, y, trace, "points")


def read_grid(trace: Settings, x_axis: Axis, y_axis: Axis) -> Iterator[DrawnTrace]:
    cells = as_array(trace["z"]).astype(float)
    if cells.ndim == 1:  # One cell for each x and y.
        x, y = _coordinates(trace, x_axis, y_axis)
        (x, columns), (y, rows) = (np.unique(places, return_inverse=True) for places in (x, y))
        listed, cells = cells, np.full((len(y), len(x)), np.nan)
        cells[rows, columns] = listed
    else:
        cells = cells.T if trace.get("transpose") else cells
        x, y = _along(trace, "x", x_axis, cells.shape[1]), _along(trace, "y", y_axis, len(cells))
    if np.isfinite(cells).any():
        style = "contours" if trace["type"] == "contour" else "cells"
        yield DrawnTrace("field", None, thinned(cells[np.isfinite(cells)]), "", style, trace, (x, y, cells))


def read_density(trace: Settings, x_axis: Axis, y_axis: Axis) -> Iterator[DrawnTrace]:
    for points in _series("points", *_coordinates(trace, x_axis, y_axis), trace, ""):
        bins = [min(trace.get(f"nbins{name}") or 15, MOST_BINS) for name in "xy"]
        counts, x, y = np.histogram2d(np.asarray(points.x), np.asarray(points.y), bins)
        yield points
        yield DrawnTrace("field", None, counts.ravel(), "", "cells", trace, (x, y, counts.T))


def read_image(trace: Settings, x_axis: Axis, y_axis: Axis) -> Iterator[DrawnTrace]:
    yield DrawnTrace("field", style="image", settings=trace)


READERS = {
    **dict.fromkeys(("scatter", "scattergl"), read_scatter),
    **dict.fromkeys(("box", "violin"), read_box),
    **dict.fromkeys(("heatmap", "contour"), read_grid),
    **dict.fromkeys(("histogram2d", "histogram2dcontour"), read_density),
    "bar": read_bars,
    "image": read_image,
    "histogram": read_histogram,
}


def read_shape(shape: Settings, x: Points, y: Points) -> Iterator[DrawnTrace]:
    """`x` and `y` are its corners in the data's units."""
    settings = {"line": {"color": "#2a3f5f"}, "showlegend": False} | shape
    if shape.get("type") in ("line", "path"):
        yield from _series("line", x, y, settings, "line")
    else:
        yield from _series("band", x[[0, 1, 1, 0]], y[[0, 0, 1, 1]], settings | {"fill": "toself"}, "fill")


def _coordinates(trace: Settings, x_axis: Axis, y_axis: Axis) -> tuple[Points, Points]:
    count = min((as_array(trace[name]).shape[-1] for name in "xy" if name in trace), default=0)
    return _along(trace, "x", x_axis, count)[:count], _along(trace, "y", y_axis, count)[:count]


def _along(trace: Settings, name: str, axis: Axis, count: int) -> Points:
    if name in trace:
        return axis.place(trace[name])
    return np.asarray(trace.get(f"{name}0", 0) + trace.get(f"d{name}", 1) * np.arange(count), float)


def _series(kind: str, x: Points, y: Points, trace: Settings, style: str) -> Iterator[DrawnTrace]:
    if (kept := np.isfinite(x) & np.isfinite(y)).any():
        yield DrawnTrace(
            kind, thinned(x[kept]), thinned(y[kept]), plain_text(trace.get("name")), style, trace
        )
