"""The grader's handle on the warm parent."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.course.config import Limits
from autograder.execute.launcher import KERNEL_ENVIRONMENT, KernelProcess, SandboxError, python_command
from autograder.execute.linux import landlock

_OTHERWISE = "or use `--sandbox container`. `--sandbox none` is only for code that you trust."


class LandlockLauncher:
    """The parent starts at once, on what all kernels need. Call `prepare` before `launch`."""

    def __init__(self, root: Path, font_cache: Path, alone: bool) -> None:
        self._abi = _require_isolation(alone)
        root.chmod(0o711)  # Kernels may run as other users, who must reach their own folders.
        self._root = root
        self._environment = KERNEL_ENVIRONMENT | {
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(root),
            "IPYTHONDIR": str(root),
            "MPLCONFIGDIR": str(font_cache),
            "USER": "student",
            "LANG": "C.UTF-8",
            "MALLOC_ARENA_MAX": "2",
        }
        if "LD_LIBRARY_PATH" in os.environ:  # Some builds of Python cannot start without it.
            self._environment["LD_LIBRARY_PATH"] = str(Path(sys.base_prefix, "lib"))
        self._lock = threading.Lock()
        self._closed = self._has_forked = False
        self._start_parent()

    def prepare(self, modules: Sequence[str], hidden: Sequence[Path]) -> None:
        self._settings = {"abi": self._abi, "modules": modules, "hidden": [*map(str, [*hidden, self._root])]}
        self._send_settings()

    def launch(self, folder: Path, limits: Limits) -> KernelProcess:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            with self._lock:
                if not self._closed and self._has_forked and self._parent.poll() is not None:
                    self._release()
                    self._start_parent()
                    self._send_settings()
                parent = self._parent
                answer = self._ask({"folder": str(folder), "limits": limits.model_dump()}, theirs.fileno())
                self._has_forked = True
            if answer["failure"]:
                raise SandboxError(f"Student code cannot be confined: {answer['failure']}")
            pid = answer["pid"]
            return KernelProcess(
                pid, ours.makefile("rb"), ours.makefile("wb"), lambda: self._stop(parent, pid)
            )

    def close(self) -> None:
        self._closed = True
        if not self._has_forked:
            self._parent.kill()
        with self._lock:
            self._release()

    def _start_parent(self) -> None:
        """A fresh interpreter, since a fork of this one would inherit the solutions in its memory."""
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._errors = tempfile.TemporaryFile(dir=self._root)  # noqa: SIM115 (closed by _release)
        with theirs:
            self._parent = subprocess.Popen(
                [*python_command("autograder.execute.linux.parent"), str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                cwd=self._root,
                env=self._environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # It outlives a killed grader just long enough to end the kernels.
            )

    def _send_settings(self) -> None:
        with suppress(OSError):  # The first launch tells why the parent has ended.
            self._control.send(json.dumps(self._settings).encode())

    def _release(self) -> None:
        self._control.close()
        self._parent.wait()
        self._errors.close()

    def _stop(self, parent: subprocess.Popen[bytes], pid: int) -> int:
        try:
            with self._lock:
                if parent is not self._parent:
                    raise SandboxError("The kernels' parent process was killed while this notebook ran.")
                return int(self._ask({"pid": pid})["code"])
        except SandboxError:
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
            raise

    def _ask(self, request: dict[str, Any], *descriptors: int) -> dict[str, Any]:
        with suppress(OSError):
            socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)
            if data := self._control.recv(1 << 16):
                return dict(json.loads(data))
        if self._closed:
            raise SandboxError("Grading was stopped.")
        self._errors.seek(0)
        last_words = self._errors.read().decode(errors="replace").strip()[-2000:]
        raise SandboxError(f"The kernels' parent process has ended. {last_words}")


def _require_isolation(alone: bool) -> int:
    if not (abi := landlock.abi_version()) and not alone:
        raise SandboxError(
            "Student code cannot be isolated, because this system has no Landlock. "
            f"Use Linux 5.13 or later with `landlock` in its `lsm=` boot option, {_OTHERWISE}"
        )
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError) as error:
        raise SandboxError(
            "Student code cannot be isolated, because libseccomp is missing. "
            f"Install it (libseccomp2 on Debian and Ubuntu), {_OTHERWISE}"
        ) from error
    return abi
