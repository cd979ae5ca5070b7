"""Traces arrays such as images. Their columns look alike, so they are told apart by their order."""

import math
from collections.abc import Iterator

import numpy as np

from autograder.analysis.tracing.column_sources import MIN_SHARE, sample_rows
from autograder.analysis.tracing.matching import Match
from autograder.analysis.tracing.origins import ColumnSource, Origin
from autograder.kernel.recorder.matrix import MAX_COLUMNS, kept_columns, to_matrix
from autograder.model.evidence import Array

PAIRED_ROWS = 48
MIN_ROWS_BY_COLUMN = 30
"""Fewer rows do not show how each column was scaled."""
VERIFIED_ROWS = 500
COLOURS = 3


def layouts(start: int, shape: tuple[int, ...]) -> list[Array]:
    """The orders in which a model may get an array's columns. Reshaping it keeps their order."""
    columns = (start + np.arange(math.prod(shape))).reshape(shape).squeeze()
    if columns.ndim == 3:
        found = [columns, np.moveaxis(columns, -1, 0), np.moveaxis(columns, 0, -1)]
    else:
        found = [columns, np.stack([columns] * COLOURS), np.stack([columns] * COLOURS, -1), columns.T]
    return [layout.ravel() for layout in found]


def array_match(table: Array, width: int, origin: Origin) -> Match | None:
    """`table` has `width` columns of features."""
    fitting = [layout[kept_columns(len(layout))] for layout in _of_width(origin, width)]
    for scaling in (_scaled_alike, _scaled_by_column):
        for columns in fitting:
            with np.errstate(all="ignore"):
                sources = tuple(scaling(table[:, : len(columns)], origin, columns))
            if 3 * len(sources) > len(columns):
                match = Match.of(table, origin, sources)
                if match.coverage >= MIN_SHARE and (match.rows.distinctive or match.significant):
                    return match.extended()
    return None


def in_fixed_units(
    table: Array, origin: Origin, sources: list[ColumnSource], positions: Array
) -> Array | None:
    """The columns of the array that the table is, if it was only scaled by a constant such as 255."""
    if not (sources and is_fixed(sources)):
        return None
    shift, scale = sources[0].shift, sources[0].scale
    sample = sample_rows(np.arange(len(table)), VERIFIED_ROWS)
    for layout in _of_width(origin, table.shape[1]):
        values = origin.data[positions[sample]][:, layout]
        # A wide table is known only by a checksum, so the arithmetic must be repeated to the last bit.
        for x in (values, values.astype(float)):
            for scaled in ((x - shift) / scale, x / scale - shift / scale, (x - shift) * (1 / scale)):
                if (same := to_matrix(scaled)) is not None and np.array_equal(same, table[sample]):
                    return layout
    return None


def is_fixed(sources: list[ColumnSource]) -> bool:
    """Whether all columns were scaled by one pair of short numbers, which no statistic would be."""
    first = sources[0]
    alike = all((k.shift, k.scale, k.fill) == (first.shift, first.scale, None) for k in sources)
    return alike and all(2 * value == round(2 * value) for value in (first.shift, first.scale))


def _of_width(origin: Origin, width: int) -> list[Array]:
    return [layout for layout in origin.layouts if min(len(layout), MAX_COLUMNS) == width]


def _scaled_alike(table: Array, origin: Origin, columns: Array) -> Iterator[ColumnSource]:
    """One shift and scale for all columns leaves a row perfectly correlated with its source."""
    ours = sample_rows(table, PAIRED_ROWS).astype(float)
    likeness = _standardised(ours, 1).astype(np.float32) @ _block(origin, columns, 1).T / len(columns)
    paired = likeness.max(axis=1) > 1 - 1e-5
    if paired.mean() < MIN_SHARE:
        return
    ours, theirs = ours[paired], origin.data[likeness.argmax(axis=1)[paired]][:, columns].astype(float)
    scales = theirs.std(axis=1) / ours.std(axis=1)
    scale = float(np.median(scales))
    shift = float(np.median(theirs.mean(axis=1) - scale * ours.mean(axis=1)))
    slack = 1e-6 * np.abs(theirs).max()
    shift = _tidied(shift, slack)
    scale = _tidied(scale, 1e-6 * scale)
    # A row with few marks is as well correlated with a fainter copy of itself.
    agree = (np.abs(ours * scale + shift - theirs) <= 4 * slack).all(axis=1)
    if agree.mean() > 0.5:
        exact = (shift, scale) == (0, 1)
        for at, column in enumerate(columns.tolist()):
            source = ColumnSource(at, column, shift, scale, exact=exact)
            if origin.codes(source, ours[agree]).min() >= 0:
                yield source


def _scaled_by_column(table: Array, origin: Origin, columns: Array) -> Iterator[ColumnSource]:
    """With each column standardised, most rows lie nearest to their own source."""
    if len(table) < MIN_ROWS_BY_COLUMN:
        return
    sample = sample_rows(np.arange(len(table)), 4 * PAIRED_ROWS)
    block, scaled = _block(origin, columns, 0), _standardised(table, 0)[sample].astype(np.float32)
    lengths = (block**2).sum(axis=1)
    nearest = [(lengths - 2 * block @ row).argmin() for row in scaled]
    ours, theirs = table[sample].astype(float), origin.data[nearest][:, columns].astype(float)
    for at, column in enumerate(columns.tolist()):
        t, o = ours[:, at], theirs[:, at]
        if not (apart := np.diff(t) != 0).any():
            continue
        scale = np.median(np.diff(o)[apart] / np.diff(t)[apart])
        near = np.abs(o - t * scale - np.median(o - t * scale)) <= 1e-4 * np.ptp(o)
        if scale > 0 and near.mean() > 0.7 and len(np.unique(o[near])) > 2:
            scale, shift = np.polyfit(t[near], o[near], 1).tolist()
            source = ColumnSource(at, column, shift, scale, exact=False)
            if origin.codes(source, table).min() >= 0:
                yield source


def _block(origin: Origin, columns: Array, axis: int) -> Array:
    key = (columns.tobytes(), axis)
    if key not in origin.worked_out:
        origin.worked_out[key] = _standardised(origin.data[:, columns], axis)
    return origin.worked_out[key]


def _standardised(values: Array, axis: int) -> Array:
    centred = np.nan_to_num(values - values.mean(axis=axis, keepdims=True, dtype=float).astype(values.dtype))
    return np.asarray(centred / np.maximum(centred.std(axis=axis, keepdims=True), 1e-20))


def _tidied(value: float, slack: float) -> float:
    half = round(2 * value) / 2
    return half if abs(half - value) <= slack else value
