"""One live kernel: gives it work, holds the work to its limits and says how it ended."""

import asyncio
import logging
import math
import signal
import time
from collections.abc import Callable, Coroutine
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
from autograder.execute.launcher import KernelProcess, SandboxError, kill_started_by
from autograder.execute.meter import TICK_SECONDS, Meter, machine_oom_kills

_GRACE_SECONDS = 3
"""How long interrupted work has to stop before the kernel is killed."""
_FURTHER_SECONDS = 10
"""What each remaining part of a request gets, once one part has used up the limit."""
_START_SECONDS = 300
_KILLED = "was killed"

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
    """The answer to a request that has one."""


@dataclass
class Outcome:
    reply: Reply = field(default_factory=Reply)
    seconds: float = 0
    timed_out: bool = False
    death: str | None = None
    """Why the kernel is gone, in words that follow "it"."""
    machine_at_fault: bool = False
    """Linux killed the kernel for want of memory, while it was within its own limit."""
    outputs: list[NotebookNode] = field(default_factory=list)


class Connection:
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
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._client = StreamClient(process, self._loop, on_evidence, fit_cache.answer)
        notebook = from_dict({"cells": [], "metadata": {}})
        self._nbclient = NotebookClient(notebook, allow_errors=True, record_timing=False, log=_SILENT)
        self._nbclient.kc = self._client  # type: ignore[assignment]

    @property
    def corrupt(self) -> bool:
        """Whether the kernel sent something that its own code never sends."""
        return self._client.corrupt

    def begin(self, **settings: Any) -> Reply:
        """Sets the kernel up. No student code has run yet, so a failure is the grader's."""
        try:
            reply = self._loop.run_until_complete(
                asyncio.wait_for(self._call("begin", settings), _START_SECONDS)
            )
        except (DeadKernelError, TimeoutError) as error:
            raise SandboxError(f"A kernel did not start: it {self._ending()}.") from error
        if reply.status != "ok":
            raise SandboxError(f"A kernel did not start: {reply.ename}: {reply.evalue}")
        self._meter = Meter(self._process.pid, self._folder, self._limits)
        return reply

    def execute(self, source: str, number: int, seconds: float) -> Outcome:
        cell = from_dict({"cell_type": "code", "source": source, "metadata": {}, "outputs": []})
        self._client.cell_number = number
        outcome = self._loop.run_until_complete(self._supervise(self._execute(cell), seconds))
        outcome.outputs = cell.outputs
        return outcome

    def call(self, name: str, seconds: float, parts: int, **arguments: Any) -> Outcome:
        """Runs a method of the kernel's `Requests`, which goes on to its next part when it is interrupted."""
        return self._loop.run_until_complete(self._supervise(self._call(name, arguments), seconds, parts))

    def memory_is_scarce(self) -> bool:
        return self._meter.memory_is_scarce()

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

    async def _supervise(self, work: Coroutine[Any, Any, Reply], seconds: float, parts: int = 1) -> Outcome:
        outcome = Outcome()
        deadline = seconds
        oom_kills = machine_oom_kills()
        task = asyncio.ensure_future(work)
        while not task.done():
            await asyncio.wait([task], timeout=TICK_SECONDS)
            outcome.seconds += self._meter.sample(may_be_asleep=not task.done() and self._client.listening)
            outcome.seconds += self._fit_cache.take_spared_seconds()
            outcome.death = outcome.death or self._meter.breach()
            if time.monotonic() > self.ends_at:
                deadline = min(deadline, _GRACE_SECONDS + outcome.seconds * outcome.timed_out)
            if outcome.death or self._meter.kernel_has_ended():
                ending = self._ending()
                outcome.death = outcome.death or ending
            elif task.done() or outcome.seconds <= deadline:
                continue
            elif parts > 0:
                parts -= 1
                outcome.timed_out = True
                deadline = outcome.seconds + (min(seconds, _FURTHER_SECONDS) if parts else _GRACE_SECONDS)
                self._client.interrupt()
                kill_started_by(self._process.pid)
            else:
                outcome.death = "did not stop when it was interrupted"
                self._stop()
        try:
            outcome.reply = task.result()
        except DeadKernelError:
            outcome.death = outcome.death or self._ending()
        except Exception:  # nbclient and pydantic raise all kinds on a message of the wrong shape.
            self._client.corrupt = True
        if self.corrupt:
            outcome.death = "wrote to the grader's connection"
        outcome.machine_at_fault = outcome.death == _KILLED and machine_oom_kills() > oom_kills
        return outcome

    def _stop(self) -> int:
        if self._exit_code is None:
            self._exit_code = 0  # `stop` must not be tried again if it raises.
            self._exit_code = self._process.stop()
        return self._exit_code

    def _ending(self) -> str:
        code = self._stop()
        if code >= 0:
            return f"ended Python with exit code {code}"
        return _KILLED if code == -signal.SIGKILL else f"crashed Python ({signal.strsignal(-code)})"
