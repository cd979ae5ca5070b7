"""What a sandbox provides: a way to start kernels. `PlainLauncher` is the one that confines nothing."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

import psutil

import autograder
from autograder.course.config import Limits
from autograder.model.errors import AutograderError

_THREAD_SETTINGS = (
    "OMP_NUM_THREADS OMP_THREAD_LIMIT OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS "
    "NUMEXPR_NUM_THREADS LOKY_MAX_CPU_COUNT"
)
KERNEL_ENVIRONMENT = dict.fromkeys(_THREAD_SETTINGS.split(), "1") | {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONHASHSEED": "0",  # Sets iterate in the same order each time a notebook is graded.
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
    # A pip that the kernel does not see, as under `os.system`, ends at once and changes nothing.
    "PIP_NO_INDEX": "1",
    "PIP_DRY_RUN": "1",
}
if not importlib.util.find_spec("tensorflow"):
    KERNEL_ENVIRONMENT["KERAS_BACKEND"] = "torch"  # The student's own choice is in their home folder.

# The folder above the package may be a checkout that holds solutions, so it does not stay on the path.
_BOOTSTRAP = """
import json, runpy, site, sys
home, module, packages = json.loads(sys.argv.pop(1))
sys.path.insert(0, home)
import autograder
del sys.path[0]
sys.path_importer_cache.clear()
for folder in packages:
    if folder not in sys.path:
        site.addsitedir(folder)
sys.path[:] = [folder for folder in sys.path if folder not in packages] + packages
runpy.run_module(module, run_name="__main__")
"""


class SandboxError(AutograderError):
    """Kernels cannot be started or confined, or the machine ended one. It is never the student's fault."""


@dataclass(frozen=True)
class KernelProcess:
    pid: int
    reader: IO[bytes]
    writer: IO[bytes]
    stop: Callable[[], int]
    """Ends the kernel and all that it started, and returns its exit code. Call it once."""


class Launcher(Protocol):
    def prepare(self, modules: Sequence[str], hidden: Sequence[Path]) -> None:
        """A sandbox imports `modules` once for all kernels, and keeps them out of `hidden`."""
        return

    def launch(self, folder: Path, limits: Limits) -> KernelProcess: ...

    def close(self) -> None: ...


def package_folders() -> list[str]:
    """The folders on this interpreter's path that packages are installed in."""
    return [str(Path(folder).absolute()) for folder in sys.path if any(Path(folder).glob("*.dist-info"))]


def python_command(module: str) -> list[str]:
    """Runs a module of this package in a fresh interpreter that finds the same installed packages."""
    home = Path(autograder.__file__).parent.parent
    return [sys.executable, "-P", "-s", "-c", _BOOTSTRAP, json.dumps([str(home), module, package_folders()])]


def started_by(pid: int) -> list[psutil.Process]:
    """The processes that a kernel has started. On POSIX that is its group, which orphans stay in."""
    found = []
    if sys.platform == "win32":
        with suppress(psutil.Error):
            found = psutil.Process(pid).children(recursive=True)
    else:
        group = pid
        with suppress(OSError):
            if os.getpgid(pid) != os.getpgrp():
                group = os.getpgid(pid)  # Its leader is another process if Python was started through one.
        for other in psutil.pids():
            with suppress(OSError, psutil.Error):
                if other not in (pid, group) and os.getpgid(other) == group:
                    found.append(psutil.Process(other))
    return found


def kill_started_by(pid: int, spared: Collection[int] = ()) -> None:
    for process in started_by(pid):
        if process.pid not in spared:
            with suppress(psutil.Error):
                process.kill()


class PlainLauncher(Launcher):
    """Starts each kernel as an ordinary process, on any system. It is for running one's own code."""

    def __init__(self, root: Path, font_cache: Path) -> None:
        self._environment = os.environ | KERNEL_ENVIRONMENT | {"MPLCONFIGDIR": str(font_cache)}
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def launch(self, folder: Path, limits: Limits) -> KernelProcess:
        process = subprocess.Popen(
            python_command("autograder.kernel"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder / "work",
            env=self._environment | {"IPYTHONDIR": str(folder / "tmp")},
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        self._running.add(process)
        return KernelProcess(process.pid, process.stdout, process.stdin, lambda: self._stop(process))

    def close(self) -> None:
        self._closed = True
        for process in list(self._running):
            process.kill()

    def _stop(self, process: subprocess.Popen[bytes]) -> int:
        self._running.discard(process)
        kill_started_by(process.pid)
        process.kill()
        code = process.wait()
        if self._closed:
            raise SandboxError("Grading was stopped.")
        return code
