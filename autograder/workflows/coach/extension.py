"""Joins the coach to IPython. Whatever goes wrong in it, the student's cell is not to suffer."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import StringIO
from typing import Any
from weakref import WeakKeyDictionary

from autograder.model.cells import CellError
from autograder.model.errors import AutograderError
from autograder.report.coach import Note
from autograder.workflows.coach.check import check
from autograder.workflows.coach.coach import Coach
from autograder.workflows.coach.history import CellRun
from autograder.workflows.coach.printed import copied_text
from autograder.workflows.coach.tracebacks import without_recorder_frames

USAGE = (
    "`%autograder status` shows the findings and the timeline so far. `%autograder check` runs the saved "
    "notebook from the top, as the grader will. `%unload_ext autograder` turns the coach off."
)


class Extension:
    def __init__(self, shell: Any) -> None:
        self._shell, self.coach = shell, Coach(shell, self._probed)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._running: object = None
        """IPython's description of the student's cell. `%%capture` runs another cell within it."""
        self._patches, self._printed = ExitStack(), StringIO()
        self._told: set[str] = set()
        self._is_attached = False

    def attach(self) -> None:
        self._shell.events.register("pre_run_cell", self._before)
        self._shell.events.register("post_run_cell", self._after)
        self._shell.register_magic_function(self.autograder)
        self._is_attached = True
        self._before(None)  # The rest of the cell that loads the coach counts too.

    def detach(self) -> None:
        self._shell.events.unregister("pre_run_cell", self._before)
        self._shell.events.unregister("post_run_cell", self._after)
        self._running, self._is_attached = None, False
        self._patches.close()
        self.coach.stop()
        self.coach.probe.stop()

    def autograder(self, line: str) -> None:
        """`%autograder status` shows the findings so far. `%autograder check` checks the saved notebook."""
        command, _, rest = line.partition(" #")[0].strip().partition(" ")
        with self._guarded(always=True):
            if command == "status":
                self.coach.display.publish(self.coach.status())
            elif command == "check":
                self.coach.display.publish(check(self.coach, rest.strip().strip("'\"")))
            else:
                self.coach.display.say(Note("info", "", USAGE))

    def _before(self, info: object) -> None:
        if self._running is None:
            self._running = info
            with self._guarded():
                self.coach.before_cell()
                if info:
                    self._printed = self._patches.enter_context(copied_text(self._shell))
                    self._patches.enter_context(without_recorder_frames(self._shell))

    def _after(self, result: Any) -> None:
        if result is not None and self._running is not None and result.info is not self._running:
            return
        self._running = None
        with suppress(
            RuntimeError
        ):  # IPython in a terminal has no loop, and shows the note after the next cell.
            self._loop = asyncio.get_running_loop()
        with suppress(KeyboardInterrupt), self._guarded():
            self._patches.close()
            printed, self._printed = self._printed.getvalue(), StringIO()
            if result is None:
                self.coach.stop()
                return
            if not result.info.raw_cell.strip():  # IPython announces no start for a blank cell.
                self.coach.before_cell()
            count = result.execution_count or self._shell.execution_count
            run = CellRun(cell="", source=result.info.raw_cell, count=count, printed=printed)
            if not result.success:
                kind = type(result.error_before_exec or result.error_in_exec)
                run.error = CellError(name=kind.__name__, message="")
            self.coach.after_cell(run)

    def _probed(self) -> None:
        """The kernel's own thread takes the result, so that it is never judged beside a running cell."""
        if self._loop:
            with suppress(RuntimeError):  # The kernel is shutting down.
                self._loop.call_soon_threadsafe(self._between_cells)

    def _between_cells(self) -> None:
        if self._running is None and self._is_attached:
            with self._guarded():
                self.coach.after_probe()

    @contextmanager
    def _guarded(self, always: bool = False) -> Iterator[None]:
        """Each kind of fault is told once, unless the student asked for the answer."""
        try:
            yield
        except Exception as error:
            message = str(error)
            if not isinstance(error, AutograderError):
                cause = f"{type(error).__name__}: {error}"[:200]
                message = f"The coach failed here ({cause}). Your cell and its results are not affected."
            if always or type(error).__name__ not in self._told:
                self._told.add(type(error).__name__)
                with suppress(Exception):
                    self.coach.display.say(Note("info", "", message))


EXTENSIONS: WeakKeyDictionary[Any, Extension] = WeakKeyDictionary()
"""By shell. It outlasts `%reload_ext`, as the notes on the screen do."""


def load(shell: Any) -> None:
    if shell not in EXTENSIONS:
        EXTENSIONS[shell] = Extension(shell)
    EXTENSIONS[shell].attach()


def unload(shell: Any) -> None:
    with suppress(KeyError, ValueError):  # It failed to start, or the notebook is being graded.
        EXTENSIONS[shell].detach()
