"""Turns an Otter zip and a notebook into a job for the ordinary executor."""

import copy
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode, from_dict

from autograder.course.config import Assignment, Limits, Task
from autograder.execute import Job, Runner
from autograder.integrations.otter.archive import OtterZip
from autograder.integrations.otter.reports import Report, latest_reports
from autograder.model.errors import CourseError
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import Ask, TaskQuestions

CHECK_CALL = re.compile(r"""^[^#\n]*\.check\(\s*["']([^"'\n]+)["']""", re.M)
_KERNEL = "autograder.kernel.otter_tests"
_STEP = "otterstep"
"""Each test file is a task with no cells, so it is run after the last cell with a time limit of its own."""


class OtterJobs:
    def __init__(self, archive: OtterZip, limits: Limits, executor: Runner, scratch: Path) -> None:
        self._archive, self._executor, self._scratch = archive, executor, scratch
        self._steps = {f"{_STEP}{position}": file for position, file in enumerate(archive.tests)}
        tasks = [Task(id=step, title="", points=0) for step in self._steps]
        self._outline = Assignment(id=archive.assignment_id, title="", tasks=tasks, limits=limits)

    @cached_property
    def files(self) -> dict[str, Path]:
        return self._archive.unpack(self._scratch)

    def describe(self) -> list[Report]:
        """The tests and their points, loaded where no student's code is."""
        evidence = self._run(from_dict({"cells": []}), "describe", {}, seed=0)
        reports = latest_reports(evidence)
        errors = {e.task: e.errors for e in evidence.log.events if isinstance(e, Snapshot)}
        for step, file in self._steps.items():
            if file not in reports:
                cause = " ".join(errors.get(step, {}).values()) or "it stopped Python"
                raise CourseError(f"{self._archive.path}: Otter cannot load {file}: {cause}")
        return [reports[file] for file in self._archive.tests]

    def run(self, notebook: NotebookNode, seed: int, tasks: Mapping[str, str]) -> Evidence:
        """`tasks` gives the task of each test file."""
        running = copy.deepcopy(notebook)
        sources, checks = {}, {}
        for number, cell in enumerate((cell for cell in running.cells if cell.cell_type == "code"), 1):
            sources[number] = cell.source
            if _is_ignored(cell):
                cell.source = ""
                continue
            cell.source = cell.source if cell.source.strip() else "pass"  # Otter seeds an empty cell too.
            if isinstance(questions := cell.metadata.get("otter", {}).get("tests"), list):
                checks[number] = questions
        evidence = self._run(running, "finish", checks, seed)

        task = None
        for cell in reversed(evidence.log.cells):
            if cell.number:
                cell.status = cell.status if cell.source else "not_run"
                cell.source = sources[cell.number]
                checked = [*CHECK_CALL.findall(cell.source), *checks.get(cell.number, [])]
                # A cell belongs to the question that is checked next.
                task = tasks.get(f"tests/{checked[0]}.py", task) if checked else task
            cell.task = task
        evidence.log.notes = [note for note in evidence.log.notes if _STEP not in note]
        return evidence

    def _run(self, notebook: NotebookNode, method: str, checks: dict[int, list[str]], seed: int) -> Evidence:
        config = self._archive.config
        expression = f"__import__('sys').modules[{_KERNEL!r}].Session.current.{method}(file)"
        asks = {step: Ask(expression=expression, inputs={"file": file}) for step, file in self._steps.items()}
        job = Job(
            notebook=notebook,
            assignment=self._outline,
            questions={step: TaskQuestions(asks={ask.key: ask}) for step, ask in asks.items()},
            files=self.files,
            prelude=f"from {_KERNEL} import Session\nSession{(config.seed, config.seed_variable, checks)!r}",
            seed=seed,
        )
        return self._executor.run(job)


def _is_ignored(cell: NotebookNode) -> bool:
    """`skip-execution` is the tag of nbclient, which runs notebooks for Otter."""
    tagged = {"otter_ignore", "skip-execution"} & set(cell.metadata.get("tags", []))
    return bool(tagged or cell.metadata.get("otter", {}).get("ignore"))
