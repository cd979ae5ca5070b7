"""One run of one notebook: every cell in order, on a new kernel whenever one is lost, and then the asks."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from autograder.course.tasks import split_into_parts
from autograder.execute.asks import TaskAsks
from autograder.execute.collector import Collector
from autograder.execute.connection import Connection, Ending
from autograder.execute.fit_cache.server import FitCacheServer
from autograder.execute.hints import hint_for
from autograder.execute.job import Job
from autograder.execute.outputs import kept_outputs, plain
from autograder.execute.plan import TaskEnd, plan
from autograder.execute.room import record_bytes
from autograder.execute.student_files import file_cells
from autograder.kernel.output_budget import MAX_IMAGE_BYTES, OutputBudget
from autograder.model.cells import Cell, CellError, Output
from autograder.model.events import Gap, Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import TaskQuestions

OpenKernel = Callable[[Callable[[bytes], None], FitCacheServer], AbstractContextManager[Connection]]

MAX_RESTARTS = 10
_PUBLIC_CHECK_SECONDS = 10
_PUBLIC_CHECK_HANGS = 3
_MAX_NOTES = 50
_MAX_FILE_NOTES = 10
_OVERTIME_SECONDS = 30
"""For reading the values and for the asks, once the time by the clock is up."""
_NOTEBOOK_IMAGE_BYTES = 48 << 20
_NOTEBOOK_CHARACTERS = 8 << 20


class _Stop(Exception):
    """Nothing more can be run. The message says why."""


class NotebookRun:
    def __init__(self, job: Job, open_kernel: OpenKernel, notes: Sequence[str] = ()) -> None:
        self._job = job
        self._limits = job.effective_limits
        self._tasks = job.assignment.tasks if job.assignment else []
        self._open_kernel = open_kernel
        self._room = record_bytes(self._limits)
        self._collector = Collector(self._room)
        self._fit_cache = FitCacheServer(job.fit_cache)
        self._answers = Collector(self._room)
        self._receiver: Collector | None = self._collector
        """Once the asks have begun, it is `_answers` during each, and None between them."""
        self._collecting = threading.Lock()
        self._log = self._collector.evidence.log
        self._kernel: Connection | None = None
        self._kernel_lifetime = ExitStack()
        self._kernels_started = 0
        self._most_kernels = 1 + MAX_RESTARTS
        self._survived: list[Cell | TaskAsks] = []
        """What a new kernel repeats."""
        self._since_last_cell: list[TaskAsks] = []
        self._cell_seconds = self._other_seconds = 0.0
        self._ends_at = math.inf
        self._images_left, self._characters_left = _NOTEBOOK_IMAGE_BYTES, _NOTEBOOK_CHARACTERS
        for note in notes[:_MAX_FILE_NOTES]:
            self._note(note)

    def evidence(self) -> Evidence:
        self._log.questions = dict(self._job.questions)
        self._log.cells = self._cells()
        with self._kernel_lifetime:
            try:
                self._run_steps(plan(self._log.cells, [task.id for task in self._tasks]))
            except _Stop as reason:
                self._note(f"{reason}, and the remaining cells were not run.")
                self._gap(f"{reason}, so the run was given up before its end.")
                self._since_last_cell.clear()  # The kernel may be half way through a replay.
            self._log.stats.update(seconds=self._cell_seconds, restarts=max(self._kernels_started - 1, 0))
            try:
                self._run_asks()
            except _Stop as reason:
                self._gap(f"{reason}, so some of the grader's calls into the notebook were not made.")
                for asks in self._unanswered():
                    asks.fail(f"{reason}.")
        self._log.stats.update(self._fit_cache.counts)
        self._log.cells += file_cells(self._job)
        return self._collector.evidence

    def _run_steps(self, steps: Sequence[Cell | TaskEnd]) -> None:
        for position, step in enumerate(steps):
            if isinstance(step, TaskEnd):
                self._end_task(step, cells_follow=any(isinstance(later, Cell) for later in steps[position:]))
            elif time.monotonic() > self._ends_at:
                self._note("The time for grading ran out, and the last cells were not run.")
            elif self._cell_seconds < self._limits.notebook_seconds:
                self._run_cell(step)
            else:
                limit = f"{self._limits.notebook_seconds:g} seconds"
                self._note(f"The notebook used up its {limit}, and its last cells were not run.")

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
        self._since_last_cell.clear()
        outcome = kernel.execute(cell.source, number, seconds)
        self._cell_seconds += outcome.seconds
        cell.seconds = round(outcome.seconds, 3)
        cell.outputs = self._kept(outcome.outputs)
        cell.error = _error(outcome, min(seconds, outcome.seconds))
        cell.status = "timeout" if outcome.timed_out else "died" if outcome.death else outcome.reply.status
        for note in outcome.reply.notes:
            self._note(f"Cell {number}: {plain(note[:200])}")

        cut_short = outcome.timed_out or outcome.reply.ename == "MemoryError"
        # What a runaway cell piled up would starve the later ones.
        if outcome.death or (cut_short and kernel.meter.memory_is_scarce()):
            self._drop_kernel()
            self._note(f"After cell {number}, Python was restarted and the earlier cells were run again.")
            return
        if not outcome.timed_out:
            self._survived.append(cell)
        is_silent = self._collector.cells_ended == ended_before and not cut_short
        # After an earlier gap, such as a record past its size limit, silence is no sign of tampering.
        if is_silent and not self._collector.evidence.events(Gap):
            self._gap("The grader's recorder stopped answering.", tampering=True)

    def _end_task(self, end: TaskEnd, cells_follow: bool) -> None:
        questions = self._job.questions.get(end.task, TaskQuestions())
        seconds, events_before = self._limits.cell_seconds, len(self._log.events)
        if not self._call(end, "snapshot", seconds, 1, names=questions.names):
            self._gap(f"The values of task {end.task} could not be read.")
        taken = [event for event in self._log.events[events_before:] if isinstance(event, Snapshot)]
        if questions.asks and taken:
            asks = TaskAsks(questions.asks, taken[-1], cells_follow or bool(self._job.public_checks))
            self._checkpoint(self._live_kernel(), asks)
            self._survived.append(asks)
            self._since_last_cell.append(asks)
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

    def _checkpoint(self, kernel: Connection, asks: TaskAsks) -> None:
        asks.checkpoint = kernel.checkpoint() if asks.needs_checkpoint else None
        if kernel.is_stopped or kernel.corrupt:
            asks.needs_checkpoint = False
            self._drop_kernel()

    def _run_asks(self) -> None:
        """Each needs the state in which its task ended: the kernel's, a checkpoint's, or else a replay's."""
        self._receiver = None
        self._other_seconds, self._most_kernels = 0, self._kernels_started + MAX_RESTARTS
        for asks in self._since_last_cell:
            if self._kernel and not asks.checkpoint:
                self._ask(self._kernel, asks, is_last_try=True)
        for asks in self._unanswered():
            if self._kernel and asks.checkpoint and self._kernel.resume(asks.checkpoint):
                self._ask(self._kernel, asks, is_last_try=False)
        while unanswered := self._unanswered():
            del self._survived[self._survived.index(unanswered[-1]) + 1 :]
            self._drop_kernel()
            self._start_kernel()

    def _unanswered(self) -> list[TaskAsks]:
        return [step for step in self._survived if isinstance(step, TaskAsks) and not step.done]

    def _ask(self, kernel: Connection, asks: TaskAsks, is_last_try: bool) -> None:
        with self._collecting:
            self._answers.new_stream()
            self._receiver = self._answers
        dumped = {key: ask.model_dump(mode="json") for key, ask in asks.asks.items()}
        kernel.ends_at = self._ends_at + _OVERTIME_SECONDS
        outcome = kernel.call("ask", self._limits.cell_seconds, len(dumped), asks=dumped)
        with self._collecting:
            self._receiver = None
            asks.take_answers(self._answers, self._collector.evidence)
        if is_last_try and not asks.done:
            asks.fail(f"The call {outcome.death or 'gave a result that could not be read'}.")
        if outcome.death:
            self._drop_kernel()
        self._charge(outcome)

    def _live_kernel(self) -> Connection:
        while self._kernel is None:
            self._start_kernel()
        return self._kernel

    def _start_kernel(self) -> None:
        """Leaves no kernel if the replay loses it."""
        if self._kernels_started >= self._most_kernels:
            raise _Stop(f"Python had to be restarted {MAX_RESTARTS} times")
        self._collector.new_stream()
        self._kernel = self._kernel_lifetime.enter_context(self._open_kernel(self._receive, self._fit_cache))
        self._log.absent_packages = self._kernel.begin(
            seed=self._job.seed,
            reuse=self._fit_cache.settings,
            generation=self._kernels_started,
            room=self._room,
            characters=self._limits.output_kb * 1024,
            public_checks=self._job.public_checks,
            prelude=self._job.prelude,
            data=[f"data/{name}" for name in self._job.assignment.data] if self._job.assignment else [],
            packages=sorted({package for task in self._tasks for package in task.requires}),
        ).names
        if self._job.wall_seconds is not None:
            self._ends_at = min(self._ends_at, time.monotonic() + self._job.wall_seconds)
        self._kernel.ends_at = self._ends_at
        self._kernels_started += 1
        self._collector.muted = True
        try:
            self._replay()
        finally:
            self._collector.muted = False

    def _replay(self) -> None:
        """Rebuilds the state. The seed is the same, and the events are in the evidence already."""
        for step in list(self._survived):
            if self._kernel is None:
                return
            if isinstance(step, Cell):
                self._replay_cell(self._kernel, step)
            elif self._receiver is self._collector:
                self._checkpoint(self._kernel, step)
            elif not step.done:
                self._ask(self._kernel, step, is_last_try=True)

    def _replay_cell(self, kernel: Connection, cell: Cell) -> None:
        outcome = kernel.execute(cell.source, cell.number or 0, 2 * self._limits.cell_seconds)
        self._charge(outcome)
        if outcome.death or outcome.timed_out:
            self._survived = [step for step in self._survived if step is not cell]
            if self._receiver is self._collector:
                self._note(f"Cell {cell.number} failed when it was run again after a restart.")
            self._drop_kernel()

    def _charge(self, outcome: Ending) -> None:
        """Replays and questions are not the student's time, but a notebook must not make them endless."""
        self._other_seconds += outcome.seconds
        self._log.met_limit |= outcome.timed_out or bool(outcome.death)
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
            if self._receiver:
                self._receiver.feed(data)

    def _gap(self, reason: str, tampering: bool = False) -> None:
        with self._collecting:
            self._collector.add(Gap(reason=reason, tampering=tampering))

    def _note(self, note: str) -> None:
        if note not in self._log.notes and len(self._log.notes) < _MAX_NOTES:
            self._log.notes.append(note)

    def _kept(self, outputs: Sequence[Any]) -> list[Output]:
        characters = min(self._limits.output_kb * 1024, max(self._characters_left, 0))
        kept = kept_outputs(outputs, OutputBudget(characters, min(MAX_IMAGE_BYTES, self._images_left)))
        self._images_left -= sum(len(output.data) for output in kept if output.kind in ("png", "svg"))
        self._characters_left -= sum(len(output.data) for output in kept if output.kind not in ("png", "svg"))
        return kept


def _error(outcome: Ending, seconds: float) -> CellError | None:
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
