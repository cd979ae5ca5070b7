"""Tells a notebook that kills its own Python, as Colab users do to restart it, from one that is killed."""

import os
import signal
import sys
from typing import Any

KILLING_SIGNALS = [
    getattr(signal, name) for name in ("SIGKILL", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
"""What a machine ends a process with, when it is short of memory or is shut down."""
KILLED_ITSELF = 137
"""An exit code."""


def exit_in_place_of_own_kill() -> None:
    kernel, kill = os.getpid(), os.kill

    def kill_or_exit(pid: int, number: Any, /) -> None:
        is_fatal = number in KILLING_SIGNALS and signal.getsignal(number) in (signal.SIG_DFL, None)
        if is_fatal and os.getpid() == kernel and pid in (0, kernel, -kernel):
            os._exit(KILLED_ITSELF)
        kill(pid, number)

    vars(os).update(kill=kill_or_exit)
    if sys.platform != "win32":
        vars(os).update(killpg=lambda group, number, /: kill_or_exit(-group, number))
