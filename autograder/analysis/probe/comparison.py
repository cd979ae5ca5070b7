"""Whether predictions moved between two runs."""

import numpy as np
import scipy  # It loads `stats` at first use, which most runs never come to.

from autograder.analysis.probe.changes import Change
from autograder.model.evidence import Array

SHUFFLES = 200
CHANCE = 1e-4


def differs(first: Array, second: Array) -> Array:
    """For each entry, whether it differs by more than the order of a float32 sum could explain."""
    return ~np.isclose(first, second, rtol=0, atol=_tolerance(first), equal_nan=True)


def are_equal(first: Array, second: Array) -> bool:
    return first.shape == second.shape and not differs(first, second).any()


def rows_moved(first: Array, second: Array, change: Change, truth: Array) -> int | None:
    """How many watched rows got another prediction. None if a change of order could explain it.

    Both hold a row for each test row, but not always in the order of `truth`.
    """
    if first.shape != second.shape:
        return None
    counts = [_moved(first[:, at], second[:, at], change, truth) for at in range(first.shape[1])]
    most = max(count or 0 for count in counts)
    return most or (None if None in counts else 0)


def ignores_the_rows(first: Array, second: Array, change: Change) -> bool:
    """Whether many different predictions all stayed as they were, though their rows changed."""
    return len(change.altered) >= 5 and is_continuous(first[:, 0]) and are_equal(first, second)


def _moved(first: Array, second: Array, change: Change, truth: Array) -> int | None:
    in_place = int(differs(first[change.before], second[change.after]).sum())
    if not in_place:
        return 0
    if _found_again(first, second) < len(change.before):
        return in_place
    if is_continuous(first):
        return 0
    steps = np.diff(first)
    if (steps >= 0).all() or (steps <= 0).all():
        return None
    in_order = (
        _flips_where_altered(first, second, change) if np.isnan(truth).all() else _follows(first, truth)
    )
    return in_place if in_order else None


def _flips_where_altered(first: Array, second: Array, change: Change) -> bool:
    """With no labels, this shows that they stand in the order of the rows."""
    flipped = differs(first, second)
    hits = flipped[change.altered].sum()
    return bool(scipy.stats.hypergeom.sf(hits - 1, len(first), flipped.sum(), len(change.altered)) < CHANCE)


def _found_again(first: Array, second: Array) -> int:
    """How many of the values can be paired off, wherever they stand."""
    ours, theirs = (np.sort(np.nan_to_num(values)).tolist() for values in (first, second))
    # Among many values, a loose tolerance would find a partner for each.
    tolerance = min(_tolerance(first), (ours[-1] - ours[0]) / (50 * len(ours)))
    pairs = at = 0
    for value in ours:
        while at < len(theirs) and theirs[at] < value - tolerance:
            at += 1
        if at < len(theirs) and theirs[at] <= value + tolerance:
            pairs, at = pairs + 1, at + 1
    return pairs


def _follows(values: Array, truth: Array) -> bool:
    """Whether they stand in the order of the labels: they agree with them better than any shuffle does."""
    groups, ranks = np.unique(values, return_inverse=True)[1], scipy.stats.rankdata(np.nan_to_num(truth))

    def agreement(labels: Array) -> float:
        return float((np.bincount(groups, labels) ** 2 / np.bincount(groups)).sum())

    random = np.random.default_rng(0)
    return agreement(ranks) > max(agreement(random.permutation(ranks)) for _ in range(SHUFFLES))


def is_continuous(values: Array) -> bool:
    return 10 * len(np.unique(values)) > 8 * len(values)


def _tolerance(values: Array) -> float:
    known = values[np.isfinite(values)]
    return float(1e-5 * known.std() + 1e-6 * np.abs(known).max()) if known.size else 0
