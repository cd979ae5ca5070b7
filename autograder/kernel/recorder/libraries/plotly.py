"""Reports a plotly figure when it is shown or written, and stands a picture in for its script."""

from pathlib import Path
from typing import Any

from autograder.kernel.recorder.core import RECORDER, digest
from autograder.kernel.recorder.libraries.figure_events import new_panel_id, unread_panel
from autograder.kernel.recorder.libraries.figure_pictures import PICTURES, png_bundle
from autograder.kernel.recorder.libraries.plotly_panels import PlotlyFigure
from autograder.kernel.recorder.libraries.plotly_picture import draw
from autograder.kernel.recorder.patching import argument, when_imported, wrap


def install() -> None:
    when_imported("plotly.io._renderers", lambda module: wrap(module, "show", _show))
    when_imported("plotly.io._html", lambda module: wrap(module, "to_html", _to_html))
    when_imported("plotly.io._json", lambda module: wrap(module, "write_json", _write_json))
    when_imported("plotly.io._kaleido", _patch_images)


def _patch_images(module: Any) -> None:
    wrap(module, "to_image", _to_image)
    wrap(module, "write_image", _write_image)


def _show(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    figure, version = _report(args, kwargs)
    if not (figure and PICTURES.shell):
        return original(*args, **kwargs)
    # Every renderer needs a script or a browser, and the marker's page and the sandbox have neither.
    return PICTURES.show(version, lambda: png_bundle(draw(figure)))


def _to_html(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    html = original(*args, **kwargs)
    figure, version = _report(args, kwargs)
    if figure:
        PICTURES.add_export(html.encode(errors="replace"), version)
    return html


def _write_json(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    _report(args, kwargs)
    return original(*args, **kwargs)


def _to_image(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    return _image(args, kwargs, argument(args, kwargs, 1, "format")) or original(*args, **kwargs)


def _write_image(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    file = argument(args, kwargs, 1, "file")
    path = Path(file) if isinstance(file, str | Path) else None
    if image := _image(args, kwargs, argument(args, kwargs, 2, "format") or (path and path.suffix[1:])):
        (path.write_bytes if path else file.write)(image)
        return None
    return original(*args, **kwargs)


def _image(args: Any, kwargs: Any, file_format: Any) -> bytes | None:
    """Plotly's own export starts a browser, which the sandbox cannot."""
    figure, version = _report(args, kwargs)
    if not (figure and PICTURES.shell):
        return None
    with RECORDER.paused():
        image = draw(figure, file_format or "png")
    PICTURES.add_export(image, version)
    return image


def _report(args: Any, kwargs: Any) -> tuple[PlotlyFigure | None, str]:
    if not RECORDER.active:
        return None, ""
    from plotly.io._utils import validate_coerce_fig_to_dict

    given = argument(args, kwargs, 0, "fig")
    # A figure that is shown again after a change keeps its panels. Copies and pickles drop the attribute.
    name = getattr(given, "__dict__", {}).setdefault("_autograder_id", new_panel_id())
    try:
        figure = PlotlyFigure(validate_coerce_fig_to_dict(given, False), name)
        panels = [panel.encoded() for panel in figure.panels()]
    except Exception:  # Plotly takes data of any shape, and leaves the browser to make sense of it.
        figure = PlotlyFigure({"data": [{"type": "data of an unusual shape"}]}, name)
        panels = [unread_panel("a plotly figure").encoded()]
    RECORDER.emit("figure", panels=panels)
    PICTURES.add(name, version := digest(panels), lambda: png_bundle(draw(figure)))
    return figure, version
