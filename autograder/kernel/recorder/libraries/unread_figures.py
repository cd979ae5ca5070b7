"""Notices pictures that a cell displays or writes and that no module here read, so that a person looks."""

import base64
import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.kernel.recorder.core import CELL_END_HOOKS, RECORDER, digest
from autograder.kernel.recorder.libraries.figure_events import unread_panel
from autograder.kernel.recorder.libraries.figure_pictures import PICTURES, Bundle, graders_shell, png_bundle
from autograder.kernel.recorder.patching import argument, wrap

MOST_FILES = 2000
MOST_BYTES = 32 << 20
LONGEST_SIDE = 1200

_SHOWN_AS_IT_IS = ("image/png", "image/svg+xml")
_FILE_TYPES = {
    **{f".{name}": f"image/{name}" for name in ("png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff")},
    **{".svg": "image/svg+xml", ".pdf": "application/pdf", ".html": "text/html", ".htm": "text/html"},
}
_BINARY = re.compile(r"image/(?!svg)|application/pdf")
_CHART_TYPE = re.compile(r"image/|application/(?:pdf|vnd\.(?:vega|plotly|\w+_exec))")
_WIDGET_LIBRARIES = ("altair", "bqplot", "ipycanvas", "ipympl", "plotly")
_DESCRIBED_WITH_ICONS = ("dask", "sklearn", "xarray")
_DRAWING_TAG = re.compile(rb"<(?:svg|canvas|img|iframe|embed|object|video)\b", re.I)
_SIZED_BOX = re.compile(rb"style=[^<>]{0,300}?(?:width|height|left) ?:", re.I)

_formatted: list[Bundle] = []
"""The last display that was made from an object, which is then published as it is."""
_files: dict[Path, int] = {}
_written: set[Path] = set()


def install() -> None:
    if shell := graders_shell():
        from IPython.core.displaypub import CapturingDisplayPublisher

        wrap(type(shell.display_formatter), "format", _format)
        for publisher in (type(shell.display_pub), CapturingDisplayPublisher):
            wrap(publisher, "publish", _publish)
        shell.events.register("pre_run_cell", _list_files)
        CELL_END_HOOKS.append(_report_files)


def _format(original: Any, formatter: Any, /, *args: Any, **kwargs: Any) -> Any:
    bundle, metadata = original(formatter, *args, **kwargs)
    _formatted[:] = [bundle]
    if RECORDER.active:
        with RECORDER.guarded():
            _report_object(argument(args, kwargs, 0, "obj"), bundle)
    return bundle, metadata


def _publish(original: Any, publisher: Any, /, *args: Any, **kwargs: Any) -> Any:
    bundle = argument(args, kwargs, 0, "data")
    if RECORDER.active and isinstance(bundle, dict) and not any(bundle is last for last in _formatted):
        with RECORDER.guarded():
            _report_display(bundle)
    return original(publisher, *args, **kwargs)


def _report_object(value: Any, bundle: Bundle) -> None:
    libraries = {str(base.__module__).partition(".")[0] for base in type(value).__mro__}
    file = (
        vars(value).get("filename") if libraries & {"IPython", "PIL"} and hasattr(value, "__dict__") else None
    )
    path = Path(file).absolute() if file and isinstance(file, str | Path) else None
    if libraries.intersection(_WIDGET_LIBRARIES) and any("widget-view" in kind for kind in bundle):
        _report("a chart in a widget")
    elif path and path.is_file() and (version := PICTURES.exports.get(digest(path.read_bytes()))):
        if shown := _shown_forms(bundle):
            PICTURES.displayed(version, shown)
    elif not (path and "IPython" in libraries and _came_with_the_assignment(path)) and libraries.isdisjoint(
        _DESCRIBED_WITH_ICONS
    ):
        _report_display(bundle)


def _shown_forms(bundle: Bundle) -> Bundle:
    return {kind: bundle[kind] for kind in _SHOWN_AS_IT_IS if kind in bundle}


def _report_display(bundle: Bundle) -> None:
    contents = {kind: _content(kind, data) for kind, data in bundle.items() if kind != "text/plain"}
    for kind, content in contents.items():
        if version := PICTURES.exports.get(digest(content)):
            if kind in _SHOWN_AS_IT_IS:
                PICTURES.displayed(version, {kind: bundle[kind]})
            return
    for kind, content in contents.items():
        if _is_picture(kind, content):
            _report("an image" if kind.startswith("image/") else "a chart")
            _add_picture(kind, content)
            if shown := _shown_forms(bundle):
                PICTURES.displayed(digest(content), shown)
            return


def _content(kind: str, data: Any) -> bytes:
    if isinstance(data, str) and _BINARY.match(kind):
        with suppress(ValueError):
            return base64.b64decode(data)
    return (
        data.encode(errors="replace") if isinstance(data, str) else data if isinstance(data, bytes) else b""
    )


def _is_picture(kind: str, content: bytes) -> bool:
    if kind not in ("text/html", "text/markdown"):
        return bool(_CHART_TYPE.match(kind))
    if _DRAWING_TAG.search(content) or b"](data:image/" in content:
        return True
    is_drawn_by_script = b"<script" in content and b"<div" in content
    return b"<table" not in content and (is_drawn_by_script or len(_SIZED_BOX.findall(content)) >= 3)


def _report(what: str) -> None:
    RECORDER.emit("figure", panels=[unread_panel(what).encoded()])


def _add_picture(kind: str, content: bytes) -> None:
    version, start, end = digest(content), content.find(b"<svg"), content.rfind(b"</svg>")
    if _BINARY.match(kind) and kind.startswith("image/"):
        PICTURES.add(version, version, lambda: _as_png(content))
    elif 0 <= start < end and b"<script" not in content:
        svg = content[start:end].decode(errors="replace") + "</svg>"
        PICTURES.add(version, version, lambda: {"image/svg+xml": svg})


def _as_png(content: bytes) -> Bundle:
    from PIL import Image

    image, png = Image.open(io.BytesIO(content)).convert("RGBA"), io.BytesIO()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(png, "png")
    return png_bundle(png.getvalue())


def _list_files(_cell: Any = None) -> None:
    _files.clear()
    _files.update(_picture_files())


def _came_with_the_assignment(path: Path) -> bool:
    return path not in _written and path.is_file() and _files.get(path) == path.stat().st_mtime_ns


def _report_files() -> None:
    for path, changed in _picture_files():
        if _files.get(path) != changed:
            _files[path] = changed
            _written.add(path)
            with suppress(OSError), path.open("rb") as file:
                kind, content = _FILE_TYPES[path.suffix.lower()], file.read(MOST_BYTES)
                is_read = digest(content) in PICTURES.exports or b"(Matplotlib pdf backend" in content
                if not is_read and _is_picture(kind, content):
                    _report(f"the file `{path.name}`")
                    _add_picture(kind, content)


def _picture_files() -> Iterator[tuple[Path, int]]:
    """Each with the time of its last change. The top folder comes first."""
    with suppress(OSError):
        names = ((folder, name) for folder, _, files in os.walk(Path.cwd()) for name in files)
        for folder, name in islice(names, MOST_FILES):
            if (path := Path(folder, name)).suffix.lower() in _FILE_TYPES and path.is_file():
                yield path, path.stat().st_mtime_ns
