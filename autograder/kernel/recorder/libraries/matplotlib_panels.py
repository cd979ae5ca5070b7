"""A figure's panels as a reader sees them: twin axes are one panel, and labels may be shared."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from autograder.kernel.recorder.libraries.figure_events import (
    MOST_CHARACTERS,
    MOST_TEXTS,
    DrawnPanel,
    new_panel_id,
)
from autograder.kernel.recorder.libraries.matplotlib_series import is_a, is_visible, read_series

MARGIN = 0.12
"""Figure text this near the bottom or left edge labels an axis of every panel."""


_ids: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
"""By an artist that lives as long as the panel: clearing the axes starts another."""


def read_panels(figure: Any) -> list[DrawnPanel]:
    every = [axes for top in figure.axes for axes in (top, *top.child_axes) if axes.get_visible()]
    plots = [axes for axes in every if not _is_colour_bar(axes) and hasattr(axes, "plot")]
    has_legend = any(map(_is_colour_bar, every)) or any(map(_has_legend, {*plots, *_figures(figure)}))
    panels, done = [], set()
    for axes in plots:
        if axes not in done:
            twins = [other for other in plots if other is axes or axes._twinned_axes.joined(axes, other)]
            done.update(twins)
            panels.append(_panel(twins, plots, has_legend))
    loose = [text for part in _figures(figure) for text in part.texts if not _is_heading(text, part)]
    if texts := _strings(loose):
        panels.append(DrawnPanel(_ids.setdefault(figure.patch, new_panel_id()), {"texts": texts}))
    return panels if figure.get_visible() else []


def _panel(twins: list[Any], plots: list[Any], has_legend: bool) -> DrawnPanel:
    host = twins[0]
    series = {axes: read_series(axes) for axes in twins}
    titles = (axes.get_title(side) for axes in twins for side in ("center", "left", "right"))
    fields = {
        "title": next(filter(None, titles), "")[:MOST_CHARACTERS],
        "legend": has_legend,
        "texts": _strings([text for axes in twins for text in _texts(axes)]),
    }
    for name in "xy":
        fields[f"{name}_label"] = next(filter(None, _labels(name, twins, plots)), "")[:MOST_CHARACTERS]
        scales = [_axis(axes, name).get_scale() for axes in twins if series[axes] or axes is host]
        fields[f"{name}_scale"] = next((scale for scale in scales if scale != "linear"), "linear")
    return DrawnPanel(
        _ids.setdefault(host.title, new_panel_id()),
        fields,
        [drawn for axes in twins for drawn in series[axes]],
    )


def _labels(name: str, twins: list[Any], plots: list[Any]) -> Iterator[str]:
    """What may tell a reader the meaning of an axis, nearest first."""
    host = twins[0]
    sharing = [axes for axes in plots if _shares_axis(host, axes, name)]
    candidates = [_axis(axes, name) for axes in (*twins, *sharing) if axes.axison]
    shown = [axis for axis in candidates if axis.get_visible()]
    yield from _strings([axis.label for axis in shown])
    for part in (host.figure, host.figure.figure):
        yield from _strings([text for text in part.texts if _labels_axis(text, part, name)])
    yield from map(_categories, shown)


def _shares_axis(axes: Any, other: Any, name: str) -> bool:
    """Linked axes, or neighbours in one row (for y) or column (for x) that span the same range."""
    if getattr(axes, f"get_shared_{name}_axes")().joined(axes, other):
        return True
    places = axes.get_subplotspec(), other.get_subplotspec()
    span = "colspan" if name == "x" else "rowspan"
    return (
        None not in places
        and getattr(places[0], span) == getattr(places[1], span)
        and np.allclose(*(getattr(each, f"get_{name}lim")() for each in (axes, other)))
    )


def _labels_axis(text: Any, figure: Any, name: str) -> bool:
    x, y = text.get_position()
    placed = y < MARGIN if name == "x" else x < MARGIN and text.get_rotation() == 90
    return bool(placed) or text is getattr(figure, f"_sup{name}label")


def _categories(axis: Any) -> str:
    """Tick labels that are names, not numbers, need no axis label."""
    locator = axis.get_major_locator()
    if not is_a(locator, "FixedLocator") and not hasattr(axis.get_units(), "_mapping"):
        return ""
    names = _strings(axis.get_majorticklabels())
    return ", ".join(names) if any(map(_is_name, names)) else ""


def _is_name(tick: str) -> bool:
    try:
        float(tick.replace("−", "-"))
    except ValueError:
        return "\\mathdefault" not in tick and any(map(str.isalpha, tick))
    return False


def _texts(axes: Any) -> list[Any]:
    cells = [cell for table in axes.tables if is_visible(table) for cell in table.get_celld().values()]
    boxes = [artist for artist in axes.artists if is_a(artist, "AnchoredText") and is_visible(artist)]
    return [*axes.texts, *(cell.get_text() for cell in cells), *(box.txt._text for box in boxes)]


def _strings(texts: list[Any]) -> list[str]:
    shown = (text.get_text().strip()[:MOST_CHARACTERS] for text in texts if is_visible(text))
    return [text for text in shown if text][:MOST_TEXTS]


def _is_heading(text: Any, figure: Any) -> bool:
    return text in (figure._suptitle, figure._supxlabel, figure._supylabel)


def _has_legend(owner: Any) -> bool:
    legends = owner.legends if hasattr(owner, "legends") else [owner.get_legend()]
    return any(legend and legend.get_visible() and _strings(legend.get_texts()) for legend in legends)


def _is_colour_bar(axes: Any) -> bool:
    return hasattr(axes, "_colorbar")


def _figures(figure: Any) -> list[Any]:
    return [figure, *(part for child in figure.subfigs for part in _figures(child))]


def _axis(axes: Any, name: str) -> Any:
    return getattr(axes, f"{name}axis")
