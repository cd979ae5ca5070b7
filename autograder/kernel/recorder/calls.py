"""Which library calls are under way, so that an inner call is reported as a part of the outer one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autograder.kernel.recorder.core import RECORDER

FIT_ATTRIBUTE = "_autograder_fit"
"""Holds a model's fitted state on the model itself, so that it survives copying and pickling."""


@dataclass(slots=True)
class Call:
    opaque: bool = False
    """What happens inside is the library's own business, like a forest's trees."""
    fit: str | None = None
    """The state that an opaque call is fitting."""
    rows: str | None = None
    """The rows that entered a pipeline. Inner steps are reported on these."""
    target: str | None = None
    via: list[str] | None = None
    """Inside a pipeline, the fitted steps that the rows have passed so far."""
    within: str | None = None
    inspection: str | None = None
    """The function that asks about `rows` by predicting altered copies of them."""
    reported: set[str | None] = field(default_factory=set)
    """The models already reported for this inspection."""
    outputs: list[str | None] | None = None
    """Inside a scoring, the predictions made for it."""


_OUTSIDE = Call()


class _State(threading.local):
    call = _OUTSIDE


_state = _State()


def current() -> Call:
    return _state.call


def recording() -> bool:
    return RECORDER.active and not _state.call.opaque


@contextmanager
def inside(call: Call) -> Iterator[Call]:
    outer, _state.call = _state.call, call
    try:
        yield call
    finally:
        _state.call = outer
