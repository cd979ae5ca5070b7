"""Has the cells so far probed in the background, and keeps the result for as long as it holds."""

import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from autograder.execute.launcher import python_command
from autograder.judge.source import does_something
from autograder.model.probe import Probe
from autograder.workflows.coach.working_notebook import WorkingNotebook

MOST_SECONDS = 30
"""That the cells took in all. The probe runs them several times."""

CellWork = list[tuple[object, ...]]
"""What each cell did, from the top."""


class BackgroundProbe:
    def __init__(self, on_result: Callable[[], None]) -> None:
        """`on_result` is called in another thread."""
        self._on_result = on_result
        self._run: _Run | None = None
        self._has_sandbox = sys.platform == "linux"

    def result(self, notebook: WorkingNotebook) -> Probe | None:
        """Cells that were added below change nothing that the probe found above them."""
        if self._run and _work(notebook)[: len(self._run.work)] != self._run.work:
            self.stop()
        return self._run.result if self._run else None

    @property
    def is_running(self) -> bool:
        return bool(self._run and self._run.result is None and not self._run.has_failed)

    def start(self, notebook: WorkingNotebook, folder: Path) -> None:
        """Unless a run is under way, or another could find nothing new."""
        result, work = self.result(notebook), _work(notebook)
        if run := self._run:
            self._has_sandbox &= not run.has_failed
            if result is None or result.outcome == "moved" or work == run.work:
                return
        if self._has_sandbox and sum(run.seconds for run in notebook.selection.counted) <= MOST_SECONDS:
            self._run = _Run(work, notebook.document(), folder, self._on_result)

    def wait(self) -> None:
        if self._run:
            self._run.thread.join()

    def stop(self) -> None:
        if self._run:
            # Interrupted, it ends its own kernel and removes its folder.
            self._run.process.send_signal(signal.SIGINT)
        self._run = None


class _Run:
    def __init__(self, work: CellWork, document: str, folder: Path, on_result: Callable[[], None]) -> None:
        self.work, self.has_failed = work, False
        self.result: Probe | None = None
        self.process = subprocess.Popen(
            python_command("autograder.workflows.coach.probe_process"),
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.thread = threading.Thread(target=self._await_result, args=(document, on_result), daemon=True)
        self.thread.start()

    def _await_result(self, document: str, on_result: Callable[[], None]) -> None:
        printed = self.process.communicate(document.encode())[0]
        with suppress(ValueError):
            self.result = Probe.model_validate_json(printed)
        self.has_failed = self.result is None
        on_result()


def _work(notebook: WorkingNotebook) -> CellWork:
    """The values stand for what the source does not show, such as an edit to a module."""
    return [
        (notebook.numbers[cell.run], cell.task, cell.source, cell.run.writes)
        for cell in notebook.cells
        if cell.run and cell.run in notebook.selection.counted and does_something(cell.source)
    ]
