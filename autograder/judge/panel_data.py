"""Whether a panel shows given numbers, however they were ordered, rounded or shared among series."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from autograder.judge.quoted_numbers import quoted_numbers
from autograder.model.evidence import Array

THINNED = 10_000
"""The recorder thins a long series, to no fewer points than this."""
COARSEST_ROUNDING = 0.05
"""Rounding may move values by this share of the largest."""


@dataclass(frozen=True)
class Plotted:
    """A series with its numbers. A field has no x, and its y holds the values of its cells."""

    kind: str
    x: Array
    y: Array


def as_numbers(value: Any) -> Array | None:
    """The numbers in a variable, or None if it holds none."""
    if isinstance(value, pd.DataFrame):
        value = value.select_dtypes(["number", "bool"])
    elif isinstance(value, Mapping):
        value = list(value.values())
    try:
        numbers = np.atleast_1d(np.squeeze(np.asarray(value, dtype=float)))
    except (TypeError, ValueError, OverflowError):
        return None
    return numbers if np.isfinite(numbers).any() else None


def axes_showing(drawn: list[Plotted], values: Array, against: Array | None) -> set[str]:
    """The axes, of x and y, along which `values` are drawn. Empty if they are not drawn."""
    found = set()
    for name, other in ("xy", "yx"):
        along = [getattr(series, name) for series in drawn]
        pairs = [np.column_stack([getattr(s, name), getattr(s, other)]) for s in drawn if s.kind != "field"]
        for form in _forms(values):
            paired = _paired(form, against)
            if paired is not None:
                shown = _contains(pairs, paired)
            else:
                shown = _contains([numbers[:, None] for numbers in along], form.reshape(-1, 1))
            if shown:
                found.add(name)
        if against is None and not found and _summarises(drawn, values, name, other):
            found.add(name)
        if against is None and values.shape[1:] == (2,) and _contains(pairs, values):
            found.add(name)
    if against is None and not found and _shows_as_shares(drawn, values):
        found.add("y")
    return found


def quotes_all(texts: list[str], values: Array) -> bool:
    """Whether the words of a panel give each of `values`."""
    quoted = [number for text in texts for number in quoted_numbers(text)]
    return any(
        all(any(number.matches(value) for number in quoted) for value in form[np.isfinite(form)])
        for form in (values, *_shares(values))
    )


def is_identity(series: Plotted) -> bool:
    if series.kind not in ("line", "points") or len(series.x) < (2 if series.kind == "line" else 10):
        return False
    span = np.ptp(series.x)
    return bool(span > 0 and np.abs(series.x - series.y).max() <= 0.01 * span)


def _forms(values: Array) -> Iterator[Array]:
    """The same facts as people plot them: scores as errors, shares as percentages, folds as their mean."""
    means = [values.mean(axis=axis) for axis in (0, 1)] if values.ndim == 2 else []
    for form in (values, *means):
        yield form
        if not (form > 0).any():
            yield -form
        if not (np.abs(form) > 1).any():
            yield 100 * form


def _shares(counts: Array) -> Iterator[Array]:
    """A confusion matrix normalised by row, by column and by its total, and each of those in percent."""
    is_square = counts.ndim == 2 and len(counts) == counts.shape[1]
    if is_square and np.all((counts >= 0) & (counts == counts.round())):
        for axis in (1, 0, None):
            shares = counts / np.maximum(counts.sum(axis=axis, keepdims=True), 1)
            yield from (shares, 100 * shares)


def _shows_as_shares(drawn: list[Plotted], values: Array) -> bool:
    """Whether a field is the matrix `values` normalised, or the counts of which `values` are the shares."""
    fields = [series.y for series in drawn if series.kind == "field"]
    counts = [cells.reshape(values.shape) for cells in fields if cells.size == values.size]
    pairs = [(cells, shares) for cells in fields for shares in _shares(values)]
    pairs += [(shares, values) for cells in counts for shares in _shares(cells)]
    return any(_contains([cells.reshape(-1, 1)], wanted.reshape(-1, 1)) for cells, wanted in pairs)


def _paired(values: Array, against: Array | None) -> Array | None:
    if against is None:
        return None
    for form in (values, values.T):
        if form.shape == against.shape or (against.ndim == 1 and len(form) == len(against)):
            return np.column_stack([form.ravel(), np.repeat(against, form.size // against.size)])
    return None


def _contains(series: list[Array], wanted: Array) -> bool:
    """Whether each row of `wanted` is a drawn point, as it is or rounded."""
    wanted = wanted[np.isfinite(wanted).all(axis=1)]
    series = [points for points in series if len(points)]
    if not series or not len(wanted):
        return False
    largest = np.abs(wanted).max(axis=0)
    tolerance = 2e-4 * np.ptp(wanted, axis=0) + 2e-6 * largest + 1e-12
    if any(_is_thinned(points, wanted, tolerance) for points in series):
        return True
    if _near(wanted, np.concatenate(series), np.maximum(tolerance, _rounded_by(wanted, largest))):
        return True
    # Whole numbers would be found along any axis that counts 0, 1, 2, ...
    measured = [points for points in series if len(points) < 3 or np.any(np.diff(points[:, 0]) != 1)]
    return bool(measured) and any(
        _near(rounded, np.concatenate(measured), tolerance) for rounded in _roundings(wanted, largest)
    )


def _is_thinned(points: Array, wanted: Array, tolerance: Array) -> bool:
    if not THINNED <= len(points) < len(wanted):
        return False
    offset = np.abs(np.median(points, axis=0) - np.median(wanted, axis=0))
    return bool(np.all(offset <= 0.1 * np.ptp(wanted, axis=0))) and _near(points, wanted, tolerance)


def _rounded_by(wanted: Array, largest: Array) -> Array:
    """How far each column may have moved, if the variable was rounded after it was drawn."""
    moved = np.zeros(wanted.shape[1])
    for digits in range(6, 0, -1):
        half = 0.5 * 10.0**-digits
        moved[np.all(wanted.round(digits) == wanted, axis=0) & (half <= COARSEST_ROUNDING * largest)] = half
    return moved


def _roundings(wanted: Array, largest: Array) -> Iterator[Array]:
    for digits in range(7):
        allowed = 0.5 * 10.0**-digits <= COARSEST_ROUNDING * largest
        for columns in {(True, True), (True, False), (False, True)}:
            chosen = allowed & columns[: len(allowed)]
            if chosen.any():
                yield np.where(chosen, wanted.round(digits), wanted)


def _near(points: Array, others: Array, tolerance: Array) -> bool:
    # One point tells most wrong series apart, without building a tree.
    if not np.all(np.abs(others - points[0]) <= tolerance, axis=1).any():
        return False
    with np.errstate(over="ignore"):
        scaled, targets = np.nan_to_num(points / tolerance), np.nan_to_num(others / tolerance)
    distances, _ = KDTree(np.unique(targets, axis=0)).query(scaled, p=np.inf)
    return bool(np.all(distances <= 1))


def _summarises(drawn: list[Plotted], values: Array, name: str, other: str) -> bool:
    """Whether the panel holds a histogram or a box plot of `values` along the axis `name`."""
    values = values[np.isfinite(values)]
    if len(np.unique(values)) < 5:
        return False
    outlines = [getattr(series, name)[:, None] for series in drawn if series.kind in ("line", "band")]
    quartiles = np.percentile(values, [25, 50, 75])[:, None]
    boxes = [points for points in outlines if len(points) <= 12]
    return _contains(boxes, quartiles) or any(
        _is_histogram(getattr(series, name), getattr(series, other), values)
        for series in drawn
        if series.kind == "bars" and len(series.x) > 2
    )


def _is_histogram(centres: Array, heights: Array, values: Array) -> bool:
    width = centres[1] - centres[0]
    if width <= 0 or heights.sum() <= 0 or not np.allclose(np.diff(centres), width):
        return False
    # A value on an edge may have fallen to either side of it.
    edges, slack = centres + width / 2, width * 1e-6
    least, most = (np.searchsorted(np.sort(values), edges + shift) for shift in (-slack, slack))
    counted = np.cumsum(heights) / heights.sum() * len(values)
    return bool(np.all((counted > least - 0.5) & (counted < most + 0.5)))
