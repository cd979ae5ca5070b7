"""The warm parent of all kernels. It learns each one's folder and limits, and never a notebook."""

import gc
import importlib
import json
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.course.config import Limits
from autograder.execute.folder import remove_folder
from autograder.execute.linux.confine import Confinement
from autograder.kernel.libc import make_private, prctl
from autograder.kernel.requests import Requests
from autograder.kernel.warm import warm_up

_PR_SET_CHILD_SUBREAPER = 36
_MAX_REQUEST = 1 << 16


class Parent:
    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._kernels: set[int] = set()
        self._requests = Requests()
        importlib.import_module("autograder.checks")

    def prepare(self, settings: dict[str, Any]) -> None:
        self._confinement = Confinement(settings["abi"], [Path(path) for path in settings["hidden"]])
        warm_up(settings["modules"])
        prctl(_PR_SET_CHILD_SUBREAPER, 1)
        make_private(not settings["abi"])  # Landlock would keep kernels out of it.
        gc.freeze()  # Or each kernel's first collection would copy every page.
        gc.enable()

    def serve(self) -> None:
        """Until the grader closes the socket or dies. Either way, no kernel is left."""
        try:
            while True:
                data, descriptors, _, _ = socket.recv_fds(self._control, _MAX_REQUEST, 1)
                if not data:
                    return
                request = json.loads(data)
                answer = (
                    self._fork(request, *descriptors) if descriptors else {"code": self._end(request["pid"])}
                )
                self._control.send(json.dumps(answer).encode())
        finally:
            for pid in list(self._kernels):
                self._end(pid)

    def _fork(self, request: dict[str, Any], stream: int) -> dict[str, Any]:
        failures, report = os.pipe()
        if (pid := os.fork()) == 0:
            os.close(failures)
            self._be_kernel(request, stream, report)
        os.close(stream)
        os.close(report)
        self._kernels.add(pid)
        with os.fdopen(failures) as pipe:
            failure = pipe.read()
        if failure:
            self._end(pid)
        return {"pid": pid, "failure": failure}

    def _be_kernel(self, request: dict[str, Any], stream: int, report: int) -> NoReturn:
        try:
            with os.fdopen(report, "w") as pipe:
                try:
                    os.setsid()
                    self._control.close()
                    null = os.open(os.devnull, os.O_RDWR)
                    for standard in range(3):
                        os.dup2(null, standard)
                    self._confinement.apply(Path(request["folder"]), Limits(**request["limits"]))
                except BaseException as error:
                    pipe.write(str(error) or traceback.format_exc())
                    raise
            self._requests.serve(stream, os.dup(stream))
        finally:
            os._exit(1)

    def _end(self, pid: int) -> int:
        """Kills the kernel's whole group, which no process can leave, and waits until it is gone."""
        self._kernels.remove(pid)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-pid, 0)
        return os.waitstatus_to_exitcode(status)


def main() -> None:
    control = socket.socket(fileno=int(sys.argv.pop()))
    root = Path.cwd()
    gc.disable()  # Imports leave little to collect.
    parent = Parent(control)
    with suppress(ConnectionError):
        if settings := control.recv(_MAX_REQUEST):
            parent.prepare(json.loads(settings))
            parent.serve()
    remove_folder(root)
    os._exit(0)  # Unloading the libraries would keep the grader waiting.


if __name__ == "__main__":
    main()
