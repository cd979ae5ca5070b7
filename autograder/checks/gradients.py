"""A numerical gradient check."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.model.evidence import Array


def numerical_gradient(function: Callable[[Any], Any], at: Any, step: float | None = None) -> Array:
    """The gradient of `function(at)`, a number, by central differences.

    An array or tensor of floats is changed in place and put back, so `at` may be a model's own weights.
    The default step suits its precision.
    """
    is_tensor = hasattr(at, "detach")
    if not is_tensor and not (isinstance(at, np.ndarray) and at.dtype.kind == "f" and at.flags.writeable):
        at = np.array(at, dtype=float)
    values = at.detach().numpy() if is_tensor else at
    step = step or float(np.finfo(values.dtype).eps) ** (1 / 3)
    gradient, original = np.empty(values.shape), values.copy()
    for place in np.ndindex(values.shape):
        points = []
        for sign in (1, -1):
            try:
                values[place] += sign * step * max(1, abs(float(original[place])))
                points.append((float(values[place]), _number(function(at))))
            finally:
                values[...] = original  # All of it, as the function may have changed its argument.
        (right, above), (left, below) = points
        gradient[place] = (above - below) / (right - left)
    return gradient


def gradient_error(analytic: Any, numerical: Any) -> float:
    """The size of their difference over the size of the larger. Infinite for another shape, or a NaN."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (analytic, numerical))
    except (TypeError, ValueError):
        return math.inf
    if a.shape != b.shape or not (np.isfinite(a).all() and np.isfinite(b).all()):
        return math.inf
    # Where the gradient is zero, the differences give only rounding noise.
    return float(np.linalg.norm(a - b) / max(float(np.linalg.norm(a)), float(np.linalg.norm(b)), 1e-4))


def _number(value: Any) -> float:
    return float(value.item() if hasattr(value, "item") else value)
