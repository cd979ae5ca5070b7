"""One live kernel: gives it work, holds the work to its limits and says how it ended."""

import asyncio
import logging
import math
import shutil
import signal
import sys
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, from_dict
from pydantic import BaseModel

from autograder.course.config import Limits
from autograder.execute.client import StreamClient
from autograder.execute.fit_cache.server import FitCacheServer
from autograder.execute.folder import file_versions
from autograder.execute.launcher import KernelProcess, SandboxError, kill_started_by
from autograder.execute.meter import TICK_SECONDS, Meter, machine_oom_kills
from autograder.kernel.own_kill import KILLED_ITSELF, KILLING_SIGNALS

_GRACE_SECONDS = 3
"""How long interrupted work has to stop before the kernel is killed."""
_FURTHER_SECONDS = 10
"""What each remaining part of a request gets, once one part has used up the limit."""
_START_SECONDS = 300
_EXIT_SECONDS = 2
"""How long a kernel whose stream has closed may take to end."""
_CHECKPOINT_SECONDS = 30

# nbclient logs what the kernel sent, and a student's text must not reach the terminal.
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)


class Reply(BaseModel):
    """What the kernel says as it finishes a request."""

    status: Literal["ok", "error"] = "ok"
    ename: str = ""
    evalue: str = ""
    traceback: list[str] = []
    shadowed: list[str] = []
    notes: list[str] = []
    names: list[str] = []
    pid: int = 0


@dataclass
class Ending:
    reply: Reply = field(default_factory=Reply)
    seconds: float = 0
    timed_out: bool = False
    death: str | None = None
    """Why the kernel is gone, in words that follow "it"."""
    outputs: list[NotebookNode] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    """A fork of the kernel that waits, and so keeps the notebook's state as it was."""

    pid: int
    files: set[tuple[str, int, int]]


