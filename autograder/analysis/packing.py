"""Writes recipes for a record's large arrays, so that rows of the data set are stored as their positions.

A recipe is checked against every value of its array, so a wrong guess here costs only space.
"""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autograder.analysis.flow import Flow
from autograder.analysis.tracing.column_sources import sample_rows, standardised
from autograder.model.evidence import Array, Evidence
from autograder.model.recipes import (
    LEVELS,
    POSITION,
    STORED,
    ZERO,
    Recipe,
    computed,
    level_places,
    row_blocks,
    source_values,
)

MIN_BYTES = 8 << 20
"""A smaller record is stored whole, and opens without the data set."""
MIN_ARRAY_BYTES = 16 << 10
MAX_CANDIDATES = 100
"""Of one length. Each is tried on each array of that length, and leave-one-out makes thousands."""
SAMPLE_ROWS = 1024
MAX_MISSES = 0.2
"""Of a column's values. With more corrections, the column itself is smaller."""
NEIGHBOURS = range(-3, 4)


def is_large(evidence: Evidence) -> bool:
    return evidence.size >= MIN_BYTES


def pack(flow: Flow, data: Array) -> None:
    """`data` holds the data set's values at their full precision."""
    (evidence := flow.evidence).join_pools()
    large = {key: array for key, array in evidence.arrays.items() if array.nbytes >= MIN_ARRAY_BYTES}
    candidates: dict[int, dict[int, _Candidate]] = {len(array): {} for array in large.values()}
    for positions in _known_positions(flow):
        if (alike := candidates.get(len(positions))) is not None and len(alike) < MAX_CANDIDATES:
            positions = np.maximum(positions, 0).astype(np.int32)
            alike.setdefault(hash(positions.tobytes()), _Candidate(positions, data))
    for key, array in large.items():
        recipes = (_recipe(array, candidate, evidence) for candidate in candidates[len(array)].values())
        if recipe := next(filter(None, recipes), None):
            evidence.recipes[key] = recipe


def _known_positions(flow: Flow) -> Iterator[Array]:
    evidence, pools = flow.evidence, dict[str, Array]()
    yield from (rows.positions for rows in flow.populations)
    for key, rows in flow.traced_tables():
        table = evidence.log.tables[key]
        if table.index is not None:
            size = sum(len(evidence.arrays[block]) for block in evidence.log.pools[table.pool])
            if table.pool not in pools:
                pools[table.pool] = np.zeros(size, int)
            pools[table.pool][evidence.arrays[table.index]] = rows.positions
        if 8 * len(rows) >= MIN_ARRAY_BYTES or table.index is None:
            yield rows.positions
    yield from pools.values()


class _Candidate:
    """Rows of the data set that an array of this length may follow."""

    def __init__(self, positions: Array, data: Array) -> None:
        self.positions, self.data = positions, data
        self.sample = sample_rows(np.arange(len(positions)), SAMPLE_ROWS)
        self.key: str | None = None

    @cached_property
    def _columns(self) -> Array:
        rows = self.positions[self.sample]
        return standardised(np.column_stack([self.data[rows], rows]))

    def sources(self, ours: Array) -> Array:
        """For each column of an array's sample, the one that it follows exactly."""
        likeness = np.abs(standardised(ours).T @ self._columns) / len(ours)
        sources = np.where(likeness.max(axis=1) > 0.999, likeness.argmax(axis=1), STORED)
        sources[sources == self.data.shape[1]] = POSITION
        sources[(ours == ours[0]).all(axis=0)] = ZERO
        return sources.astype(np.int32)


@dataclass
class _Formula:
    arithmetic: str
    numbers: Array
    misses: Array
    """The share of each column's sample that it gets wrong."""


