"""What an instructor's `checks.py` and `public_checks.py` import."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from autograder.checks.asks import ask, raised, saved_file
from autograder.checks.gradients import gradient_error, numerical_gradient
from autograder.checks.partial_credit import credit, share_between
from autograder.checks.predictions_file import predictions_in
from autograder.checks.validation import (
    agrees,
    errors_of,
    is_cross_validation,
    numbers,
    predicted_by,
    rmse,
    same_folds,
    same_numbers,
    shuffled_folds,
    trained_on,
)
from autograder.model.configurations import configuration, settings
from autograder.model.errors import CheckMisuse
from autograder.model.questions import Ask
from autograder.model.sealed import FIND_SEALED
from autograder.model.values import Described

__all__ = [
    "Described",
    "agrees",
    "ask",
    "close",
    "configuration",
    "credit",
    "errors_of",
    "graded",
    "gradient_error",
    "is_cross_validation",
    "numbers",
    "numerical_gradient",
    "predicted_by",
    "predictions_in",
    "public",
    "raised",
    "rmse",
    "same_folds",
    "same_numbers",
    "saved_file",
    "sealed",
    "settings",
    "share_between",
    "shuffled_folds",
    "trained_on",
]

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Grading:
    task: str
    weight: float = 1
    asks: dict[str, Ask] = field(default_factory=dict)


def graded(task: str | int, weight: float = 1, **asks: Ask) -> Callable[[Function], Function]:
    """Mark a function as a graded check of `task`. Its docstring is the title that the student sees.

    Each parameter is the notebook's variable of that name, as the task ended, or the answer to the
    `ask` given here under that name. `solution` holds the same values from the solution's run, and
    `run` is the record of what the student's code did. The message of a failed `assert` is feedback.
    """

    def mark(function: Function) -> Function:
        function.grading = Grading(str(task), weight, asks)  # type: ignore[attr-defined]
        return function

    return mark


def public(task: str | int) -> Callable[[Function], Function]:
    """Mark a function as a public check of `task`. It is released, and runs on the student's live objects."""

    def mark(function: Function) -> Function:
        function.public_task = str(task)  # type: ignore[attr-defined]
        return function

    return mark


def sealed(name: str) -> Path:
    """The path of a file or folder in `solutions/ID/`. The course is refused if students would get it."""
    if find := FIND_SEALED.get(None):
        return find(name)
    raise CheckMisuse("Call sealed() outside the checks, so that `release` sees what must stay sealed.")


def close(got: Any, wanted: Any, rel: float = 1e-3, margin: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree. Lists, Series and single columns compare alike."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=rel, atol=margin))