class Connection:
    """Its methods raise `SandboxError` when work fails through the machine, and not through its limits."""

    def __init__(
        self,
        process: KernelProcess,
        folder: Path,
        limits: Limits,
        on_evidence: Callable[[bytes], None],
        fit_cache: FitCacheServer,
    ) -> None:
        self._process = process
        self._folder = folder
        self._limits = limits
        self._fit_cache = fit_cache
        self.ends_at = math.inf
        """After this time by the monotonic clock, any work has only its grace."""
        self._exit_code: int | None = None
        self._checkpoints_made = 0
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        # nbclient leaves tasks that fail when the kernel is stopped, and asyncio would print each.
        self._loop.set_exception_handler(lambda loop, context: None)
        self._client = StreamClient(process, self._loop, on_evidence, fit_cache.answer)
        notebook = from_dict({"cells": [], "metadata": {}})
        self._nbclient = NotebookClient(notebook, allow_errors=True, record_timing=False, log=_SILENT)
        self._nbclient.kc = self._client  # type: ignore[assignment]

    @property
    def corrupt(self) -> bool:
        """Whether the kernel sent something that its own code never sends."""
        return self._client.corrupt

    @property
    def is_stopped(self) -> bool:
        return self._exit_code is not None

    def begin(self, **settings: Any) -> Reply:
        """Sets the kernel up. No student code has run yet, so a failure is the grader's."""
        try:
            reply = self._loop.run_until_complete(
                asyncio.wait_for(self._call("begin", settings), _START_SECONDS)
            )
        except (DeadKernelError, TimeoutError) as error:
            raise SandboxError(f"A kernel did not start: it {_ending(self._stop())}.") from error
        if reply.status != "ok":
            raise SandboxError(f"A kernel did not start: {reply.ename}: {reply.evalue}")
        # In a Windows venv, the process that was started is a launcher, and the kernel is its child.
        self._kernel_pid = self._working_pid = reply.pid
        self.meter = Meter(reply.pid, self._folder, self._limits)
        return reply

    def execute(self, source: str, number: int, seconds: float) -> Ending:
        cell = from_dict({"cell_type": "code", "source": source, "metadata": {}, "outputs": []})
        self._client.cell_number = number
        outcome = self._loop.run_until_complete(self._supervise(self._execute(cell), seconds))
        outcome.outputs = cell.outputs
        return outcome

    def call(self, name: str, seconds: float, parts: int, **arguments: Any) -> Ending:
        """Runs a method of the kernel's `Requests`, which goes on to its next part when it is interrupted."""
        return self._loop.run_until_complete(self._supervise(self._call(name, arguments), seconds, parts))

    def checkpoint(self) -> Checkpoint | None:
        """None where a fork would not hold the whole state, or would take too many of the processes."""
        has_room = self._checkpoints_made < self._limits.processes // 4
        if sys.platform != "linux" or not has_room or not self.meter.kernel_is_alone():
            return None
        self._checkpoints_made += 1
        with suppress(OSError):
            files = file_versions(self._folder)
            if pid := self.call("checkpoint", _CHECKPOINT_SECONDS, 0).reply.pid:
                self.meter.checkpoints.add(pid)
                return Checkpoint(pid, files)
        return None

    def resume(self, checkpoint: Checkpoint) -> bool:
        """Gives all later work to the checkpoint. False if it is gone, or a file that it had has changed."""
        if checkpoint.pid not in self.meter.checkpoints or self.meter.has_ended(checkpoint.pid):
            return False
        with suppress(OSError):
            if checkpoint.files <= file_versions(self._folder):
                self.meter.drop_checkpoints({self._working_pid})
                self._working_pid = checkpoint.pid
                self._client.resume(checkpoint.pid)
                return True
        return False

    def close(self) -> None:
        try:
            self._stop()
        finally:
            with self._runner:
                self._client.close()

    async def _execute(self, cell: NotebookNode) -> Reply:
        replies = []
        self._nbclient.on_cell_executed = lambda execute_reply, **_: replies.append(execute_reply)
        self._nbclient.nb.cells = [cell]
        self._nbclient.reset_execution_trackers()
        await self._nbclient.async_execute_cell(cell, 0)
        return Reply.model_validate(replies[0]["content"])

    async def _call(self, name: str, arguments: dict[str, Any]) -> Reply:
        self._client.request(name, arguments)
        return Reply.model_validate((await self._client.shell_channel.get_msg())["content"])

    async def _supervise(self, work: Coroutine[Any, Any, Reply], seconds: float, parts: int = 1) -> Ending:
        outcome = Ending()
        deadline = seconds
        oom_kills = machine_oom_kills()
        task = asyncio.ensure_future(work)
        while not task.done():
            await asyncio.wait([task], timeout=TICK_SECONDS)
            outcome.seconds += self.meter.sample(may_be_asleep=not task.done() and self._client.listening)
            outcome.seconds += self._fit_cache.take_spared_seconds()
            outcome.death = outcome.death or self._breach()
            if time.monotonic() > self.ends_at:
                deadline = min(deadline, _GRACE_SECONDS + outcome.seconds * outcome.timed_out)
            if outcome.death:
                self._stop()
            elif self.meter.has_ended(self._kernel_pid):
                outcome.death = self._own_death()
            elif self.meter.has_ended(self._working_pid):
                outcome.death = "ended Python"
                self._stop()
            elif task.done() or outcome.seconds <= deadline:
                continue
            elif parts > 0:
                parts -= 1
                outcome.timed_out = True
                deadline = outcome.seconds + (min(seconds, _FURTHER_SECONDS) if parts else _GRACE_SECONDS)
                self._client.interrupt()
                kill_started_by(self._kernel_pid, spared=self.meter.checkpoints)
            else:
                outcome.death = "did not stop when it was interrupted"
                self._stop()
        try:
            outcome.reply = task.result()
        except DeadKernelError:
            outcome.death = outcome.death or self._own_death()
        except Exception:  # nbclient and pydantic raise all kinds on a message of the wrong shape.
            self._client.corrupt = True
        if self.corrupt:
            outcome.death = "wrote to the grader's connection"
        elif not outcome.death:
            self._require_sound_machine(outcome, machine_oom_kills() > oom_kills)
        return outcome

    def _breach(self) -> str | None:
        """Checkpoints only save time, so they go before the notebook is blamed."""
        if (breach := self.meter.breach()) and (waiting := self.meter.checkpoints - {self._working_pid}):
            self.meter.drop_checkpoints(waiting)
            return self.meter.breach()
        return breach

    def _own_death(self) -> str:
        """How the notebook ended a kernel that the grader did not stop."""
        waits_until = time.monotonic() + _EXIT_SECONDS * (not self.corrupt)
        while not (ended := self.meter.has_ended(self._kernel_pid)) and time.monotonic() < waits_until:
            time.sleep(0.01)
        code = self._stop()
        if ended and -code in KILLING_SIGNALS:
            raise SandboxError(
                "Something outside the notebook killed its Python, as when the machine runs out of memory. "
                "Run it again, with fewer workers."
            )
        return _ending(code) if ended else "closed the grader's connection"

    def _require_sound_machine(self, outcome: Ending, memory_ran_out: bool) -> None:
        if memory_ran_out and (outcome.timed_out or outcome.reply.status == "error"):
            raise SandboxError("The machine ran out of memory. Run the notebook again, with fewer workers.")
        is_disk_error = "No space left on device" in outcome.reply.evalue
        if is_disk_error and shutil.disk_usage(self._folder).free >> 20 < self._limits.disk_mb:
            raise SandboxError(f"The disk of {self._folder.parent} is full. Make room, and run it again.")

    def _stop(self) -> int:
        if self._exit_code is None:
            self._exit_code = 0  # `stop` must not be tried again if it raises.
            self._exit_code = self._process.stop()
        return self._exit_code


def _ending(code: int) -> str:
    if code == KILLED_ITSELF:
        return "killed its own Python"
    return (
        f"ended Python with exit code {code}" if code >= 0 else f"crashed Python ({signal.strsignal(-code)})"
    )
