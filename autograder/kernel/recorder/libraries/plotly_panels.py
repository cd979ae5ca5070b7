"""A plotly figure's panels as a reader sees them: a secondary axis is no panel, and labels may be shared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.kernel.recorder.libraries.figure_events import (
    MOST_TEXTS,
    DrawnPanel,
    DrawnSeries,
    Points,
    first_and_last,
    unread_panel,
)
from autograder.kernel.recorder.libraries.plotly_traces import (
    READERS,
    Axis,
    DrawnTrace,
    Settings,
    as_array,
    axis_id,
    is_horizontal,
    plain_text,
    read_shape,
)

_CONTROLS = ("updatemenus", "sliders")


@dataclass
class Subplot:
    axes: tuple[str, str]
    """Their ids, such as `x2` and `y2`."""
    traces: list[DrawnTrace] = field(default_factory=list)
    texts: list[tuple[float, float, str]] = field(default_factory=list)
    """Each with its place in the data's units."""


class PlotlyFigure:
    """Reads a figure's JSON, as the browser would."""

    def __init__(self, figure: Settings, name: str) -> None:
        self.name, self.layout = name, figure.get("layout", {})
        self._axes: dict[str, Axis] = {}
        self.subplots: dict[tuple[str, str], Subplot] = {}
        self.tables: list[list[list[str]]] = []
        self.page_texts: list[Settings] = []
        """The annotations that are placed on the page, not on axes."""
        self.unread = ["menus or sliders"] if any(self.layout.get(key) for key in _CONTROLS) else []
        self.traces = [trace for trace in figure.get("data", []) if _is_visible(trace)]
        for trace in self.traces:
            if trace.get("type") == "histogram":
                along = "y" if is_horizontal(trace) else "x"
                axis = self.axis(axis_id(trace.get(f"{along}axis"), along))
                axis.binned.append(axis.place(trace.get(along, [])))
        for trace in first_and_last(self.traces):
            self._add_trace(trace)
        for shape in filter(_is_visible, first_and_last(list(self.layout.get("shapes", [])))):
            self._add_shape(shape)
        for note in filter(_is_visible, self.layout.get("annotations", [])[:MOST_TEXTS]):
            self._add_annotation(note)
        if not (self.subplots or self.tables or self.unread):
            self._subplot("x", "y")

    def axis(self, name: str) -> Axis:
        return self._axes.setdefault(name, Axis(self.layout.get(f"{name[0]}axis{name[1:]}", {})))

    def base_axis(self, name: str) -> str:
        """The axis that a secondary one lies over."""
        under = self.axis(name).settings.get("overlaying", "free")
        return name if under == "free" else axis_id(under, name[0])

    def domain(self, name: str) -> tuple[float, float]:
        low, high = self.axis(name).settings.get("domain", (0, 1))
        return low, high

    def in_legend(self, trace: Settings) -> bool:
        """Plotly names the others "trace 0", "trace 1", which tells a reader nothing."""
        wanted = self.layout.get("showlegend", len(self.traces) > 1 or trace.get("showlegend"))
        return bool(wanted and trace.get("showlegend", True) and plain_text(trace.get("name")))

    def colour_bar(self, trace: Settings) -> Settings | None:
        """The settings of the colour scale that stands beside a trace, if one does."""
        is_field = trace.get("type", "").startswith(("heatmap", "contour", "histogram2d"))
        coloured = trace if is_field else trace.get("marker", {})
        scale: Settings = self.layout.get(coloured["coloraxis"], {}) if "coloraxis" in coloured else coloured
        return (
            scale
            if scale.get("showscale", is_field or "coloraxis" in coloured or "colorbar" in scale)
            else None
        )

    def panels(self) -> list[DrawnPanel]:
        every = [trace.settings for subplot in self.subplots.values() for trace in subplot.traces]
        legend = any(self.in_legend(trace) or self.colour_bar(trace) is not None for trace in every)
        panels = [self._panel(subplot, legend) for subplot in self.subplots.values()]
        loose = [plain_text(note) for note in self.page_texts if not self._is_heading(note)]
        for number, texts in enumerate(
            [loose, *([c for row in table for c in row] for table in self.tables)]
        ):
            if texts:
                panels.append(DrawnPanel(f"{self.name}-text{number}", {"texts": texts[:MOST_TEXTS]}))
        return panels + [unread_panel(f"a plotly figure with {kind}") for kind in self.unread[:1]]

    def _subplot(self, x: str, y: str) -> Subplot:
        axes = self.base_axis(x), self.base_axis(y)
        return self.subplots.setdefault(axes, Subplot(axes))

    def _add_trace(self, trace: Settings) -> None:
        kind = trace.get("type", "scatter")
        if kind == "table":
            self.tables.append(_table(trace))
        elif kind not in READERS:
            self.unread.append(f"a trace of type {kind}")
        else:
            x, y = (axis_id(trace.get(f"{name}axis"), name) for name in "xy")
            subplot = self._subplot(x, y)
            subplot.traces += READERS[kind](trace, self.axis(x), self.axis(y))
            if "text" in trace.get("mode", "") and {"x", "y", "text"} <= trace.keys():
                places = self.axis(x).place(trace["x"]), self.axis(y).place(trace["y"])
                subplot.texts += zip(*places, map(plain_text, as_array(trace["text"])), strict=False)
            elif kind == "heatmap" and trace.get("texttemplate") and subplot.traces:
                subplot.texts += _cell_texts(subplot.traces[-1])

    def _add_shape(self, shape: Settings) -> None:
        corners = {name: [shape.get(f"{name}0", 0), shape.get(f"{name}1", 1)] for name in "xy"}
        if "path" in shape:
            numbers = re.findall(r"-?[\d.]+(?:e[-+]?\d+)?", shape["path"])
            corners = {"x": numbers[:-1:2], "y": numbers[1::2]}
            shape = {"type": "path"} | shape
        subplot, x, y = self._placed(shape, corners)
        axes = {f"{name}axis": axis_id(shape.get(f"{name}ref"), name) for name in "xy"}
        subplot.traces += read_shape(shape | axes, x, y)

    def _add_annotation(self, note: Settings) -> None:
        if note.get("xref") == note.get("yref") == "paper":
            self.page_texts.append(note)
        else:
            subplot, x, y = self._placed(note, {name: [note.get(name, 0)] for name in "xy"})
            subplot.texts.append((x[0], y[0], plain_text(note)))

    def _placed(self, item: Settings, places: dict[str, Any]) -> tuple[Subplot, Points, Points]:
        """The subplot of a shape or an annotation, and its `places` in the data's units."""
        ids = [axis_id(item.get(f"{name}ref"), name) for name in "xy"]
        subplot, found = self._subplot(*ids), []
        for name in ids:
            reference, values = item.get(f"{name[0]}ref", name), self.axis(name).place(places[name[0]])
            if reference == "paper":
                low, high = self.domain(name)
                values = (values - low) / (high - low)
            if reference.endswith(("paper", "domain")):
                low, high = self.limits(name) or _extent(subplot, name[0])
                values = low + values * (high - low)
            found.append(values)
        return subplot, found[0], found[1]

    def limits(self, name: str) -> tuple[float, float] | None:
        """The range that an axis was given, in the data's units."""
        axis = self.axis(name)
        ends = axis.settings.get("range")
        if ends is None or None in ends:
            return None
        low, high = 10 ** axis.place(ends) if axis.settings.get("type") == "log" else axis.place(ends)
        return low, high

    def _panel(self, subplot: Subplot, legend: bool) -> DrawnPanel:
        texts = [text for _, _, text in subplot.texts[:MOST_TEXTS] if text]
        fields = {"title": plain_text(self.layout.get("title")), "legend": legend, "texts": texts}
        for base in subplot.axes:
            name = base[0]
            used = [base, *(trace.axis_ids["xy".index(name)] for trace in subplot.traces)]
            is_log = any(self.axis(each).settings.get("type") == "log" for each in used)
            fields[f"{name}_scale"] = "log" if is_log else "linear"
            fields[f"{name}_label"] = next(filter(None, self._labels(used)), "")
        series: list[DrawnSeries] = [*subplot.traces]
        return DrawnPanel(f"{self.name}-{''.join(subplot.axes)}", fields, series)

    def _labels(self, used: list[str]) -> Iterator[str]:
        """What may tell a reader the meaning of an axis, nearest first."""
        base, name = used[0], used[0][0]
        others = [key.replace("axis", "") for key in self.layout if key.startswith(f"{name}axis")]
        sharing = [other for other in others if self.leader(other) == self.leader(base)]
        shown = [axis for axis in map(self.axis, used + sharing) if axis.settings.get("visible", True)]
        yield from (plain_text(axis.settings.get("title")) for axis in shown)
        yield from (plain_text(note) for note in self.page_texts if _labels_axis(note, name))
        for axis in shown:
            names = [*axis.categories, *map(str, as_array(axis.settings.get("ticktext", [])))]
            if axis.settings.get("showticklabels", True) and any(map(str.isalpha, "".join(names))):
                yield plain_text(", ".join(names))

    def leader(self, name: str) -> str:
        """The axis whose range this one follows."""
        return axis_id(self.axis(name).settings.get("matches") or name, name[0])

    def _is_heading(self, note: Settings) -> bool:
        tops = [self.domain(subplot.axes[1])[1] for subplot in self.subplots.values()]
        is_title = note.get("yanchor") == "bottom" and note.get("y") in tops
        return is_title or bool(note.get("textangle")) or _labels_axis(note, "x")


