"""Reports a figure when it is shown, saved or closed, and when a cell ends with it changed."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from autograder.kernel.recorder.core import CELL_END_HOOKS, RECORDER, digest
from autograder.kernel.recorder.libraries.matplotlib_panels import read_panels
from autograder.kernel.recorder.libraries.matplotlib_series import binned_points
from autograder.kernel.recorder.patching import argument, when_imported, wrap

_reported: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
"""Each live figure, with a digest of its last description."""


def install() -> None:
    when_imported("matplotlib.figure", _patch_figures)
    when_imported("matplotlib.backend_bases", _patch_backends)
    when_imported("matplotlib.pyplot", lambda pyplot: wrap(pyplot, "show", _show))
    CELL_END_HOOKS.append(_report_changed)


def _patch_figures(module: Any) -> None:
    wrap(module.Figure, "__init__", _created)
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
    return result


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
        panels = [panel.encoded() for panel in read_panels(figure)]
        # Any later change to an artist sets this again, so an unchanged figure is not read twice.
        figure.stale = False
        description = digest(panels)
        if panels and _reported.get(figure) != description:
            RECORDER.emit("figure", panels=panels)
        _reported[figure] = description
