"""Notes what a fit left behind: the members of an ensemble, and the columns that a selector keeps."""

from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import Call, current, inside
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.libraries.sklearn_estimators import AFTER_FIT
from autograder.kernel.recorder.states import STATES


def install() -> None:
    AFTER_FIT.extend([_mark_members, _report_selection])


def _mark_members(estimator: Any, state: str) -> None:
    """A tree taken out of its forest answers for the forest."""
    members = vars(estimator).get("estimators_")
    if isinstance(members, list | np.ndarray):
        for member in members.flat if isinstance(members, np.ndarray) else members:
            if hasattr(member, "predict"):
                STATES.set(member, state)


def _report_selection(estimator: Any, state: str) -> None:
    """Students often read the chosen columns off a selector, and never call `transform`."""
    if hasattr(estimator, "get_support") and current().via is None:
        with inside(Call(opaque=True)):
            RECORDER.emit("selection", fit=state, columns=estimator.get_support(indices=True).tolist()[:1000])
