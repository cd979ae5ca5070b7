"""Answers an ask. Its fields are those of `Ask` in `model/questions.py`."""

import builtins
import re
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from autograder.kernel.recorder.ask_inputs import decode_input
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.student_code import is_own_namespace

_FILENAME = "<ask>"
_MAX_MESSAGE = 300


def answer(ask: dict[str, Any], namespace: dict[str, Any]) -> Any:
    inputs = {name: decode_input(encoded) for name, encoded in ask["inputs"].items()}
    # A student's `len = 3` must not break the instructor's expression, nor their `def max` a function.
    visible = {k: v for k, v in namespace.items() if callable(v) or k not in vars(builtins)} | {"np": np}
    if ask["definition"]:
        scope = {k: v for k, v in visible.items() if k not in vars(builtins)} | {"__name__": "ask"}
        exec(compile(ask["definition"], _FILENAME, "exec"), scope)
        visible = namespace | {"__ask__": scope["__ask__"]}
    return Encoder()(eval(compile(ask["expression"].strip(), _FILENAME, "eval"), visible | inputs))


def failure(error: BaseException) -> str:
    """The error, and the last line of the student's own through which it came."""
    try:
        message = "it took too long" if isinstance(error, KeyboardInterrupt) else str(error)
    except Exception:
        message = ""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if cell := re.match(r"<(cell \d+)", file := frame.f_code.co_filename):
            place = f" ({cell[1]}, line {line})"
        elif file.endswith(".py") and is_own_namespace(frame.f_globals):
            place = f" ({Path(file).name}, line {line})"
    return (f"{type(error).__name__}: {message}"[:_MAX_MESSAGE] + place).encode(errors="replace").decode()


def _describe_exception(value: Any, encoder: Encoder) -> Any:
    if not isinstance(value, BaseException):
        return None
    attributes = {k: v for k, v in vars(value).items() if not k.startswith("_")}
    return encoder.object(value, attributes={"message": str(value), "args": value.args} | attributes)


DESCRIBERS.append(_describe_exception)
