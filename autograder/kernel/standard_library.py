"""Keeps ordinary uses of the standard library working where the sandbox refuses what they do inside."""

import _multiprocessing
import _posixshmem
import ctypes
import mmap
import os
import shutil
import tempfile
import threading
from multiprocessing import connection, context, heap, popen_fork, reduction, util
from pathlib import Path
from typing import Any

from autograder.kernel import named_pipes
from autograder.kernel.libc import call
from autograder.kernel.recorder.patching import when_imported

_SemLock: Any = _multiprocessing.SemLock
_CORES = 4
"""A pool starts a process for each core, which on a large machine would pass the limit on processes."""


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


class _StoppedThroughAPipe(popen_fork.Popen):
    """A pool waits for the workers that it terminates. Where no signal reaches them, they end themselves."""

    def _launch(self, process: Any) -> None:
        incoming, self._stop = os.pipe()
        util.Finalize(self, util.close_fds, (incoming, self._stop))  # type: ignore[attr-defined]
        bootstrap = process._bootstrap

        def stop_when_told() -> None:
            os._exit(128 + os.read(incoming, 1)[0])

        def listen_and_run(**settings: Any) -> Any:
            threading.Thread(target=stop_when_told, daemon=True).start()
            return bootstrap(**settings)

        process._bootstrap = listen_and_run
        super()._launch(process)  # type: ignore[misc]
        del process._bootstrap

    def _send_signal(self, number: int) -> None:
        os.write(self._stop, bytes([number]))


def _leave_metadata(source: object, target: object, *, follow_symlinks: bool = True) -> None:
    """Modes and times cannot be set, and a copy is as good without them."""


def _shared_memory_file(name: str) -> Path:
    return Path(tempfile.gettempdir(), f"shared-{name.lstrip('/')}")


def _send_tensors_by_value(torch: Any) -> None:
    """torch would pass them between processes through /dev/shm."""
    torch.UntypedStorage._new_shared = classmethod(lambda kind, size, device="cpu": kind(size, device=device))
    torch.UntypedStorage.share_memory_ = lambda storage: storage
    for kind in (torch.Tensor, torch.nn.Parameter, torch.TypedStorage, torch.UntypedStorage):
        vars(reduction.ForkingPickler)["_extra_reducers"].pop(kind, None)


def adapt_standard_library(*, can_signal_children: bool) -> None:
    if not can_signal_children:
        vars(popen_fork).update(Popen=_StoppedThroughAPipe)
    vars(shutil).update(copymode=_leave_metadata, copystat=_leave_metadata)
    vars(os).update(
        {name: lambda: _CORES for name in ("cpu_count", "process_cpu_count") if hasattr(os, name)}
    )
    vars(_multiprocessing).update(SemLock=_UnnamedSemaphore)
    vars(connection).update(SocketListener=named_pipes.Listener, SocketClient=named_pipes.connect)
    vars(_posixshmem).update(
        shm_open=lambda name, flags, mode=0o600: os.open(_shared_memory_file(name), flags, mode),
        shm_unlink=lambda name: _shared_memory_file(name).unlink(),
    )
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # A fork needs no named lock and no socket, can run all that a new Python can, and keeps the recorder.
    for kind in (context.SpawnProcess, context.ForkServerProcess):
        kind._Popen = staticmethod(context.ForkProcess._Popen)  # type: ignore[method-assign, assignment]
    when_imported("torch", _send_tensors_by_value)
