"""Which library calls are under way, so that an inner call is reported as a part of the outer one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from autograder.kernel.recorder.core import RECORDER


@dataclass(slots=True)
class Call:
    opaque: bool = False
    """What happens inside is the library's own business, like a forest's trees."""
    members: list[Any] | None = None
    """Inside a fit, the models fitted for it. Each will answer for the whole, as a tree for its forest."""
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
    own: "OwnCall | None" = None


@dataclass(slots=True)
class OwnCall:
    """A call of the student's own estimator, which may use other estimators."""

    kind: type
    is_nested: bool
    predicted: dict[str, None] = field(default_factory=dict)
    """The states of the student's other models that predicted for it, in order."""
    ran_network: bool = False


_OUTSIDE = Call()


class _State(threading.local):
    call = _OUTSIDE


_state = _State()


def current() -> Call:
    return _state.call


def recording() -> bool:
    return not _state.call.opaque and RECORDER.active


def note_member(model: Any) -> None:
    if (members := _state.call.members) is not None:
        members.append(model)


@contextmanager
def inside(call: Call) -> Iterator[Call]:
    outer, _state.call = _state.call, call
    try:
        yield call
    finally:
        _state.call = outer