def _recipe(array: Array, candidate: _Candidate, evidence: Evidence) -> Recipe | None:
    values, data, positions = array.reshape(len(array), -1), candidate.data, candidate.positions
    ours = values[candidate.sample]
    sources = candidate.sources(ours)
    if np.isin(sources, (STORED, ZERO)).all():
        return None
    given = source_values(data, positions[candidate.sample], sources)
    formula = _formula(given, ours, sources != STORED)
    if (formula.misses[sources != STORED] > 0).any() and _are_levels(given):
        formula = _Formula("levels", np.zeros((len(sources), LEVELS), array.dtype), np.zeros(len(sources)))
        for rows in row_blocks(*values.shape):
            formula.numbers.put(level_places(source_values(data, positions[rows], sources)), values[rows])
    sources[formula.misses > MAX_MISSES] = STORED
    if (is_stored := sources == STORED).all():
        return None
    places, allowed = [], MAX_MISSES * values.size
    for rows in row_blocks(*values.shape):
        given = source_values(data, positions[rows], sources)
        wrong = _differ(computed(given, formula.arithmetic, formula.numbers, array.dtype), values[rows])
        places.append(np.flatnonzero(wrong & ~is_stored) + rows.start * len(sources))
        if (allowed := allowed - len(places[-1])) < 0:
            return None
    missed = np.concatenate(places).astype(np.uint32)
    candidate.key = candidate.key or _keep(evidence, positions)
    return Recipe.model_validate(
        {
            "dtype": array.dtype.name,
            "shape": array.shape,
            "positions": candidate.key,
            "sources": _keep(evidence, sources),
            "arithmetic": formula.arithmetic,
            "numbers": _keep(evidence, formula.numbers),
            "stored": _keep(evidence, values[:, is_stored]),
            "corrections": (_keep(evidence, missed), _keep(evidence, values.ravel()[missed])),
        }
    )


def _formula(given: Array, ours: Array, wanted: Array) -> _Formula:
    """The shift and scale of each column, and the precision, that give the most values exactly."""
    formulas = []
    with np.errstate(all="ignore"):
        for arithmetic in ("float32", "float64") if ours.dtype == np.float32 else ("float64",):
            best = _Formula(arithmetic, np.ones((2, len(wanted))), np.ones(len(wanted)))
            for numbers in _guesses(given, ours, arithmetic):
                left = np.flatnonzero(wanted & (best.misses > 0))
                made = computed(given[:, left], arithmetic, numbers[:, left], ours.dtype)
                misses = _differ(made, ours[:, left]).mean(axis=0)
                better = misses < best.misses[left]
                best.numbers[:, left[better]], best.misses[left[better]] = (
                    numbers[:, left[better]],
                    misses[better],
                )
                if not best.misses[wanted].any():
                    return best
            formulas.append(best)
    return min(formulas, key=lambda formula: formula.misses.sum())


def _guesses(given: Array, ours: Array, arithmetic: str) -> Iterator[Array]:
    """Shifts and scales: none, those of a fitted line, and the numbers around these."""
    is_constant = ~given.any(axis=0)
    plain = np.stack([np.where(is_constant, -ours[0].astype(float), 0), np.ones(given.shape[1])])
    yield plain
    line = np.where(is_constant, plain, _line(ours, given))
    yield line.round(3)
    line = line.astype(arithmetic)
    for steps in itertools.product(sorted(NEIGHBOURS, key=abs), repeat=2):
        yield line + np.array(steps, arithmetic)[:, None] * np.spacing(line)


def _line(ours: Array, given: Array) -> Array:
    """`given = shift + scale * ours`. A small value was rounded less, so it counts for more."""
    known = np.isfinite(ours) & np.isfinite(given)
    t, o = (np.where(known, values, 0).astype(np.longdouble) for values in (ours, given))
    weights = known / (np.abs(t) + 0.01 * np.abs(t).mean(axis=0)) ** 2
    t_mean, o_mean = ((weights * values).sum(axis=0) / weights.sum(axis=0) for values in (t, o))
    scale = (weights * (t - t_mean) * (o - o_mean)).sum(axis=0) / (weights * (t - t_mean) ** 2).sum(axis=0)
    return np.stack([o_mean - scale * t_mean, scale]).astype(float)


def _are_levels(given: Array) -> bool:
    """Whether they are whole numbers of one byte, as pixels are."""
    return bool(0 <= given.min() <= given.max() < LEVELS and (given % 1 == 0).all())


def _differ(ours: Array, theirs: Array) -> Array:
    """Bit by bit, so that missing values and the two zeros come back as they were."""
    bits = f"u{ours.itemsize}"
    return np.asarray(ours.view(bits) != theirs.view(bits))


def _keep(evidence: Evidence, part: Array) -> str:
    content = hashlib.sha256(f"{part.dtype.name}{part.shape}".encode() + part.tobytes()).hexdigest()[:16]
    evidence.parts[content] = part
    return content
