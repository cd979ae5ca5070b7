"""Recognises rows to which noise was added, whose values occur nowhere in the data set."""

from collections.abc import Iterable

import numpy as np

from autograder.analysis.tracing.column_sources import sample_rows, standardised
from autograder.analysis.tracing.rows import Rows
from autograder.model.evidence import Array

MIN_ROWS = 30
MIN_CORRELATION = 0.7
SAMPLE_ROWS = 2000
NEAREST_SAMPLE = 200
STRAY_SHARE = 0.25
"""Noise carries a few rows nearer to another than to their own: this share of what all rows would give."""


def noisy_copies(table: Array, data: Array, candidates: Iterable[Rows]) -> Rows | None:
    """The known rows that the table follows one by one, once or several times over, in most columns."""
    for rows in candidates:
        times, rest = divmod(len(table), len(rows))
        if rest or not times or len(rows) < MIN_ROWS or rows.foreign:
            continue
        places = np.arange(len(rows))
        for order in (np.tile(places, times), np.repeat(places, times))[:times]:
            copies = np.argsort(order, kind="stable").reshape(len(rows), times).T[:, :SAMPLE_ROWS]
            source = data[rows.positions[:SAMPLE_ROWS]]
            if all(_follows(table[copy], source) for copy in copies):
                return rows.take(order)
    return None


def _follows(table: Array, source: Array) -> bool:
    # Steps from row to row, since any two sorted or drifting columns are correlated.
    ours, theirs = (standardised(np.diff(values, axis=0)) for values in (table, source))
    alike = np.abs(ours.T @ theirs) / len(ours) > MIN_CORRELATION
    measured = [len(np.unique(column)) > 2 for column in table.T]
    found = alike[measured]
    return bool(min(found.any(axis=1).sum(), found.any(axis=0).sum()) >= max(2, 0.3 * min(found.shape)))


def lies_near(table: Array, data: Array, allowed: Rows) -> bool:
    """Whether the data set's nearest row to nearly each of the table's is among these, in whatever order."""
    quantiles = [np.nanquantile(values, [0.1, 0.3, 0.5, 0.7, 0.9], axis=0).T for values in (table, data)]
    with np.errstate(all="ignore"):
        apart = np.abs(quantiles[0][:, None] - quantiles[1]).mean(axis=2) / np.nanstd(data, axis=0)
    # Columns of like spread are told apart by their order.
    starts = range(data.shape[1] - table.shape[1] + 1)
    layouts = [
        np.nan_to_num(apart, nan=np.inf).argmin(axis=1),
        *(np.arange(len(apart)) + at for at in starts[:3]),
    ]
    scaled = standardised(table)
    for columns in layouts:
        # Each by its own statistics, since the table may have been scaled.
        ours, theirs = sample_rows(scaled, NEAREST_SAMPLE), standardised(data[:, columns])
        # Columns that tell few rows apart put every row near an allowed one, and so show nothing.
        expected = _strays(sample_rows(theirs, NEAREST_SAMPLE), theirs, allowed)
        if expected * len(ours) >= 10 and _strays(ours, theirs, allowed) < STRAY_SHARE * expected:
            return True
    return False


def _strays(rows: Array, data: Array, allowed: Rows) -> float:
    distances = (data**2).sum(axis=1) - 2 * rows @ data.T
    return float((distances[:, allowed.possible].min(axis=1) > distances.min(axis=1) + 1e-9).mean())
