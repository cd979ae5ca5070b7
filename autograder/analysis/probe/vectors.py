"""Finds the values that have an entry for each test row, and tells which of them are predictions."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

from autograder.analysis.probe.comparison import are_equal
from autograder.kernel.recorder.matrix import to_matrix
from autograder.model.evidence import Array
from autograder.model.values import Described

MAX_DEPTH = 2
MAX_MEMBERS = 60
MAX_CLASSES = 20


def leaves(values: Mapping[str, Any], depth: int = MAX_DEPTH) -> Iterator[tuple[str, Array]]:
    """The numbers and arrays among `values` and inside them, each under a path such as `results.rmse`."""
    for name, value in values.items():
        members: Mapping[Any, Any] = {}
        if isinstance(value, Described):
            members = value.attributes
        elif isinstance(value, Mapping | pd.DataFrame):
            members = dict(value.items())
        elif isinstance(value, list | tuple) and len(value) <= MAX_MEMBERS and _is_ragged(value):
            members = dict(enumerate(value))
        elif (array := _as_array(value)) is not None:
            yield name, array
        if depth and len(members) <= MAX_MEMBERS:
            yield from leaves({f"{name}.{key}": member for key, member in members.items()}, depth - 1)


def as_rows(array: Array, size: int) -> Array | None:
    """One row for each of `size` test rows, if it has that shape."""
    array = np.squeeze(array)
    if array.ndim == 2 and array.shape[1] == size != len(array):
        array = array.T
    return array.reshape(size, -1) if array.ndim in (1, 2) and len(array) == size else None


def beats_guessing(truth: Array, values: Array) -> bool:
    """Whether they predict the labels better than the mean or the commonest class, without being them."""
    if not np.isfinite(values).all() or np.array_equal(np.float32(values[:, 0]), np.float32(truth)):
        return False
    classes, codes, counts = np.unique(truth, return_inverse=True, return_counts=True)
    if 2 * len(classes) <= len(truth) and (guesses := _guesses(classes, values)):
        right = max((guess == codes).mean() for guess in guesses)
        return bool(right > counts.max() / len(truth) or _area_under_roc(codes, values[:, -1]) > 0.6)
    return values.shape[1] == 1 and bool(((values[:, 0] - truth) ** 2).mean() < truth.var())


def resembles(labels: Array, values: Array) -> bool:
    """Whether they could be predictions of labels like these: classes, probabilities or similar numbers."""
    if not np.isfinite(values).all() or not np.ptp(values, axis=0).any():
        return False
    classes = np.unique(labels)
    if len(classes) > MAX_CLASSES:
        is_near = abs(values.mean() - labels.mean()) < labels.std()
        return values.shape[1] == 1 and bool(is_near and labels.std() / 10 < values.std() < 2 * labels.std())
    if 0 <= values.min() <= values.max() <= 1:
        return values.shape[1] in (1, len(classes))
    named = np.isin(values.astype(np.float32), [*classes, *range(len(classes))])
    return values.shape[1] == 1 and bool(named.all())


def usual_scores(truth: Array, values: Array) -> Array:
    """What people report of predictions: errors and R² for numbers, rates and losses for classes."""
    truth, last = truth.astype(float), values[:, -1].astype(float)
    classes, codes = np.unique(truth, return_inverse=True)
    scores = []
    with np.errstate(all="ignore"):
        if values.shape[1] == 1:
            errors = np.abs(last - truth)
            squared = (errors**2).mean()
            scores += [squared, squared**0.5, squared / 2, errors.mean(), np.median(errors)]
            scores += [1 - squared / truth.var(), (errors / np.abs(truth)).mean()]
        for guess in _guesses(classes, values) if 2 * len(classes) <= len(truth) else []:
            right = np.bincount(codes, guess == codes)
            recall = right / np.bincount(codes)
            precision = right / np.bincount(guess[guess >= 0], minlength=len(classes))[: len(classes)]
            f1 = 2 / (1 / recall + 1 / precision)
            accuracy = right.sum() / len(truth)
            scores += [accuracy, 1 - accuracy, recall.mean(), f1.mean(), recall[-1], precision[-1], f1[-1]]
        if len(classes) == 2:
            log_loss = -np.log(np.where(codes, last, 1 - last)).mean()
            scores += [_area_under_roc(codes, last), log_loss, ((last - codes) ** 2).mean()]
    found = np.array(scores, float)
    return np.asarray(found[np.isfinite(found) & (found > 0)])


def is_among(numbers: Array, scores: Array) -> Array:
    """For each number, whether it is a score: as it is, in percent, or rounded to three digits or more."""
    sizes, wanted = np.abs(np.ravel(numbers))[:, None], np.concatenate([scores, 100 * scores])
    same = np.isclose(sizes, wanted, rtol=2e-5, atol=0)
    for decimals in range(5):
        same |= (sizes == wanted.round(decimals)) & (sizes >= 10.0 ** (2 - decimals))
    return np.asarray(same.any(axis=1))


def stands_for(values: Array, output: Array) -> bool:
    """Whether they are a model's output, one column of it, or the classes that it gives by default."""
    forms = [output, output[:, -1:], output[:, :1], output[:, -1:] > 0.5, output[:, -1:] > 0]
    forms += [output.argmax(axis=1)[:, None]] * (output.shape[1] > 1)
    return any(are_equal(form.astype(float), values) for form in forms)


def decides(scores: Array, labels: Array) -> bool:
    """Whether the class labels are what a threshold on the scores gives, or the largest of them."""
    classes, codes = np.unique(labels, return_inverse=True)
    if not np.isfinite(scores).all() or len(np.unique(scores[:, -1])) <= len(classes):
        return False
    if scores.shape[1] > 1:
        return scores.shape[1] == len(classes) and bool((scores.argmax(axis=1) == codes).all())
    one, other = scores[codes == 0], scores[codes > 0]
    return len(classes) == 2 and bool(one.max() < other.min() or other.max() < one.min())


def _guesses(classes: Array, values: Array) -> list[Array]:
    """The classes, by number, that the values may stand for. -1 is no class."""
    if values.shape[1] > 1:
        return [values.argmax(axis=1)] if values.shape[1] == len(classes) else []
    column, classes = values[:, 0].astype(np.float32), classes.astype(np.float32)
    nearest = np.minimum(np.searchsorted(classes, column), len(classes) - 1)
    if (classes[nearest] == column).all():
        return [nearest]
    if np.isin(column, np.arange(len(classes))).all():
        return [column.astype(int)]
    return [(column > limit).astype(int) for limit in (0.5, 0)] if len(classes) == 2 else []


def _area_under_roc(codes: Array, scores: Array) -> float:
    if codes.max() != 1:
        return 0
    positives = int(codes.sum())
    above = scipy.stats.rankdata(scores)[codes == 1].sum() - positives * (positives + 1) / 2
    return float(above / positives / (len(codes) - positives))


def _is_ragged(items: list[Any] | tuple[Any, ...]) -> bool:
    return not all(isinstance(item, int | float | str) for item in items)


def _as_array(value: Any) -> Array | None:
    if value is None or isinstance(value, str):
        return None
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        texts = to_matrix(value) if isinstance(value, list | tuple | np.ndarray | pd.Series) else None
        return None if texts is None else texts.astype(float)
