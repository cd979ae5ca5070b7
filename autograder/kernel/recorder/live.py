"""Records a student's own kernel, a cell at a time, with its parallel work left parallel."""

import inspect
import sys
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from autograder.kernel import recorder
from autograder.kernel.recorder import patching, snapshots, states, workers
from autograder.kernel.recorder.core import RECORDER


@cache
def prepare() -> None:
    recorder.prepare()
    workers.install(prepare)


def attach(namespace: dict[str, Any]) -> None:
    """Patch the libraries, and also what the notebook has already taken from them."""
    prepare()
    states.forget_everything()
    base = sys.modules.get("sklearn.base")
    for name, value in list(namespace.items()):
        if inspect.isfunction(value):
            patched = getattr(sys.modules.get(value.__module__), value.__name__, None)
            if patching.wraps(patched, value):
                namespace[name] = patched
        elif base and isinstance(value, base.BaseEstimator):
            with RECORDER.guarded():
                for part in (value, *value.get_params().values()):
                    if isinstance(part, base.BaseEstimator):
                        base.BaseEstimator.__new__(type(part))  # A class is patched when it is next made.


def start_cell(send: Callable[[bytes], None], configs: Collection[str]) -> None:
    """Each cell has a record and limits of its own. Models keep their states, and `configs` are not sent."""
    RECORDER.start(send, RECORDER.generation + 1, parallel=True)
    RECORDER.sent.update(configs)


def end_cell(names: list[str], namespace: dict[str, Any]) -> set[str]:
    """Ends with a snapshot of `names`. Returns the keys of all that the cell stored."""
    try:
        recorder.settle()
        snapshots.take({"names": names}, namespace)
        return RECORDER.sent
    finally:
        RECORDER.start(None, RECORDER.generation)
