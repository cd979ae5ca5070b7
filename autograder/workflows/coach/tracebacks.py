"""Keeps the recorder's frames out of a student's tracebacks, where they would look like the cause."""

import sys
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

from autograder.kernel import recorder


def without_recorder_frames(shell: Any) -> AbstractContextManager[object]:
    show = shell.showtraceback

    def show_without(*args: Any, **kwargs: Any) -> Any:
        kept = sys.exc_info()[2]
        while kept and (following := kept.tb_next):
            if str(following.tb_frame.f_globals.get("__name__")).startswith(recorder.__name__):
                kept.tb_next = following.tb_next
            else:
                kept = following
        return show(*args, **kwargs)

    return patch.object(shell, "showtraceback", show_without)
