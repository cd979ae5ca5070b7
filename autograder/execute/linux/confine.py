"""Turns a freshly forked process into a sandbox. Nothing here can be undone."""

import os
import resource
import shutil
import signal
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.course.config import Limits
from autograder.execute.linux import landlock, syscalls
from autograder.execute.linux.identity import drop_privileges
from autograder.execute.linux.runtime import python_folders, runtime_rules
from autograder.execute.room import memory_bytes
from autograder.kernel.libc import make_private, prctl
from autograder.kernel.standard_library import adapt_standard_library

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_MB = 1 << 20
_UNUSED_ADDRESS_SPACE = 8192 * _MB
"""Libraries map far more than they use."""
_ABOUT_ITSELF = "cgroup cmdline fd io limits maps smaps smaps_rollup stat statm status"
"""Not all of /proc/self, which also lists the machine's connections and mounts."""


class Confinement:
    """Made once in the parent, and applied in each kernel."""

    def __init__(self, abi: int, hidden: Sequence[Path]) -> None:
        self._abi = abi
        self._needed = python_folders()
        self._rules = runtime_rules(hidden)
        self._allowed_calls = syscalls.allowed_calls()

    def apply(self, folder: Path, limits: Limits) -> None:
        make_private(False)
        _move_into(folder)
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")  # Short of memory, Linux spares the grader.
        others = drop_privileges(folder, [*self._needed, folder], modes_must_hold=not self._abi)
        _set_limits(limits, other_processes=others)
        make_private(False)  # A change of user undoes it.
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        prctl(_PR_SET_NO_NEW_PRIVS, 1)
        own = [(folder, landlock.OWN), (Path(os.devnull), landlock.OWN)]
        own += [(Path("/proc/self", name), landlock.READ) for name in _ABOUT_ITSELF.split()]
        if self._abi:
            landlock.restrict(self._abi, [*self._rules, *own])
        signals_are_scoped = self._abi >= landlock.SCOPES_SIGNALS
        syscalls.refused_arguments(signals_are_scoped=signals_are_scoped).load()
        self._allowed_calls.load()
        adapt_standard_library(can_signal_children=signals_are_scoped)


def _move_into(folder: Path) -> None:
    settings = folder / "matplotlib"
    settings.mkdir()
    for fonts in Path(os.environ["MPLCONFIGDIR"]).glob("fontlist*.json"):
        shutil.copyfile(fonts, settings / fonts.name)
    tempfile.tempdir = str(folder / "tmp")
    os.environ.update(HOME=str(folder), TMPDIR=tempfile.tempdir, MPLCONFIGDIR=str(settings))
    os.chdir(folder / "work")


def _set_limits(limits: Limits, other_processes: int) -> None:
    memory = psutil.Process().memory_info()
    wanted = {
        resource.RLIMIT_DATA: memory.data + memory_bytes(limits),
        resource.RLIMIT_AS: memory.vms + memory_bytes(limits) + _UNUSED_ADDRESS_SPACE,
        resource.RLIMIT_FSIZE: (limits.disk_mb + 1) * _MB,  # Just enough for the meter to see a breach.
        resource.RLIMIT_NPROC: other_processes + limits.processes,
        resource.RLIMIT_NOFILE: 512,
        resource.RLIMIT_CORE: 0,
    }
    for kind, value in wanted.items():
        _, ceiling = resource.getrlimit(kind)
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))
