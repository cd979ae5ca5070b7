"""Measures what a kernel and the processes that it started are using."""

import re
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.course.config import Limits
from autograder.execute.folder import folder_size
from autograder.execute.launcher import started_by
from autograder.execute.room import memory_bytes

TICK_SECONDS = 0.25
WALL_BACKSTOP = 20
"""However loaded the machine is, work ends after this many times its limit by the clock."""

_MB = 1 << 20
_LIBRARY_PAGES = 256 * _MB
"""Resident memory includes the code of libraries, which is not the student's doing."""


def machine_oom_kills() -> int:
    """How many processes Linux has killed for want of memory since it started."""
    with suppress(OSError):
        if count := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.M):
            return int(count[1])
    return 0


class Meter:
    """Charges CPU time, and time spent asleep. Time spent waiting for a core is free."""

    def __init__(self, pid: int, folder: Path, limits: Limits) -> None:
        self._kernel = psutil.Process(pid)
        self._folder = folder
        self._limits = limits
        self._processes = [self._kernel]
        self.checkpoints: set[int] = set()
        """The process ids of the kernel's checkpoints. They count against the limits like any other."""
        self._threads_at_start = self._threads()
        self._disk_at_start = folder_size(folder)
        self._memory_at_start = _resident(self._kernel)
        self._cpu = self._cpu_seconds()
        self._sampled = time.monotonic()

    def sample(self, *, may_be_asleep: bool) -> float:
        """The seconds to charge since the last sample."""
        self._processes = [self._kernel, *started_by(self._kernel.pid)]
        cpu, now = self._cpu_seconds(), time.monotonic()
        used, elapsed = max(cpu - self._cpu, 0), now - self._sampled
        self._cpu, self._sampled = cpu, now
        # A long gap between samples means that the grader itself was held up or suspended.
        elapsed = min(elapsed, 2 * TICK_SECONDS)
        if may_be_asleep and not self._wants_a_core(used):
            return max(used, elapsed)
        return max(used, elapsed / WALL_BACKSTOP)

    def has_ended(self, pid: int) -> bool:
        """Whether the kernel, or a process that it had at the last sample, is gone."""
        return not any(process.pid == pid and _is_alive(process) for process in self._processes)

    def kernel_is_alone(self) -> bool:
        """Whether the notebook has no thread or process of its own, which a fork would lack."""
        with suppress(psutil.Error):
            others = [p for p in self._processes[1:] if p.pid not in self.checkpoints and _is_alive(p)]
            return not others and self._kernel.num_threads() <= self._threads_at_start
        return False

    def drop_checkpoints(self, pids: Collection[int]) -> None:
        for process in [process for process in self._processes[1:] if process.pid in pids]:
            self._processes.remove(process)
            with suppress(psutil.Error):
                process.kill()
        self.checkpoints.difference_update(pids)

    def memory_is_scarce(self) -> bool:
        own = [process for process in self._processes if process.pid not in self.checkpoints]
        return _total(own, _resident) - self._memory_at_start > self._limits.memory_mb * _MB / 2

    def breach(self) -> str | None:
        """The limit that was passed at the last sample, in words that follow "it"."""
        limits = self._limits
        if self._threads() > limits.processes:
            return f"started more than {limits.processes} processes and threads"
        memory = self._memory_at_start + _LIBRARY_PAGES + memory_bytes(limits)
        if all(_total(self._processes, measure) > memory for measure in (_resident, _proportional)):
            return f"used more than {limits.memory_mb} MB of memory"
        if folder_size(self._folder) + self._unlinked() - self._disk_at_start > limits.disk_mb * _MB:
            return f"wrote more than {limits.disk_mb} MB, or too many files, to disk"
        return None

    def _cpu_seconds(self) -> float:
        return _total(self._processes, lambda process: sum(process.cpu_times()[:4]))

    def _threads(self) -> float:
        return _total(self._processes, psutil.Process.num_threads)

    def _unlinked(self) -> int:
        """Files that were deleted while open still fill the disk."""
        sizes = {}
        for process in self._processes:
            with suppress(OSError):
                for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                    with suppress(OSError):
                        if (file := descriptor.stat()).st_nlink == 0:
                            sizes[file.st_dev, file.st_ino] = file.st_size
        return sum(sizes.values())

    def _wants_a_core(self, used: float) -> bool:
        if sys.platform != "linux":
            return used > TICK_SECONDS / WALL_BACKSTOP
        for process in self._processes:
            with suppress(OSError):
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    state = (thread / "stat").read_bytes().rpartition(b")")[2].split()[0]
                    if state in (b"R", b"D"):
                        return True
        return False


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _total(processes: list[psutil.Process], measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += measure(process)
    return total


def _resident(process: psutil.Process) -> int:
    return process.memory_info().rss


def _proportional(process: psutil.Process) -> int:
    """Slower than `_resident`, but pages that forked processes share count once."""
    try:
        memory = process.memory_full_info()
    except psutil.AccessDenied:
        return _resident(process)
    return getattr(memory, "pss", memory.rss)
