"""Partial credit."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np

from autograder.model.errors import CheckMisuse

_ROUNDING = 1e-9


class Credit(NamedTuple):
    share: float
    message: str


def credit(share: float, message: str = "") -> Credit:
    """What a check returns to earn a share of its weight, from 0 to 1. The message is feedback."""
    if not (isinstance(share, Real | np.bool_) and -_ROUNDING <= float(share) <= 1 + _ROUNDING):
        raise CheckMisuse("credit() takes a share from 0 to 1. share_between() makes one from a metric.")
    if not isinstance(message, str):
        raise CheckMisuse("credit() takes a text as its message.")
    whole = round(float(share))  # Ten tenths add up to just under 1, which would not pass.
    return Credit(float(whole if abs(float(share) - whole) <= _ROUNDING else share), message)


def share_between(metric: float, floor: float, target: float) -> float:
    """0 at `floor` or worse, 1 at `target` or better, and in proportion between. NaN and infinity get 0.

    For an error, where less is better, the target lies below the floor.
    """
    if not math.isfinite(target - floor) or target == floor:
        raise CheckMisuse("share_between() takes a floor and a target that are finite and differ.")
    return float(min(max(0, (metric - floor) / (target - floor)), 1)) if math.isfinite(metric) else 0.0
