"""A ROC curve, unlike a parity plot, has a right way round: the true positive rate runs up the y axis."""

import re
from collections.abc import Iterator

import numpy as np

from autograder.course.panels import RequiredPanel, Shown
from autograder.model.evidence import Array
from autograder.model.panels import Panel

_ROC = re.compile(r"^(?!.*threshold).*(?:\bROC\b|receiver.operating)", re.IGNORECASE)
_RATES = {
    "y": re.compile(r"tpr|tp.rate|true.?pos|sensitivity|recall", re.IGNORECASE),
    "x": re.compile(r"fpr|fp.rate|false.?pos|specificity", re.IGNORECASE),
}


def roc_axis(required: RequiredPanel, shown: Shown, values: Array, against: Array | None) -> str | None:
    """The axis on which `values` belong, if they are one rate of a ROC curve. The config's names help.

    It is None for a curve below the diagonal, where the variables themselves may be the ones swapped.
    """
    is_named, axis = bool(_ROC.search(required.name)), _rate_axis(shown.values)
    if against is None:
        return axis if is_named and _rises(values, values) else None
    if not _rises(values, against):
        return None
    has_rates = {axis, _rate_axis(shown.against or "")} == {"x", "y"}
    x, y = _in_order(*((values, against) if axis == "x" else (against, values)))
    is_whole = (x[0], y[0], x[-1], y[-1]) == (0, 0, 1, 1)
    across, up = np.diff(x) > 0, np.diff(y) > 0
    has_steps = np.sum([across & ~up, up & ~across], axis=1).min() > max(int(np.sum(across & up)), 1)
    is_roc = has_rates or (is_whole and (is_named or has_steps))
    return (axis or "y") if is_roc and np.trapezoid(y - x, x) > 0 else None


def same_curves(values: Array, against: Array | None) -> Iterator[tuple[Array, Array]]:
    """A ROC curve as libraries draw it: scikit-learn's corners alone, and seaborn's mean at each x."""
    if against is None or not _rises(values, against):
        return
    y, x = _in_order(values, against)
    if (x[0], y[0], x[-1], y[-1]) != (0, 0, 1, 1) or (np.diff(x).all() and np.diff(y).all()):
        return
    y, x = np.unique([y, x], axis=1)
    turns = np.abs(np.diff(x)[:-1] * np.diff(y)[1:] - np.diff(y)[:-1] * np.diff(x)[1:]) > 1e-14
    corners = np.r_[True, turns, True]
    yield y[corners], x[corners]
    for across, along, order in ((x, y, 1), (y, x, -1)):
        places, groups = np.unique(across, return_inverse=True)
        means = np.bincount(groups, along) / np.bincount(groups)
        yield (means, places) if order == 1 else (places, means)


def has_swapped_labels(required: RequiredPanel, panel: Panel) -> bool:
    names = {_rate_axis(name or "") for shown in required.shows for name in (shown.values, shown.against)}
    is_roc = bool(_ROC.search(required.name)) or names == {"x", "y"}
    is_stated = any(shown.axis for shown in required.shows)
    return is_roc and not is_stated and (_rate_axis(panel.x_label), _rate_axis(panel.y_label)) == ("y", "x")


def _rate_axis(name: str) -> str | None:
    axes = [axis for axis, rate in _RATES.items() if rate.search(name)]
    return axes[0] if len(axes) == 1 else None


def _in_order(first: Array, second: Array) -> tuple[Array, Array]:
    order = np.lexsort((second, first))
    return first[order], second[order]


def _rises(first: Array, second: Array) -> bool:
    """Whether they are two shares that grow together, read from either end."""
    if first.ndim != 1 or first.shape != second.shape or len(first) < 3:
        return False
    shares = np.array([first, second])
    steps = np.diff(shares)
    return bool(np.all((shares >= 0) & (shares <= 1)) and (np.all(steps >= 0) or np.all(steps <= 0)))
