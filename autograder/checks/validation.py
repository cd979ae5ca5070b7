"""Helpers for graded checks that hold a regression lab's numbers against its recorded fits and predictions.

Rows are known here by their target values, so these work however the student encoded the features.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from autograder.model.evidence import Array

Fold = tuple[Array, Array]


class Trained(Protocol):
    """What the helpers read of a fit that `run` gives."""

    size: int
    y: Array | None
    predictions: list[Any]


AnyTrained = TypeVar("AnyTrained", bound=Trained)


def numbers(values: Any) -> Array:
    """A list, Series, column or array as a flat array of floats."""
    return np.asarray(values, dtype=float).ravel()


def same_numbers(first: Any, second: Any) -> bool:
    """Whether both hold the same numbers, in any order."""
    return _fingerprint(first) == _fingerprint(second)


def agrees(got: Any, wanted: Any) -> bool:
    """Whether `got` is `wanted`, as it is or rounded to two decimals or more."""
    got, wanted = numbers(got), numbers(wanted)
    if got.shape != wanted.shape:
        return False
    slack = 1e-4 * np.abs(wanted) + 1e-6
    forms = (wanted if decimals is None else wanted.round(decimals) for decimals in (None, 2, 3, 4))
    return any((np.abs(got - form) <= slack).all() for form in forms)


def rmse(truth: Any, predicted: Any) -> float:
    """`predicted` may be one number for all rows."""
    errors = numbers(truth) - numbers(predicted)
    return float(np.sqrt(errors @ errors / len(errors)))


def shuffled_folds(size: int, count: int, seed: int) -> list[Fold]:
    """The folds of scikit-learn's `KFold(count, shuffle=True, random_state=seed)`."""
    order = np.random.RandomState(seed).permutation(size)
    return [(np.setdiff1d(order, part), np.sort(part)) for part in np.array_split(order, count)]


def is_cross_validation(folds: Any, size: int) -> bool:
    """Whether each (training, validation) pair divides `size` positions, and each is validated once."""
    try:
        pairs = [(numbers(train), numbers(validation)) for train, validation in folds]
        covers = [*map(np.concatenate, pairs), np.concatenate([validation for _, validation in pairs])]
    except (AttributeError, TypeError, ValueError):  # a generator arrives as a stand-in
        return False
    return all(np.array_equal(np.sort(cover), np.arange(size)) for cover in covers)


def same_folds(first: Sequence[Fold], second: Sequence[Fold]) -> bool:
    return len(first) == len(second) and all(
        same_numbers(ours[1], theirs[1]) for ours, theirs in zip(first, second, strict=True)
    )


def trained_on(fits: Iterable[AnyTrained | None], truth: Any) -> list[AnyTrained]:
    """The fits whose training rows had exactly these target values."""
    wanted = _fingerprint(truth)
    return [fit for fit in fits if fit and fit.size == len(truth) and _fingerprint(fit.y) == wanted]


def errors_of(fits: Iterable[Trained], truth: Any) -> list[float]:
    """The RMSE of each prediction that these fits made for the rows with these target values."""
    truth, errors = numbers(truth), []
    for prediction in dict.fromkeys(made for fit in fits for made in fit.predictions):
        output = prediction.output if prediction.size == len(truth) else None
        if output is None or output.shape != truth.shape:
            continue
        if (scored := prediction.y) is None:  # scored by hand, so in the order that the student holds them
            errors.append(rmse(truth, output))
        elif same_numbers(scored, truth):
            errors.append(rmse(scored, output))
    return errors


def predicted_by(fit: Trained | None, values: Any, rows: Any) -> bool:
    """Whether `values` are what `fit` predicted for `rows`, at once or in batches."""
    values = numbers(values)
    outputs = [numbers(made.output) for made in fit.predictions if _covers(made, rows)] if fit else []
    if not outputs or not len(values):
        return False
    joined = np.concatenate(outputs)
    starts = np.flatnonzero(np.abs(joined - values[0]) < 0.01 + 1e-4 * abs(values[0]))
    return any(agrees(values, joined[start : start + len(values)]) for start in starts) or any(
        same_numbers(values, output) for output in outputs
    )


def _covers(prediction: Any, rows: Any) -> bool:
    if prediction.output is None:
        return False
    return (
        rows is None
        or prediction.rows is None
        or prediction.rows.within(rows)
        or rows.within(prediction.rows)
    )


def _fingerprint(values: Any) -> bytes:
    # The recorder keeps float32, and adding zero turns -0.0 into 0.0 as it does.
    return (np.sort(np.asarray(values, dtype=np.float32), axis=None) + np.float32(0)).tobytes()
