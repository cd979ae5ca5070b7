"""What an instructor's `checks.py` and `public_checks.py` import."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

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
from autograder.model.questions import Ask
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
    "is_cross_validation",
    "numbers",
    "predicted_by",
    "public",
    "rmse",
    "same_folds",
    "same_numbers",
    "settings",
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


def ask(expression: str, /, **inputs: Any) -> Ask:
    """A question for the student's kernel, such as `ask("fit_line(x, y)", x=xs, y=ys)`.

    Inputs are numbers, text, lists, dicts or NumPy arrays. `np` is always NumPy.
    """
    return Ask(
        expression=expression,
        inputs={k: v.tolist() if isinstance(v, np.ndarray | np.generic) else v for k, v in inputs.items()},
        arrays={k: str(v.dtype) for k, v in inputs.items() if isinstance(v, np.ndarray)},
    )


class Credit(NamedTuple):
    share: float
    message: str


def credit(share: float, message: str = "") -> Credit:
    """What a check returns to earn a share of its weight, from 0 to 1. The message is feedback."""
    return Credit(share, message)


def close(got: Any, wanted: Any, rel: float = 1e-3, margin: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree. Lists, Series and single columns compare alike."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=rel, atol=margin))
