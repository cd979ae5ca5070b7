"""The few C library calls that Python does not wrap."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)
_PR_SET_DUMPABLE = 4


def call(function: str, *arguments: object) -> int:
    """Calls a function that returns -1 and sets errno when it fails."""
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc, function)(*words)
    if result == -1:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, first: int, second: int = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def make_private(private: bool = True) -> None:
    """Closes this process's memory and open files to other processes of the same user."""
    prctl(_PR_SET_DUMPABLE, int(not private))
