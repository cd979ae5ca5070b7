"""Redraws a plotly figure with matplotlib, for pages that run no script."""

import base64
import io
import re
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.kernel.recorder.libraries.plotly_panels import PlotlyFigure, Subplot
from autograder.kernel.recorder.libraries.plotly_traces import (
    READERS,
    Axis,
    DrawnTrace,
    Settings,
    as_array,
    is_horizontal,
    plain_text,
)

_COLOURS = ["#636efa", "#ef553b", "#00cc96", "#ab63fa", "#ffa15a", "#19d3f3", "#ff6692", "#b6e880"]
_DASHES = {"dot": ":", "dash": "--", "longdash": "--", "dashdot": "-.", "longdashdot": "-."}
_STEPS = {"hv": "steps-post", "vh": "steps-pre", "hvh": "steps-mid"}
_STYLE = {"text.parse_math": False, "font.size": 9, "axes.facecolor": "#e5ecf6", "axes.edgecolor": "white"}
_WITHOUT_PANELS = ("table", "pie", "scatter3d", "surface")
_MOST_TICKS = 40
_MOST_ROWS = 20


def draw(figure: PlotlyFigure, file_format: str = "png") -> bytes:
    import matplotlib.style
    from matplotlib.figure import Figure

    image = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):
        across, down = (len({figure.domain(axes[at]) for axes in figure.subplots}) for at in (0, 1))
        canvas = Figure(figsize=(min(3.5 + 2.5 * max(across, 1), 14), min(2 + 2 * max(down, 1), 14)))
        page = _Page(figure, canvas)
        for subplot in figure.subplots.values():
            page.add_subplot(subplot)
        page.add_pies_and_scenes()
        page.add_texts()
        page.add_keys()
        canvas.savefig(image, format=file_format, dpi=100, bbox_inches="tight")
    return image.getvalue()


