"""One run of one notebook: every cell in order, on a new kernel whenever one is lost."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from autograder.course.tasks import split_into_parts
from autograder.execute.collector import Collector
from autograder.execute.connection import Connection, Outcome
from autograder.execute.fit_cache.server import FitCacheServer
from autograder.execute.hints import hint_for
from autograder.execute.job import Job
from autograder.execute.outputs import kept_outputs, plain
from autograder.execute.plan import TaskEnd, plan
from autograder.kernel.allowance import MAX_IMAGE_BYTES, Allowance
from autograder.model.cells import Cell, CellError, Output
from autograder.model.events import Gap
from autograder.model.evidence import Evidence
from autograder.model.questions import TaskQuestions

OpenKernel = Callable[[Callable[[bytes], None], FitCacheServer], AbstractContextManager[Connection]]

MAX_RESTARTS = 10
_PUBLIC_CHECK_SECONDS = 10
_PUBLIC_CHECK_HANGS = 3
_MAX_NOTES = 50
_OVERTIME_SECONDS = 30
"""For reading the values, once the time by the clock is up."""
_NOTEBOOK_IMAGE_BYTES = 48 << 20
_NOTEBOOK_CHARACTERS = 8 << 20


class _Stop(Exception):
    """Nothing more can be run. The message says why."""


class NotebookRun:
    def __init__(self, job: Job, open_kernel: OpenKernel) -> None:
        self._job = job
        self._limits = job.effective_limits
        self._tasks = job.assignment.tasks if job.assignment else []
        self._open_kernel = open_kernel
        self._collector = Collector()
        self._fit_cache = FitCacheServer(job.store)
        self._collecting = threading.Lock()
        self._log = self._collector.evidence.log
        self._kernel: Connection | None = None
        self._kernel_lifetime = ExitStack()
        self._kernels_started = 0
        self._survived: list[Cell] = []
        self._cell_seconds = self._other_seconds = 0.0
        self._ends_at = math.inf
        self._images_left, self._characters_left = _NOTEBOOK_IMAGE_BYTES, _NOTEBOOK_CHARACTERS

    def evidence(self) -> Evidence:
        self._log.questions = dict(self._job.questions)
        self._log.cells = self._cells()
        with self._kernel_lifetime:
            try:
                for step in plan(self._log.cells, [task.id for task in self._tasks]):
                    if isinstance(step, TaskEnd):
                        self._end_task(step)
                    elif time.monotonic() > self._ends_at:
                        self._note("The time for grading ran out, and the last cells were not run.")
                    elif self._cell_seconds < self._limits.notebook_seconds:
                        self._run_cell(step)
                    else:
                        limit = f"{self._limits.notebook_seconds:g} seconds"
                        self._note(f"The notebook used up its {limit}, and its last cells were not run.")
            except _Stop as reason:
                self._note(f"{reason}, and the remaining cells were not run.")
                self._gap(f"{reason}, so the run was given up before its end.")
        self._log.stats.update(seconds=self._cell_seconds, restarts=max(self._kernels_started - 1, 0))
        self._log.stats.update(self._fit_cache.counts)
        return self._collector.evidence

    def _cells(self) -> list[Cell]:
        marked_from_saved = {task.id for task in self._tasks if task.written and task.written.saved_output}
        return [
            Cell(
                kind=part.kind,
                number=part.number,
                task=part.task,
                source=part.source,
                answer=part.answer,
                status="ok" if part.kind == "code" and not part.source.strip() else "not_run",
                saved_outputs=self._kept(part.saved_outputs) if part.task in marked_from_saved else [],
            )
            for part in split_into_parts(self._job.notebook, self._job.assignment)
        ]

    def _run_cell(self, cell: Cell) -> None:
        kernel, number = self._live_kernel(), cell.number or 0
        self._collector.at(number, cell.task)
        ended_before = self._collector.cells_ended
        seconds = min(self._limits.cell_seconds, self._limits.notebook_seconds - self._cell_seconds)
        outcome = kernel.execute(cell.source, number, seconds)
        self._cell_seconds += outcome.seconds
        cell.seconds = round(outcome.seconds, 3)
        cell.outputs = self._kept(outcome.outputs)
        cell.error = _error(outcome, min(seconds, outcome.seconds))
        cell.status = "timeout" if outcome.timed_out else "died" if outcome.death else outcome.reply.status
        for note in outcome.reply.notes:
            self._note(f"Cell {number}: {plain(note[:200])}")

        if outcome.machine_at_fault:
            self._gap("The grading machine ran out of memory. Grade this again with fewer workers.")
        cut_short = outcome.timed_out or outcome.reply.ename == "MemoryError"
        # What a runaway cell piled up would starve the later ones.
        if outcome.death or (cut_short and kernel.memory_is_scarce()):
            self._drop_kernel()
            self._note(f"After cell {number}, Python was restarted and the earlier cells were run again.")
            return
        if not outcome.timed_out:
            self._survived.append(cell)
        if self._collector.cells_ended == ended_before and not cut_short:
            self._recorder_is_silent()

    def _recorder_is_silent(self) -> None:
        # After an earlier gap, such as a record past its size limit, silence is no sign of tampering.
        if not any(isinstance(event, Gap) for event in self._log.events):
            self._gap("The grader's recorder stopped answering.", tampering=True)

    def _end_task(self, end: TaskEnd) -> None:
        questions = self._job.questions.get(end.task, TaskQuestions())
        seconds = self._limits.cell_seconds
        # If a question about the student's functions is fatal, their variables can still be read.
        for attempt in (questions, TaskQuestions(names=questions.names)):
            dumped = attempt.model_dump(mode="json")
            if self._call(end, "snapshot", seconds, max(len(attempt.asks), 1), questions=dumped):
                break
            self._note(f"Task {end.task}: a call that the grader made into the notebook never returned.")
        else:
            self._gap(f"The values of task {end.task} could not be read.")
        if self._job.public_checks:
            self._call(end, "check", min(seconds, _PUBLIC_CHECK_SECONDS), _PUBLIC_CHECK_HANGS, task=end.task)

    def _call(self, end: TaskEnd, name: str, seconds: float, parts: int, **arguments: object) -> bool:
        kernel = self._live_kernel()
        self._collector.at(end.cell, end.task)
        outcome = kernel.call(name, seconds, parts, **arguments)
        if outcome.death:
            self._drop_kernel()
        self._charge(outcome)
        return not outcome.death and outcome.reply.status == "ok"

    def _live_kernel(self) -> Connection:
        while self._kernel is None:
            if self._kernels_started > MAX_RESTARTS:
                raise _Stop(f"Python had to be restarted {MAX_RESTARTS} times")
            self._collector.new_stream()
            self._kernel = self._kernel_lifetime.enter_context(
                self._open_kernel(self._receive, self._fit_cache)
            )
            self._log.absent_packages = self._kernel.begin(
                seed=self._job.seed,
                reuse=self._fit_cache.settings,
                generation=self._kernels_started,
                characters=self._limits.output_kb * 1024,
                public_checks=self._job.public_checks,
                prelude=self._job.prelude,
                packages=sorted({package for task in self._tasks for package in task.requires}),
            ).names
            if self._job.wall_seconds is not None:
                self._ends_at = min(self._ends_at, time.monotonic() + self._job.wall_seconds)
            self._kernel.ends_at = self._ends_at
            self._kernels_started += 1
            self._replay(self._kernel)
        return self._kernel

    def _replay(self, kernel: Connection) -> None:
        """Rebuilds the state. The seed is the same, and the events are in the evidence already."""
        self._collector.muted = True
        try:
            for position, cell in enumerate(self._survived):
                outcome = kernel.execute(cell.source, cell.number or 0, 2 * self._limits.cell_seconds)
                self._charge(outcome)
                if outcome.death or outcome.timed_out:
                    del self._survived[position]
                    self._note(f"Cell {cell.number} failed when it was run again after a restart.")
                    self._drop_kernel()
                    return
        finally:
            self._collector.muted = False

    def _charge(self, outcome: Outcome) -> None:
        """Replays and questions are not the student's time, but a notebook must not make them endless."""
        self._other_seconds += outcome.seconds
        is_overdue = time.monotonic() > self._ends_at + _OVERTIME_SECONDS
        if is_overdue or self._other_seconds > 3 * self._limits.notebook_seconds + 60:
            raise _Stop("Restarting and questioning the notebook took too long")

    def _drop_kernel(self) -> None:
        self._kernel_lifetime.close()
        if self._kernel and self._kernel.corrupt:
            self._gap("The notebook wrote to the grader's connection.", tampering=True)
        self._kernel = None

    def _receive(self, data: bytes) -> None:
        with self._collecting:
            self._collector.feed(data)

    def _gap(self, reason: str, tampering: bool = False) -> None:
        with self._collecting:
            self._collector.add(Gap(reason=reason, tampering=tampering))

    def _note(self, note: str) -> None:
        if note not in self._log.notes and len(self._log.notes) < _MAX_NOTES:
            self._log.notes.append(note)

    def _kept(self, outputs: Sequence[Any]) -> list[Output]:
        characters = min(self._limits.output_kb * 1024, max(self._characters_left, 0))
        kept = kept_outputs(outputs, Allowance(characters, min(MAX_IMAGE_BYTES, self._images_left)))
        self._images_left -= sum(len(output.data) for output in kept if output.kind in ("png", "svg"))
        self._characters_left -= sum(len(output.data) for output in kept if output.kind not in ("png", "svg"))
        return kept


def _error(outcome: Outcome, seconds: float) -> CellError | None:
    reply = outcome.reply
    name, message = plain(reply.ename[:100]), plain(reply.evalue[:2000])
    trace = plain("".join(reply.traceback)[:8000])
    if outcome.timed_out:
        message = f"The cell was stopped after {seconds:.3g} seconds."
        return CellError(
            name="Timeout", message=message, traceback=trace, hint="Look for a loop that never ends."
        )
    if outcome.death:
        return CellError(name="KernelDied", message=f"The cell {outcome.death}.")
    if reply.status == "error":
        shadowed = [plain(builtin[:30]) for builtin in reply.shadowed]
        return CellError(name=name, message=message, traceback=trace, hint=hint_for(name, message, shadowed))
    return None
