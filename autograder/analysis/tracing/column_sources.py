"""Proposes which column of an origin each column of a table came from. `matching` tests the proposals."""

import numpy as np

from autograder.analysis.tracing.origins import TOLERANCE, Column, ColumnSource, Origin
from autograder.model.evidence import Array

SAMPLE_ROWS = 48
RIVALS_A_COLUMN = 3
MAX_SCALED_COLUMNS = 12
MIN_SHARE = 0.2


def sample_rows(matrix: Array, count: int) -> Array:
    return matrix if len(matrix) <= count else matrix[np.linspace(0, len(matrix) - 1, count).astype(int)]


def centred(values: Array) -> Array:
    """Each column less its mean, with 0 for a missing value."""
    known = np.isfinite(values)
    values = np.where(known, values, 0).astype(float)
    return np.asarray((values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known)


def standardised(values: Array) -> Array:
    values = centred(values)
    return np.asarray(values / np.maximum(values.std(axis=0), 1e-30))


def copied(table: Array, columns: list[Column], origin: Origin) -> list[ColumnSource]:
    """Columns whose values occur in a column of the origin, the most telling first."""
    sample, choices = sample_rows(table, SAMPLE_ROWS), [*range(origin.data_width), *origin.own_columns]
    shares = np.array([(origin.column(choice).locate(sample) >= 0).mean(axis=0) for choice in choices])
    ranked = []
    for at, column in enumerate(columns):
        if len(column.distinct) < 2:
            continue
        rivals = [
            (
                -shares[n, at],
                float(np.abs(origin.column(choices[n]).deciles - column.deciles).sum()),
                choices[n],
            )
            for n in np.flatnonzero(shares[:, at] >= MIN_SHARE)
        ]
        for rank, (share, _, choice) in enumerate(sorted(rivals)[:RIVALS_A_COLUMN]):
            ranked.append(((share > -1, rank, -len(column.distinct)), ColumnSource(at, choice)))
    return [source for _, source in sorted(ranked, key=lambda pair: pair[0])]


def rescaled(columns: list[Column], origin: Origin) -> list[ColumnSource]:
    """Columns that are a shifted and scaled part of a column of the origin, with no row known yet."""
    choices = origin.own_columns or range(origin.known_width)
    shapes = np.array([origin.column(choice, exact=False).shape for choice in choices])
    richest = sorted(range(len(columns)), key=lambda at: -len(columns[at].distinct))[:MAX_SCALED_COLUMNS]
    ranked = []
    for at in richest:
        column = columns[at]
        if len(column.distinct) < 3:
            break
        distances = np.abs(shapes - column.shape).mean(axis=1)
        alike = [
            n
            for n in np.argsort(distances)[: 2 * RIVALS_A_COLUMN]
            if distances[n] < 0.02 + len(column.values) ** -0.5
        ]
        found = [
            ColumnSource(at, choices[n], shift, scale, exact=False)
            for n in dict.fromkeys([*([at] if at in alike else []), *alike])
            for shift, scale in stretches(column, origin.column(choices[n], exact=False))
        ]
        ranked += list(enumerate(found[:RIVALS_A_COLUMN]))
    return [source for _, source in sorted(ranked, key=lambda pair: pair[0])]


def stretches(part: Column, whole: Column) -> list[tuple[float, float]]:
    """A part's least and greatest values are among the whole's outermost few. Try each pair."""
    ours, theirs = part.distinct, whole.distinct
    if len(ours) > len(theirs):
        return []
    reach = min(len(theirs) - len(ours) + 1, 6 * len(theirs) // len(ours) + 2, 60)
    low, high = (grid.ravel() for grid in np.meshgrid(theirs[:reach], theirs[: -reach - 1 : -1]))
    scale = (high - low) / (ours[-1] - ours[0])
    shift = low - ours[0] * scale
    shift, scale = shift[scale > 0], scale[scale > 0]
    for probes in (sample_rows(ours[1:-1], 3), sample_rows(ours, 64)):
        fits = (whole.locate(probes * scale[:, None] + shift[:, None]) >= 0).all(axis=1)
        shift, scale = shift[fits], scale[fits]
    return list(zip(shift[:2].tolist(), scale[:2].tolist(), strict=True))


def aligned(ours: Array, theirs: Array, columns: list[int]) -> list[ColumnSource]:
    """Sources for `columns`, given a table and an origin whose rows are already paired."""
    t, o = ours[:, columns].astype(float), theirs.astype(float)
    t_known, o_known = np.isfinite(t), np.isfinite(o)
    t, o = centred(t), centred(o)
    u, v = t_known.T.astype(float), o_known.astype(float)
    with np.errstate(all="ignore"):
        n, t_sum, o_sum = u @ v, t.T @ v, u @ o
        covariance = t.T @ o - t_sum * o_sum / n
        fit = covariance**2 / (((t.T**2) @ v - t_sum**2 / n) * (u @ o**2 - o_sum**2 / n))
    sources = []
    for row, at in enumerate(columns):
        rivals = np.flatnonzero((np.abs(fit[row] - 1) < 1e-7) & (n[row] >= 4))[: 2 * RIVALS_A_COLUMN]
        found = [_line(ours[:, at].astype(float), theirs[:, c].astype(float), at, int(c)) for c in rivals]
        sources += sorted(found, key=lambda source: not source.exact)
    return sources


def _line(ours: Array, theirs: Array, column: int, origin: int) -> ColumnSource:
    if np.array_equal(ours, theirs, equal_nan=True):
        return ColumnSource(column, origin)
    both = np.isfinite(ours) & np.isfinite(theirs)
    t, o = ours[both], theirs[both]
    scale = float((t - t.mean()) @ (o - o.mean()) / ((t - t.mean()) @ (t - t.mean())))
    shift = float(o.mean() - scale * t.mean())
    if np.allclose(t, o, rtol=TOLERANCE, atol=0):
        shift, scale = 0, 1
    filled = ours[np.isnan(theirs) & np.isfinite(ours)]
    return ColumnSource(
        column, origin, shift, scale, float(filled[0] * scale + shift) if len(filled) else None, False
    )
