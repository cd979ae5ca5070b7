"""Answers an ask. Its fields are those of `Ask` in `model/questions.py`."""

import builtins
from pathlib import Path
from typing import Any

import numpy as np

from autograder.kernel.recorder.ask_inputs import decode_input
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.student_code import with_place

_FILENAME = "<ask>"
_MAX_MESSAGE = 300
MAX_FILE_BYTES = 16 << 20


class _FileFault(Exception):
    """The message is a whole sentence for the student."""


def answer(ask: dict[str, Any], namespace: dict[str, Any], folder: Path) -> Any:
    """`folder` is the notebook's."""
    if ask["file"]:
        return Encoder()(np.frombuffer(_saved_file(ask["file"], folder), np.uint8))
    inputs = {name: decode_input(encoded) for name, encoded in ask["inputs"].items()}
    # A student's `len = 3` must not break the instructor's expression, nor their `def max` a function.
    visible = {k: v for k, v in namespace.items() if callable(v) or k not in vars(builtins)} | {"np": np}
    if ask["definition"]:
        scope = {k: v for k, v in visible.items() if k not in vars(builtins)} | {"__name__": "ask"}
        exec(compile(ask["definition"], _FILENAME, "exec"), scope)
        visible = namespace | {"__ask__": scope["__ask__"]}
    return Encoder()(eval(compile(ask["expression"].strip(), _FILENAME, "eval"), visible | inputs))


def _saved_file(name: str, folder: Path) -> bytes:
    """Failing that, the latest file of its name in another letter case or in a subfolder."""
    path: Path | None = folder / name
    if not (folder / name).is_file():
        alike = (one for one in folder.rglob("*") if one.name.casefold() == Path(name).name.casefold())
        path = max(filter(Path.is_file, alike), key=lambda one: one.stat().st_mtime_ns, default=None)
    if path is None:
        raise _FileFault(f"Your notebook had not written `{name}` when this task ended.")
    if not path.stat().st_size:
        raise _FileFault(f"`{name}` was empty when this task ended. Close a file after writing to it.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise _FileFault(f"`{name}` is larger than {MAX_FILE_BYTES >> 20} MB.")
    return path.read_bytes()


def failure(error: BaseException) -> str:
    """The error, and the last line of the student's modules through which it came."""
    if isinstance(error, _FileFault):
        return str(error)
    try:
        message = "it took too long" if isinstance(error, KeyboardInterrupt) else str(error)
    except Exception:
        message = ""
    text = f"{type(error).__name__}: {with_place(message[:_MAX_MESSAGE], error)}"
    return text.encode(errors="replace").decode()


def _describe_exception(value: Any, encoder: Encoder) -> Any:
    if not isinstance(value, BaseException):
        return None
    attributes = {k: v for k, v in vars(value).items() if not k.startswith("_")}
    return encoder.object(value, attributes={"message": str(value), "args": value.args} | attributes)


DESCRIBERS.append(_describe_exception)
