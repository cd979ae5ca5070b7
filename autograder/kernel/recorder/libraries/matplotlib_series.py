"""The data that one set of axes shows, read from its visible artists in data coordinates."""

import sys
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from autograder.kernel.recorder.libraries.figure_events import DrawnSeries, Points, first_and_last, thinned

GRID_SIDE = 20
"""A scatter on a full grid at least this wide and high paints a field, as for a decision boundary."""

binned_points: WeakKeyDictionary[Any, Points] = WeakKeyDictionary()
"""The points behind each hexbin or hist2d artist, which itself keeps only counts."""


def is_a(artist: Any, name: str) -> bool:
    """By name, as this module is loaded whether or not the notebook uses matplotlib."""
    return any(base.__name__ == name for base in type(artist).__mro__)


def is_visible(artist: Any) -> bool:
    return bool(artist.get_visible()) and bool(np.any(np.asarray(artist.get_alpha()) != 0))


def read_series(axes: Any) -> list[DrawnSeries]:
    whiskers = {
        artist
        for container in axes.containers
        if is_a(container, "ErrorbarContainer")
        for artist in (*container.lines[1], *container.lines[2])
    }
    bar_groups = [container for container in axes.containers if is_a(container, "BarContainer")]
    known = whiskers | {bar for bars in bar_groups for bar in bars}
    patches = set(axes.patches)
    series = [drawn for bars in bar_groups for drawn in _bars(bars, patches)]
    for artists, read in ((axes.lines, _line), (axes.collections, _collection), (axes.patches, _patch)):
        shown = [artist for artist in artists if artist not in known and is_visible(artist)]
        series += [drawn for artist in first_and_last(shown) for drawn in read(artist, axes)]
    return series + [drawn for image in axes.images if is_visible(image) for drawn in _field(image)]


def _line(line: Any, axes: Any) -> Iterator[DrawnSeries]:
    points = _in_data(line.get_xydata(), line.get_transform(), axes)
    if not _in_view(points, axes):
        return
    stroked = line.get_linestyle() != "None" and line.get_linewidth() > 0 and _has_colour(line.get_color())
    if stroked and len(points) > 1:
        yield from _drawn("line", points, line)
    marked = line.get_marker() not in ("None", "none", "", " ", None) and line.get_markersize() > 0
    if marked and _has_colour(line.get_markerfacecolor(), line.get_markeredgecolor()):
        yield from _drawn("points", points, line)


def _collection(collection: Any, axes: Any) -> Iterator[DrawnSeries]:
    if collection in binned_points:
        yield from _drawn("points", _finite(binned_points[collection]), collection)
    if is_a(collection, "PathCollection"):
        yield from _scatter(collection, axes)
    elif is_a(collection, "ContourSet"):
        if any(len(path.vertices) for path in collection.get_paths()):
            yield DrawnSeries("field")
    elif is_a(collection, "LineCollection"):
        yield from _segments(collection, axes)
    elif is_a(collection, "Quiver") or collection.get_array() is not None or axes.name == "3d":
        yield from _field(collection)
    elif paths := collection.get_paths():
        corners = np.concatenate([path.vertices for path in first_and_last(paths)])
        yield from _drawn("band", _in_data(corners, collection.get_transform(), axes), collection)


def _scatter(collection: Any, axes: Any) -> Iterator[DrawnSeries]:
    points = _in_data(collection.get_offsets(), collection.get_offset_transform(), axes)
    sizes = collection.get_sizes()
    coloured = collection.get_array() is not None or _has_colour(
        collection.get_facecolor(), collection.get_edgecolor()
    )
    if coloured and _in_view(points, axes) and (sizes.any() or not sizes.size):
        yield from _drawn("points", points, collection)
        columns, rows = (len(np.unique(values)) for values in points.T)
        if min(columns, rows) >= GRID_SIDE and columns * rows == len(points):
            yield DrawnSeries("field")


def _segments(collection: Any, axes: Any) -> Iterator[DrawnSeries]:
    """Level or upright segments, as from `hlines` or `stem`, also serve as bars that end at their values."""
    segments = [
        _in_data(s, collection.get_transform(), axes) for s in first_and_last(collection.get_segments())
    ]
    segments = [points for points in segments if len(points) > 1]
    if len(segments) > 1 and all(len(points) == 2 and (points[0] == points[1]).any() for points in segments):
        yield from _drawn("bars", np.concatenate(segments), collection)
    for points in segments:
        yield from _drawn("line", points, collection)


def _bars(bars: Any, still_there: set[Any]) -> Iterator[DrawnSeries]:
    shown = [bar for bar in bars if bar in still_there and is_visible(bar)]
    boxes = np.array([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in shown], dtype=float)
    x, y, width, height = boxes.reshape(-1, 4).T
    points = (width, y + height / 2) if bars.orientation == "horizontal" else (x + width / 2, height)
    if np.any(width * height):
        yield from _drawn("bars", _finite(np.column_stack(points)), bars)


def _patch(patch: Any, axes: Any) -> Iterator[DrawnSeries]:
    points = _in_data(patch.get_path().vertices, patch.get_transform(), axes)
    # Seaborn adds patches of no size to stand in its legends.
    if len(points) and np.ptp(points, axis=0).any():
        yield from _drawn("line" if is_a(patch, "StepPatch") else "band", points, patch)


def _field(artist: Any) -> Iterator[DrawnSeries]:
    values = artist.get_array()
    if values is None:
        yield DrawnSeries("field")
    elif (cells := np.ma.masked_invalid(thinned(values.ravel()).astype(float)).compressed()).size:
        yield DrawnSeries("field", y=cells)


def _drawn(kind: str, points: Points, artist: Any) -> Iterator[DrawnSeries]:
    if len(points):
        label = str(artist.get_label() or "")
        x, y = thinned(points).T
        yield DrawnSeries(kind, x, y, "" if label.startswith("_") else label)


def _in_data(points: Any, transform: Any, axes: Any) -> Points:
    """Lines such as `axhline` and `axline` keep their points in other coordinates than the data's."""
    finite = _finite(points)
    if transform is axes.transData or not len(finite):
        return finite
    return _finite((transform - axes.transData).transform(finite))


def _finite(points: Any) -> Points:
    pairs: Points = np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).reshape(-1, 2)
    return pairs[np.isfinite(pairs).all(axis=1)]


def _in_view(points: Points, axes: Any) -> bool:
    if not len(points) or axes.name != "rectilinear":
        return bool(len(points))
    low, high = np.sort([axes.get_xlim(), axes.get_ylim()]).T
    return bool(np.all((points.max(axis=0) >= low) & (points.min(axis=0) <= high)))


def _has_colour(*colours: Any) -> bool:
    to_rgba = sys.modules["matplotlib.colors"].to_rgba_array
    return any(to_rgba(colour)[:, 3].any() for colour in colours if len(colour))
