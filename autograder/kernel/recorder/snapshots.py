"""Answers the grader's questions when a task ends, leaving the notebook's state as it was."""

import json
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from autograder.kernel.recorder import asks, wire
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import Encoder

SPARE_BYTES = 1 << 16
"""For the names and the errors."""


def take(questions: dict[str, Any], namespace: dict[str, Any]) -> None:
    errors = {}
    with RECORDER.paused(), undisturbed():
        values = {
            name: Encoder()(namespace[name]) for name in questions.get("names", []) if name in namespace
        }
        for key, ask in questions.get("asks", {}).items():
            try:
                values[key] = asks.answer(ask, namespace, questions.get("folder", Path()))
            except (Exception, SystemExit, KeyboardInterrupt) as error:  # an interrupt is the time limit
                errors[key] = asks.failure(error)
    _fit_in_a_frame(values)
    RECORDER.emit("snapshot", values=values, errors=errors)


def _fit_in_a_frame(values: dict[str, Any]) -> None:
    """Cuts the longest values. A frame that is too long would pass for tampering, and end the record."""
    sizes = {name: len(json.dumps(value, separators=(",", ":"))) for name, value in values.items()}
    while sum(sizes.values()) > wire.longest_header(RECORDER.room) - SPARE_BYTES:
        del sizes[longest := max(sizes, key=sizes.__getitem__)]
        values[longest] = Encoder().object(object())
        RECORDER.gap(wire.too_large(RECORDER.room))


@contextmanager
def undisturbed() -> Iterator[None]:
    """Later cells get the random numbers and open figures that they would have had without the questions."""
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            before = set(pyplot.get_fignums())
            restore.callback(lambda: [pyplot.close(number) for number in set(pyplot.get_fignums()) - before])
        yield
