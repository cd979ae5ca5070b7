"""Runs in the student's kernel and reports what the libraries were asked to do. It knows no assignment."""

import importlib
import pkgutil
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from autograder.kernel.recorder import integrity, libraries, snapshots, states
from autograder.kernel.recorder.core import CELL_END_HOOKS, RECORDER


@cache
def prepare() -> None:
    """Patch the libraries, now or as they are imported. Nothing is recorded before `start`."""
    for found in pkgutil.iter_modules(libraries.__path__):
        module = importlib.import_module(f"{libraries.__name__}.{found.name}")
        if hasattr(module, "install"):
            module.install()
    integrity.seal()


def start(send: Callable[[bytes], None] | None, generation: int = 0) -> None:
    """Record to `send`, or stop with None. `generation` counts the kernel's restarts."""
    prepare()
    states.forget_everything()
    RECORDER.start(send, generation)


def end_cell() -> None:
    settle()
    integrity.inspect_recorder()
    RECORDER.cell_output_bytes = 0
    RECORDER.flush({"type": "end"})


def snapshot(questions: dict[str, Any], namespace: dict[str, Any]) -> None:
    settle()
    integrity.inspect_namespace(namespace)
    snapshots.take(questions, namespace)


def paused() -> AbstractContextManager[None]:
    """For the grader's own calls into the notebook."""
    if not sys._getframe(1).f_globals.get("__name__", "").startswith("autograder."):
        RECORDER.gap("The notebook paused the grader's recorder.", tampering=True)
    return RECORDER.paused()


def settle() -> None:
    """Have the libraries report what they have kept back."""
    for hook in CELL_END_HOOKS:
        with RECORDER.guarded():
            hook()
