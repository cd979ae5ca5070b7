"""The evidence of a notebook in progress: what its cells last did, as if they had run from the top."""

import json
from dataclasses import dataclass, field
from itertools import groupby

from pydantic import JsonValue

from autograder.judge.source import does_something
from autograder.model.cells import Cell, Output
from autograder.model.events import Event, FigureEvent, FitEvent, PredictEvent, ScoreEvent, Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import Questions
from autograder.workflows.coach.history import CellRun, History
from autograder.workflows.coach.layout import PlacedCell


@dataclass
class WorkingNotebook:
    cells: list[PlacedCell]
    history: History
    numbers: dict[CellRun, int] = field(init=False)
    """Each run's cell number in the evidence. That of the saved notebook, if it ran from the top."""

    def __post_init__(self) -> None:
        self._by_id = {cell.run.cell: cell for cell in self.cells if cell.run}
        self.selection = self.history.select([cell.run for cell in self.cells if cell.run])
        self._places = {cell: place for place, cell in enumerate((c for c in self.cells if c.is_code), 1)}
        self.numbers = {cell.run: place for cell, place in self._places.items() if cell.run}
        earlier = [run for run in self.selection.events if run not in self.numbers]
        self.numbers.update((run, number) for number, run in enumerate(earlier, len(self._places) + 1))
        self.runs = {number: run for run, number in self.numbers.items()}

    @property
    def waiting(self) -> list[CellRun]:
        """The cells whose work an edit has outdated."""
        runs = (cell.run for cell in self.cells if cell.run and cell.run.events)
        return [run for run in runs if run not in self.selection.counted]

    def task_of(self, run: CellRun) -> str | None:
        return self._by_id[run.cell].task if run.cell in self._by_id else None

    def task_is_guessed(self, run: CellRun) -> bool:
        return run.cell not in self._by_id or self._by_id[run.cell].task_is_guessed

    def may_be_left_over(self, run: CellRun) -> bool:
        """Whether it rests on code that is gone, or a cell above it used a model that it fitted."""
        above = (other for other in self.selection.counted if self.numbers[other] < self.numbers[run])
        used = (other.reads.get(state) is run for other in above for state in other.reads.keys() & run.states)
        return run in self.selection.leftovers or any(used)

    def is_over(self, task: str | None) -> bool:
        """Whether the student seems to be done with a task, so that what it lacks is a fault."""
        own = [cell for cell in self.cells if cell.is_code and cell.task == task and cell.source.strip()]
        unrun = [cell for cell in own if not (cell.run in self.selection.counted and not cell.run.error)]
        elsewhere = (run for run in self.selection.counted if self.task_of(run) != task)
        if not own or any(does_something(cell.source) for cell in unrun):
            return False
        if any(self.task_is_guessed(run) and _has(run.events, FigureEvent) for run in elsewhere):
            return False
        went_on = any(cell.run for cell in self.cells[self.cells.index(own[-1]) + 1 :])
        return went_on or (not unrun and (own[-1].is_saved or "grader.check" in own[-1].source))

    def evidence(self, store: Evidence, questions: Questions, finished: bool) -> Evidence:
        events: list[Event] = []
        values: dict[str, tuple[JsonValue, int]] = {}
        for task, group in groupby(self.selection.events, self.task_of):
            runs = list(group)
            for run in runs:
                for event in self.selection.events[run]:
                    event.cell, event.task = self.numbers[run], task
                    events.append(event)
                changed = {n: v for n, v in run.values.items() if n not in values or values[n][0] != v}
                values.update((name, (value, self.numbers[run])) for name, value in changed.items())
            asked = questions[task].names if task in questions else []
            if taken := [name for name in asked if name in values]:
                # It is dated by the cell that made the values, which is where a note on them belongs.
                cell = max(self.numbers[runs[0]], *(values[name][1] for name in taken))
                events.append(Snapshot(cell=cell, task=task, values={n: values[n][0] for n in taken}))
        last = next(reversed(self.selection.events), None)
        events = _judgeable(events, None if finished or last is None else self.numbers[last])
        cells = [logged for cell in self.cells for logged in self._logged(cell)]
        log = store.log.model_copy(update={"cells": cells, "events": events, "questions": questions})
        return Evidence(log, store.arrays)

    def document(self) -> str:
        """An .ipynb of the cells that count. The others are blank, so that the numbers agree."""
        cells = []
        for cell in self.cells:
            # The set-up may have run before the coach was loaded.
            is_kept = not cell.is_code or cell.run in self.selection.counted or not (cell.run or cell.task)
            metadata = cell.node.metadata if cell.is_saved else {"autograder": {"task": cell.task}}
            cells.append(
                {"cell_type": cell.node.cell_type, "source": cell.source * is_kept, "metadata": metadata}
            )
        return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})

    def _logged(self, cell: PlacedCell) -> list[Cell]:
        """A cell that has not run marks its task's place, and no more."""
        if cell.run is None or cell.run not in self.selection.events:
            return [Cell(kind="markdown", task=cell.task, source="")]
        runs = (run for run in self.selection.events if run.cell == cell.run.cell and run is not cell.run)
        earlier = list(runs) if len(self.runs) > len(self._by_id) else []
        return [
            Cell(
                kind="code",
                number=self.numbers[run],
                task=cell.task,
                source=run.source,
                status="error" if run.error else "ok",
                error=run.error,
                outputs=[Output(kind="text", data=run.printed)] if run.printed else [],
            )
            for run in (*earlier, cell.run)
        ]


def _has(events: list[Event], kind: type) -> bool:
    return any(isinstance(event, kind) for event in events)


def _judgeable(events: list[Event], last_cell: int | None) -> list[Event]:
    """Less the predictions that the notebook's whole run might explain.

    Those are by a model that was fitted out of sight, and the last cell's unscored ones on a model's own
    rows, which the next cell may only draw.
    """
    rows = {event.id: event.rows for event in events if isinstance(event, FitEvent)}
    scored = {event.predicted for event in events if isinstance(event, ScoreEvent)}

    def may_be_explained(event: PredictEvent) -> bool:
        if event.fit is None or event.fit not in rows:
            return True
        is_scored = event.target or event.output in scored
        return event.cell == last_cell and event.rows == rows[event.fit] and not is_scored

    return [event for event in events if not (isinstance(event, PredictEvent) and may_be_explained(event))]
