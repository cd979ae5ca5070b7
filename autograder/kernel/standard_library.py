"""Keeps ordinary uses of the standard library working where the sandbox refuses what they do inside."""

import _multiprocessing
import ctypes
import mmap
import shutil
from typing import Any

from autograder.kernel.libc import call

_SemLock: Any = _multiprocessing.SemLock


class _UnnamedSemaphore:
    """`multiprocessing` names its locks in /dev/shm, which all users share. These live in memory alone."""

    SEM_VALUE_MAX = _SemLock.SEM_VALUE_MAX
    _pages: list[mmap.mmap] = []

    def __new__(cls, kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
        page = mmap.mmap(-1, mmap.PAGESIZE)
        cls._pages.append(page)
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        call("sem_init", address, 1, value)
        return _SemLock._rebuild(address, kind, maximum, None)


def _leave_metadata(source: object, target: object, *, follow_symlinks: bool = True) -> None:
    """Modes and times cannot be set, and a copy is as good without them."""


def adapt_standard_library() -> None:
    vars(_multiprocessing).update(SemLock=_UnnamedSemaphore)
    vars(shutil).update(copymode=_leave_metadata, copystat=_leave_metadata)