def _is_visible(item: Settings) -> bool:
    return item.get("visible", True) is True and item.get("opacity") != 0


def _labels_axis(note: Settings, name: str) -> bool:
    """Whether an annotation stands outside the bottom or left edge, as `make_subplots` puts its titles."""
    if name == "y":
        return bool(note.get("x", 0.5) <= 0 and note.get("textangle"))
    return bool(note.get("y", 0.5) < 0 or (note.get("y") == 0 and note.get("yanchor") == "top"))


def _extent(subplot: Subplot, name: str) -> tuple[float, float]:
    columns = [t.grid["xy".index(name)] if t.grid else getattr(t, name) for t in subplot.traces]
    values = np.concatenate([column for column in columns if column is not None] or [[0, 1]])
    return values.min(), values.max()


def _cell_texts(heat_map: DrawnTrace) -> Iterator[tuple[float, float, str]]:
    x, y, cells = heat_map.grid
    given = heat_map.settings
    texts = as_array(given["text"]) if "text" in given and "%{text" in given["texttemplate"] else cells
    if cells.size <= MOST_TEXTS and texts.shape == cells.shape:
        for (row, column), text in np.ndenumerate(texts):
            yield x[column], y[row], f"{text:.6g}" if isinstance(text, float) else plain_text(text)


def _table(trace: Settings) -> list[list[str]]:
    header = [" ".join(map(str, as_array(cell))) for cell in trace.get("header", {}).get("values", [])]
    values = trace.get("cells", {}).get("values", [])
    columns = as_array(values) if isinstance(values, dict) else map(as_array, values)
    rows = [header, *zip(*(column[:MOST_TEXTS] for column in columns), strict=False)]
    return [[plain_text(cell) for cell in row] for row in rows if row]
