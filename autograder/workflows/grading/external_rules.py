"""Holds an nbgrader or Otter assignment to the rules of method that the config turns on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nbformat import from_dict

from autograder.course.checks import questions_for
from autograder.course.config import Assignment
from autograder.course.yaml_file import choices
from autograder.execute import Job
from autograder.integrations.external.script import Script, ScriptRunner, by_notebook
from autograder.judge.judge import Judge
from autograder.judge.timeline import timeline
from autograder.model.errors import CourseError
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import answered
from autograder.model.results import CellActivity, Finding, TaskResult
from autograder.workflows.probe.assignment import Prober


class ExternalRules:
    """The judge and the probe are those of a native assignment."""

    SETTINGS = ("dataset", "partitions", "baseline", "invariants")

    def __init__(self, assignment: Assignment, files: Mapping[str, Path], handout: Collection[str]) -> None:
        self._assignment, self._files, self._handout = assignment, files, handout
        self._apply = any(rule for _, rule in assignment.invariants)
        self.questions = questions_for(assignment) if self._apply else {}

    def prepare(self) -> None:
        if self._apply:
            _ = self._judge

    @cached_property
    def _tables(self) -> dict[str, str]:
        """The path beside the notebook of each of the data set's files."""
        settings = self._assignment.dataset.model_dump() if self._assignment.dataset else {}
        tables = {}
        for key, name in ((key, settings[key]) for key in ("file", "test_file") if settings.get(key)):
            if not (path := next(filter(self._files.get, (name, f"data/{name}")), None)):
                where = f"assignments[{self._assignment.id}].dataset.{key}"
                raise CourseError(
                    f"{where}: the assignment has no file `{name}`. {choices(name, self._files)}"
                )
            tables[name] = path
        return tables

    @cached_property
    def _judge(self) -> Judge:
        data = {name: self._files[path] for name, path in self._tables.items()}
        return Judge(self._assignment, data, handout=self._handout)

    def probe(self, runner: ScriptRunner, scripts: Sequence[Script], evidence: Evidence) -> None:
        if not self._apply:
            return

        def run_again(job: Job) -> Evidence:
            changed = {path: job.files[f"data/{name}"] for name, path in self._tables.items()}
            again = replace(runner, files={**runner.files, **changed}, prelude=job.prelude)
            return self._judged(again.run(scripts))

        # The probe changes the files under `data/` of the job that it is given, wherever they really lie.
        files = {f"data/{name}": self._files[path] for name, path in self._tables.items()}
        judged = self._judged(evidence)
        Prober(self._judge, run_again).probe(Job(from_dict({"cells": []}), files=files), judged)
        evidence.log.probe = judged.log.probe

    def suffices(self, evidence: Evidence) -> bool:
        if not self._apply:
            return True
        prober = Prober(self._judge, lambda job: Evidence())
        return answered(self.questions, evidence.log.questions) and prober.suffices(self._judged(evidence))

    def apply(
        self, evidence: Evidence, tasks: Sequence[TaskResult]
    ) -> tuple[list[Finding], list[CellActivity]]:
        if not self._apply:
            return [], []
        run = self._judge.recorded(self._judged(evidence))
        earned = {task.id for task in tasks if task.score != 0}
        findings = [self._judge.scope.settle(found, run, earned) for found in self._judge.findings(run)]
        return findings, timeline(run)

    def _judged(self, evidence: Evidence) -> Evidence:
        """The notebook that makes the split, if one is declared, without the reports of its tests."""
        if partitions := self._assignment.partitions:
            own = (
                part
                for part in by_notebook(evidence)
                if any(c.task == partitions.task for c in part.log.cells)
            )
            evidence = next(own, Evidence(evidence.log.model_copy(update={"cells": [], "events": []})))
        events = [event for event in evidence.log.events if not _is_from_the_tests(event)]
        return Evidence(evidence.log.model_copy(update={"events": events}), evidence.arrays)


def _is_from_the_tests(event: object) -> bool:
    return isinstance(event, Snapshot) and any(name.endswith(":report") for name in event.values)
