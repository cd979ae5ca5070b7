"""Runs a submission's notebooks through the ordinary executor, and joins their evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

from nbformat import from_dict

from autograder.course.config import Assignment, Limits, Task
from autograder.execute import Job, Runner
from autograder.model.cells import Cell
from autograder.model.events import Gap, Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import Ask, Questions, TaskQuestions

_STEP = "externalstep"
_FIRST_CELL = "first cell of notebook "
_TEST_CELL = "test cell of "
_WRITTEN_FILES = Ask(expression="__import__('autograder.kernel.written_files', fromlist='_').written_files()")


@dataclass
class ScriptCell:
    kind: Literal["code", "markdown"]
    source: str
    """As the student and the marker read it."""
    task: str | None = None
    answer: bool = False
    """Whether it holds the student's answer to a manual task."""
    runs: str | None = None
    """What is run in place of `source`."""
    is_test: bool = False


@dataclass
class Script:
    """One notebook, ready to run in a kernel of its own."""

    cells: list[ScriptCell]
    prelude: str
    closing: list[tuple[str | None, Ask]] = field(default_factory=list)
    """Calls after the last cell, with their tasks. Each has a time limit of its own."""


@dataclass(frozen=True)
class ScriptRunner:
    executor: Runner
    limits: Limits
    files: Mapping[str, Path]
    student_files: Mapping[str, bytes] = field(default_factory=dict)
    questions: Questions = field(default_factory=dict)
    seed: int = 0
    prelude: str = ""

    def run(self, scripts: Sequence[Script]) -> Evidence:
        """Code cells are counted on from one notebook to the next, which finds the files that it wrote."""
        joined, written = Evidence(), dict[str, bytes]()
        for position, script in enumerate(scripts):
            before = sum(cell.kind == "code" for cell in joined.log.cells)
            evidence = self._run(script, before, written, is_last=position == len(scripts) - 1)
            written |= _take_written_files(evidence)
            joined.log.stats[f"{_FIRST_CELL}{position}"] = before + 1
            _append(joined, evidence, position)
        return joined

    def _run(self, script: Script, before: int, written: Mapping[str, bytes], is_last: bool) -> Evidence:
        """The executor gets steps in place of tasks, so that no heading or comment can move a cell."""
        cells = [{"cell_type": "code", "source": "", "metadata": {}}] * before
        owners: dict[str, str | None] = {}
        questions: Questions = {}
        for task, run in groupby(script.cells, lambda cell: cell.task):
            owners[step := f"{_STEP}{len(owners)}"] = task
            questions[step] = self.questions.get(task or "", TaskQuestions())
            cells += [
                {
                    "cell_type": cell.kind,
                    "source": cell.source if cell.runs is None else cell.runs,
                    "metadata": {"autograder": {"task": step}},
                }
                for cell in run
            ]
        for task, ask in [*script.closing, *[(None, _WRITTEN_FILES)] * (not is_last)]:
            owners[step := f"{_STEP}{len(owners)}"] = task
            questions[step] = TaskQuestions(asks={ask.key: ask})
        steps = [Task(id=step, title="", points=0) for step in owners]
        job = Job(
            notebook=from_dict({"cells": cells}),
            assignment=Assignment(id="external", title="", tasks=steps, limits=self.limits),
            questions=questions,
            files={name: path for name, path in self.files.items() if name not in written},
            student_files={**self.student_files, **written},
            prelude=f"{script.prelude}\n{self.prelude}",
            seed=self.seed,
        )
        log = (evidence := self.executor.run(job)).log
        del log.cells[:before]
        if not is_last:
            del log.cells[len(script.cells) :]  # The student's modules follow the cells, and are shown once.
        for cell, planned in zip(log.cells, script.cells, strict=False):
            cell.status = "not_run" if planned.runs == "" else cell.status
            cell.source, cell.task, cell.answer = planned.source, planned.task, planned.answer
            if planned.is_test:
                log.stats[f"{_TEST_CELL}{cell.task}"] = cell.number or 0
        for event in log.events:
            is_closing = event.task in questions and questions[event.task].asks
            event.task = None if is_closing and not isinstance(event, Gap) else owners.get(event.task or "")
            if isinstance(event, Gap) and _STEP in event.reason:
                event.reason = "The notebook's values could not be read."
        log.notes = [note for note in log.notes if _STEP not in note]
        log.questions = dict(self.questions)
        return evidence


def _take_written_files(evidence: Evidence) -> dict[str, bytes]:
    """The executor leaves out a name that is not safe, as it does with any file of a student's."""
    files = {}
    for event in evidence.events(Snapshot):
        match event.values.pop(_WRITTEN_FILES.key, None):
            case list(pairs):
                for pair in pairs:
                    match pair:
                        case [str(name), {"key": str(key)}] if key in evidence.arrays and "\0" not in name:
                            files[name] = evidence.arrays[key].tobytes()
    return files


def _append(joined: Evidence, evidence: Evidence, position: int) -> None:
    """Arrays, tables and configurations are named by their content. Pools are not."""
    whole, log = joined.log, evidence.log
    joined.arrays |= evidence.arrays
    whole.pools |= {f"{position}-{name}": blocks for name, blocks in log.pools.items()}
    for key, table in log.tables.items():
        table.pool = table.pool if table.index is None else f"{position}-{table.pool}"
        whole.tables.setdefault(key, table)
    whole.configs |= log.configs
    whole.cells += log.cells
    whole.events += log.events
    whole.notes += [note for note in log.notes if note not in whole.notes]
    whole.questions = log.questions
    whole.met_limit |= log.met_limit
    for name, value in log.stats.items():
        whole.stats[name] = whole.stats.get(name, 0) + value


def cells_of_tests(evidence: Evidence) -> dict[str | None, Cell]:
    """By task."""
    log = evidence.log
    return {c.task: c for c in log.cells if c.number and c.number == log.stats.get(f"{_TEST_CELL}{c.task}")}


def by_notebook(evidence: Evidence) -> list[Evidence]:
    """Each notebook's code cells and events, since one's test rows may be another's training rows."""
    log = evidence.log
    starts = sorted(start for name, start in log.stats.items() if name.startswith(_FIRST_CELL))
    if len(starts) < 2:
        return [evidence]
    parts = []
    for start, end in zip(starts, [*starts[1:], float("inf")], strict=True):
        cells = [cell for cell in log.cells if start <= (cell.number or 0) < end]
        events = [event for event in log.events if start <= event.cell < end]
        parts.append(Evidence(log.model_copy(update={"cells": cells, "events": events}), evidence.arrays))
    return parts