class _Page:
    """The canvas is plotly's plotting area. Labels lie outside it, and saving takes them in."""

    def __init__(self, figure: PlotlyFigure, canvas: Any) -> None:
        self._figure, self._canvas = figure, canvas
        self._legend: dict[str, Any] = {}
        self._colour_bar: tuple[Any, str] | None = None
        self._first_axes: dict[str, Any] = {}
        self._colours = {id(trace): _COLOURS[n % len(_COLOURS)] for n, trace in enumerate(figure.traces)}

    def add_subplot(self, subplot: Subplot) -> None:
        (left, right), (bottom, top) = map(self._figure.domain, subplot.axes)
        leaders = {name[0]: self._figure.leader(name) for name in subplot.axes}
        shared = {f"share{name}": self._first_axes.get(leader) for name, leader in leaders.items()}
        host = self._canvas.add_axes((left, bottom, right - left, top - bottom), axisbelow=True, **shared)
        host.grid(color="white")
        for leader in leaders.values():
            self._first_axes.setdefault(leader, host)
        by_ids = {subplot.axes: host}
        bars = [trace for trace in subplot.traces if trace.style == "bars"]
        stacks: dict[float, float] = {}
        for trace in subplot.traces:
            ids = trace.axis_ids
            if ids not in by_ids:
                by_ids[ids] = host.twinx() if ids[0] == subplot.axes[0] else host.twiny()
            if trace.style == "bars":
                self._add_key(trace, self._bars(by_ids[ids], trace, bars, stacks))
            elif trace.style:
                self._add_key(trace, getattr(self, f"_{trace.style}")(by_ids[ids], trace))
        box = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}
        for x, y, text in subplot.texts[:200]:
            host.annotate(text, (x, y), ha="center", va="center", bbox=box)
            host.update_datalim([(x, y)])
        host.autoscale_view()
        for ids, axes in by_ids.items():
            for name in ids:
                if axes is host or name not in subplot.axes:
                    self._set_axis(axes, name)

    def add_pies_and_scenes(self) -> None:
        """The commonest traces whose panels are not read. A person judges them from this picture."""
        scenes: dict[str, Any] = {}
        for trace in self._figure.traces:
            if trace.get("type") == "pie":
                names = as_array(trace.get("labels", range(len(as_array(trace.get("values", []))))))
                names, groups = np.unique(names.astype(str), return_inverse=True)
                sizes = np.bincount(groups, as_array(trace["values"]) if "values" in trace else None)
                self._add_axes(trace).pie(sizes, labels=names, autopct="%.1f%%", colors=_COLOURS)
            elif trace.get("type") in ("scatter3d", "surface"):
                scene = self._figure.layout.get(name := trace.get("scene", "scene"), {})
                if name not in scenes:
                    labels = {f"{n}label": plain_text(scene.get(f"{n}axis", {}).get("title")) for n in "xyz"}
                    scenes[name] = self._add_axes(scene, projection="3d", facecolor="white", **labels)
                self._in_space(scenes[name], trace)

    def _add_axes(self, owner: Settings, **settings: Any) -> Any:
        (left, right), (bottom, top) = (owner.get("domain", {}).get(name, (0, 1)) for name in "xy")
        return self._canvas.add_axes((left, bottom, right - left, top - bottom), **settings)

    def _in_space(self, axes: Any, settings: Settings) -> None:
        z = as_array(settings["z"]).astype(float)
        counts = {"x": z.shape[-1], "y": len(z)}
        x, y = (Axis({}).place(settings.get(name, range(count))) for name, count in counts.items())
        trace = DrawnTrace("points", x, y, plain_text(settings.get("name")), settings=settings)
        if settings["type"] == "surface":
            axes.plot_surface(
                *(np.meshgrid(x, y) if x.ndim == 1 else (x, y)), z, cmap=self._colour_map(trace)
            )
        elif settings.get("mode") == "lines":
            self._add_key(trace, axes.plot(x, y, z, color=self._colour(trace, "line"))[0])
        else:
            self._add_key(trace, self._points(axes, trace, zs=z))

    def add_texts(self) -> None:
        canvas, figure = self._canvas, self._figure
        canvas.text(0, 1.09, plain_text(figure.layout.get("title")), fontsize=12)
        for note in figure.page_texts:
            x, y = (note.get(name, 0.5) + note.get(f"{name}shift", 0) / 400 for name in "xy")
            across = note.get("xanchor") if note.get("xanchor") in ("left", "right") else "center"
            down = note.get("yanchor") if note.get("yanchor") in ("top", "bottom") else "center"
            canvas.text(x, y, plain_text(note), ha=across, va=down, rotation=-note.get("textangle", 0))
        lines = [
            "   ".join(f"{cell:<14}" for cell in row) for table in figure.tables for row in table[:_MOST_ROWS]
        ]
        kinds = {trace.get("type", "scatter") for trace in figure.traces}
        lines += [f"Not drawn here: {kind}." for kind in sorted(kinds - {*READERS, *_WITHOUT_PANELS})]
        canvas.text(0, -0.16, "\n".join(lines), va="top", family="monospace")
        canvas.text(1, -0.15, "Redrawn from plotly", ha="right", color="#666666", fontsize=7)

    def add_keys(self) -> None:
        left = 1.08 if any(axes.yaxis.get_label_position() == "right" for axes in self._canvas.axes) else 1.02
        if self._colour_bar:
            artist, title = self._colour_bar
            self._canvas.colorbar(artist, cax=self._canvas.add_axes((left, 0, 0.025, 1)), label=title)
            left += 0.13
        if self._legend:
            title = plain_text(self._figure.layout.get("legend", {}).get("title"))
            entries = list(self._legend.values())[:_MOST_ROWS], list(self._legend)[:_MOST_ROWS]
            self._canvas.legend(
                *entries, title=title, loc="upper left", bbox_to_anchor=(left, 1), frameon=False
            )

    def _add_key(self, trace: DrawnTrace, artist: Any) -> None:
        scale = self._figure.colour_bar(trace.settings)
        if scale is not None and getattr(artist, "get_array", lambda: None)() is not None:
            self._colour_bar = artist, plain_text(scale.get("colorbar", {}).get("title"))
        elif self._figure.in_legend(trace.settings) and not trace.grid:
            self._legend[trace.label] = artist

    def _set_axis(self, axes: Any, name: str) -> None:
        axis, drawn = self._figure.axis(name), getattr(axes, f"{name[0]}axis")
        settings = axis.settings
        drawn.set_label_text(plain_text(settings.get("title")))
        if settings.get("type") == "log":
            axes.set(**{f"{name[0]}scale": "log"})
            drawn.set(major_formatter="{x:g}", minor_formatter="")
        if "ticktext" in settings and "tickvals" in settings:
            ticks = dict(
                zip(map(str, as_array(settings["ticktext"])), axis.place(settings["tickvals"]), strict=False)
            )
            drawn.set_ticks(list(ticks.values()), list(ticks))
        elif axis.categories:
            names = list(axis.categories)[:: 1 + len(axis.categories) // _MOST_TICKS]
            slant = {"rotation": 30, "ha": "right"} if name[0] == "x" and len("".join(names)) > 60 else {}
            drawn.set_ticks([axis.categories[each] for each in names], names, **slant)
        elif axis.has_dates:
            drawn.axis_date()
        if limits := self._figure.limits(name):
            axes.set(**{f"{name[0]}lim": limits})
        if settings.get("autorange") == "reversed":
            drawn.set_inverted(True)
        drawn.set_tick_params(
            length=0, **({} if settings.get("showticklabels", True) else {"label1On": False})
        )
        drawn.set_visible(settings.get("visible", True))

    def _colour(self, trace: DrawnTrace, part: str) -> Any:
        given = (_rgba(trace.settings.get(key, {}).get("color")) for key in (part, "line", "marker"))
        return next(filter(None, given), self._colours.get(id(trace.settings), _COLOURS[0]))

    def _colour_map(self, trace: DrawnTrace) -> Any:
        from matplotlib.colors import LinearSegmentedColormap

        with suppress(ValueError, TypeError, KeyError):
            stops = (self._figure.colour_bar(trace.settings) or trace.settings)["colorscale"]
            return LinearSegmentedColormap.from_list("", [(at, _rgba(colour)) for at, colour in stops])
        return "plasma"

    def _line(self, axes: Any, trace: DrawnTrace) -> Any:
        line = trace.settings.get("line", {})
        style = {"ls": _DASHES.get(line.get("dash"), "-"), "ds": _STEPS.get(line.get("shape"), "default")}
        _error_bars(axes, trace, trace.x, trace.y)
        return axes.plot(trace.x, trace.y, color=self._colour(trace, "line"), **style)[0]

    def _points(self, axes: Any, trace: DrawnTrace, **depth: Any) -> Any:
        marker = trace.settings.get("marker", {})
        given = as_array(marker.get("color", ""))
        colours: Settings = {"color": self._colour(trace, "marker")}
        if given.shape == np.asarray(trace.x).shape and given.dtype.kind in "biuf":
            colours = {"c": given, "cmap": self._colour_map(trace)}
        elif given.shape == np.asarray(trace.x).shape and given.size > 1:
            colours = {"c": [_rgba(colour) or "grey" for colour in given]}
        _error_bars(axes, trace, trace.x, trace.y)
        return axes.scatter(trace.x, trace.y, s=18, linewidths=0, alpha=0.85, zorder=2, **colours, **depth)

    def _fill(self, axes: Any, trace: DrawnTrace) -> Any:
        style = {"color": _rgba(trace.settings.get("fillcolor")) or self._colour(trace, "line"), "alpha": 0.3}
        if trace.settings.get("fill") == "toself":
            return axes.fill(trace.x, trace.y, **style)[0]
        floor = 0
        earlier = self._figure.traces[: list(map(id, self._figure.traces)).index(id(trace.settings))]
        if trace.settings.get("fill") == "tonexty" and earlier:
            under = as_array(earlier[-1].get("y", []))
            floor = under if under.shape == np.asarray(trace.y).shape and under.dtype.kind in "iuf" else 0
        return axes.fill_between(trace.x, floor, trace.y, linewidth=0, **style)

    def _bars(self, axes: Any, trace: DrawnTrace, bars: list[DrawnTrace], stacks: dict[float, float]) -> Any:
        flat, mode = is_horizontal(trace.settings), self._figure.layout.get("barmode", "group")
        places, sizes = np.array([trace.y, trace.x] if flat else [trace.x, trace.y])
        gaps = np.diff(np.unique(places))
        width = (gaps.min() if len(gaps) else 1) * (1 if trace.settings["type"] == "histogram" else 0.8)
        starts = np.zeros(len(places))
        if mode == "group":
            width /= len(bars)
            places += width * (list(map(id, bars)).index(id(trace)) - (len(bars) - 1) / 2)
        elif mode != "overlay":
            for position, (place, size) in enumerate(zip(places, sizes, strict=True)):
                starts[position] = stacks.get(place, 0)
                stacks[place] = starts[position] + size
        order, style = -1 if flat else 1, {"color": self._colour(trace, "marker")}
        _error_bars(axes, trace, *(places, starts + sizes)[::order])
        return (axes.barh if flat else axes.bar)(places, sizes, width, starts, alpha=0.85, **style)

    def _box(self, axes: Any, trace: DrawnTrace) -> Any:
        flat = is_horizontal(trace.settings)
        places, values = np.array([trace.y, trace.x] if flat else [trace.x, trace.y])
        groups = np.unique(places)[:_MOST_TICKS]
        for place in groups:
            outline = [0, 25, 25, 50, 50, 75, 75, 100, 75, 75, 50, 50, 25, 25]
            along = np.percentile(values[places == place], outline)
            across = place + 0.25 * np.array([0, 0, 1, 1, -1, -1, 0, 0, 0, 1, 1, -1, -1, 0])
            (line,) = axes.plot(
                *((along, across) if flat else (across, along)), color=self._colour(trace, "line")
            )
        return line

    def _cells(self, axes: Any, trace: DrawnTrace) -> Any:
        x, y, cells = trace.grid
        if len(x) != cells.shape[1] + 1 or len(y) != len(cells) + 1:
            x, y = x[: cells.shape[1]], y[: len(cells)]
        return axes.pcolormesh(x, y, cells, cmap=self._colour_map(trace))

    def _image(self, axes: Any, trace: DrawnTrace) -> Any:
        from PIL import Image

        if "z" in trace.settings:
            return axes.imshow(as_array(trace.settings["z"]).astype(np.uint8))
        encoded = trace.settings["source"].partition(",")[2]
        return axes.imshow(Image.open(io.BytesIO(base64.b64decode(encoded))), cmap="gray")

    def _contours(self, axes: Any, trace: DrawnTrace) -> Any:
        return axes.contourf(*trace.grid, cmap=self._colour_map(trace), alpha=trace.settings.get("opacity"))


def _error_bars(axes: Any, trace: DrawnTrace, x: Any, y: Any) -> None:
    for name in "xy":
        error = trace.settings.get(f"error_{name}", {})
        if "array" in error and as_array(error["array"]).shape == np.shape(x):
            sizes = np.abs([as_array(error.get("arrayminus", error["array"])), as_array(error["array"])])
            axes.errorbar(x, y, fmt="none", ecolor="#2a3f5f", capsize=2, **{f"{name}err": sizes})


def _rgba(colour: Any) -> Any:
    """None for what is not one colour."""
    from matplotlib.colors import is_color_like, to_rgba

    if not isinstance(colour, str):
        return None
    if colour.startswith("rgb"):
        red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", colour))
        return (red / 255, green / 255, blue / 255, *alpha)
    return to_rgba(colour) if is_color_like(colour) else None
