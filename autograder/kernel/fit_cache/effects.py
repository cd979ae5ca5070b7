"""Watches a computed call for effects that handing back its result would not have."""

import random
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np


def run_watched(run: Callable[[], Any], expected_draws: Callable[[], None]) -> tuple[Any, float | None]:
    """The result, and its CPU seconds. Those are None if the call warned or drew other random numbers."""
    warned: list[type] = []

    class Listening(type):
        def __subclasscheck__(cls, category: type) -> bool:
            warned.append(category)
            return False

    python_before, numpy_before = random.getstate(), np.random.get_state()
    with warnings.catch_warnings():
        # This filter matches nothing, so it hears even the warnings that later filters hide.
        warnings.simplefilter("ignore", Listening("Listener", (Warning,), {}))  # type: ignore[arg-type]
        started = time.process_time()
        result = run()
        seconds = time.process_time() - started
    numpy_after = np.random.get_state()
    np.random.set_state(numpy_before)
    expected_draws()
    drew_as_expected = all(map(np.array_equal, np.random.get_state(), numpy_after))
    np.random.set_state(numpy_after)
    is_clean = not warned and drew_as_expected and random.getstate() == python_before
    return result, seconds if is_clean else None


def leave_warnings_as_a_call_would() -> None:
    """Input checks change the filters for a moment, after which Python shows a repeated warning again."""
    with warnings.catch_warnings():
        pass
