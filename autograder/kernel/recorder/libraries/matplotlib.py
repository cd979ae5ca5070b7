"""Reports a figure when it is shown, saved or closed, and when a cell ends with it changed."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from autograder.kernel.recorder.core import CELL_END_HOOKS, RECORDER, digest
from autograder.kernel.recorder.libraries.figure_events import DrawnPanel
from autograder.kernel.recorder.libraries.figure_pictures import PICTURES, Bundle
from autograder.kernel.recorder.libraries.matplotlib_panels import read_panels
from autograder.kernel.recorder.libraries.matplotlib_series import binned_points
from autograder.kernel.recorder.patching import argument, when_imported, wrap

_reported: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
"""Each live figure, with a digest of its last description."""
_versions: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


def install() -> None:
    when_imported("matplotlib.figure", _patch_figures)
    when_imported("matplotlib.backend_bases", _patch_backends)
    when_imported("matplotlib.pyplot", lambda pyplot: wrap(pyplot, "show", _show))
    CELL_END_HOOKS.append(_report_changed)


def _patch_figures(module: Any) -> None:
    wrap(module.Figure, "__init__", _created)
    wrap(module.Figure, "clear", _cleared)
    wrap(module.Axes, "clear", _cleared)
    wrap(module.Axes, "hexbin", _binned)
    wrap(module.Axes, "hist2d", _binned)


def _patch_backends(module: Any) -> None:
    wrap(module.FigureCanvasBase, "print_figure", _printed)
    wrap(module.FigureManagerBase, "destroy", _closed)


def _created(original: Any, figure: Any, /, *args: Any, **kwargs: Any) -> None:
    original(figure, *args, **kwargs)
    if RECORDER.active:
        _reported[figure] = ""


def _printed(original: Any, canvas: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = original(canvas, *args, **kwargs)
    _report(canvas.figure)
    if PICTURES.shell and canvas.figure in _versions:
        with suppress(OSError, TypeError, ValueError):
            target = argument(args, kwargs, 0, "filename")
            PICTURES.add_export(_saved_bytes(target, kwargs.get("format")), _versions[canvas.figure])
    return result


def _saved_bytes(target: Any, file_format: str | None) -> bytes:
    if hasattr(target, "getbuffer"):
        return bytes(target.getbuffer())
    path = Path(target)
    return (path if path.suffix or file_format else path.with_suffix(".png")).read_bytes()


def _cleared(original: Any, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`owner` is a figure or its axes. New axes clear themselves before the figure lists them."""
    figure = PICTURES.waiting and owner.figure and owner.figure.figure
    if figure and (owner is figure or owner in figure.axes):
        PICTURES.draw_now(id(figure))
    return original(owner, *args, **kwargs)


def _closed(original: Any, manager: Any, /) -> Any:
    _report_if_changed(manager.canvas.figure)
    return original(manager)


def _show(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = original(*args, **kwargs)
    _report_changed()
    return result


def _binned(original: Any, axes: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = original(axes, *args, **kwargs)
    with RECORDER.guarded():
        given = (argument(args, kwargs, position, name) for position, name in enumerate("xy"))
        columns = [kwargs["data"][column] if isinstance(column, str) else column for column in given]
        mesh = result[-1] if isinstance(result, tuple) else result
        binned_points[mesh] = np.column_stack([np.ravel(column) for column in columns]).astype(float)
    return result


def _report_changed() -> None:
    for figure in list(_reported):
        _report_if_changed(figure)


def _report_if_changed(figure: Any) -> None:
    if figure.stale or not _reported.get(figure):
        _report(figure)


def _report(figure: Any) -> None:
    if not RECORDER.active:
        return
    with RECORDER.guarded():
        drawn = read_panels(figure)
        panels = [panel.encoded() for panel in drawn]
        # Any later change to an artist sets this again, so an unchanged figure is not read twice.
        # A figure on a screen is redrawn only while it is stale, so its own canvas resets that.
        figure.stale &= type(figure.canvas).draw_idle.__module__ != "matplotlib.backend_bases"
        description = digest(panels)
        if panels and _reported.get(figure) != description:
            RECORDER.emit("figure", panels=panels)
            _versions[figure] = _version(drawn)
            PICTURES.add(id(figure), _versions[figure], partial(_picture, figure))
        _reported[figure] = description


def _version(panels: list[DrawnPanel]) -> str:
    """Rounded, since a line such as `axhline` moves in its last digits with the figure's resolution."""
    columns = [column for panel in panels for series in panel.series for column in (series.x, series.y)]
    sums = [f"{np.abs(column).sum() + 1:.9g}" for column in columns if column is not None]
    return digest([(panel.id, panel.fields) for panel in panels], sums)


def _picture(figure: Any) -> Bundle:
    """Made as IPython makes it, so that the same picture shown by a later cell is known for a repeat."""
    from IPython.core.pylabtools import print_figure

    bundle = {"image/png": print_figure(figure, "png", base64=True)}
    figure.stale = False
    return bundle
