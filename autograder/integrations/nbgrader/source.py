"""An nbgrader source folder as a source of tasks and tests."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from nbformat import NotebookNode, from_dict
from pydantic import TypeAdapter

from autograder.authoring.handout import imported_modules, packages_of
from autograder.course.config import Task
from autograder.execute import libraries_used
from autograder.intake.other_files import FileRules
from autograder.integrations.external.handout import Alignment, CellRole, HandoutCell, Text, fenced
from autograder.integrations.external.script import Script, ScriptCell, ScriptRunner
from autograder.integrations.external.source import ScoredTests, Source, cached, manual_task
from autograder.integrations.nbgrader.folder import NbgraderCell, SourceFolder, SourceNotebook
from autograder.integrations.nbgrader.submitted import TIMESTAMP, SubmittedFolder
from autograder.integrations.nbgrader.tests import TestCell, conceal, outcomes, prelude
from autograder.model import digests
from autograder.model.errors import CourseError
from autograder.model.evidence import Evidence
from autograder.model.notebook import Unreadable, read_notebook
from autograder.model.results import CheckResult, Finding, TaskResult

UNSOUND_TEST = "test_fails_solution"
_RESEMBLES = 0.25
_DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.M)
_VERDICTS = ("AssertionError", "NotImplementedError")
_Faults = TypeAdapter(dict[str, str])


class ReleasedNotebook:
    """One notebook as it was released."""

    def __init__(self, notebook: SourceNotebook, tests: Mapping[str, TestCell]) -> None:
        self.notebook = notebook
        self.cells = [
            HandoutCell(cell.kind, Text(cell.released), role, task, cell.name, _runs(cell, tests))
            for cell, (task, role) in zip(notebook.cells, owners(notebook.cells), strict=True)
        ]
        own = [notebook.cells[at] for at in notebook.own]
        given = "\n".join(cell.released for cell in own if cell.role not in ("solution", "answer"))
        self._lines = {line for line in Text(given).lines if len(line) > 10}
        self._defined = _defined(
            "\n".join(cell.text("", "solution") for cell in own if cell.role == "solution")
        )
        self._names = {cell.name for cell in own if cell.name}

    def resemblance(self, notebook: NotebookNode) -> float:
        """A student may keep only the text, only the metadata, or only the names that the tests call."""
        text = "\n".join(cell.source for cell in notebook.cells)
        names = {cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells}
        pairs = [(self._lines, Text(text).lines), (self._defined, _defined(text)), (self._names, names)]
        lines, defined, named = (len(ours & theirs) / len(ours) if ours else 0 for ours, theirs in pairs)
        # Ids such as `q1` recur in every assignment, so they count for little against other text.
        return lines + defined / 2 + named * (0.2 if self._lines and len(names) > 1 else 1)


@dataclass(frozen=True)
class _NbgraderFileRules(FileRules):
    """A notebook is known by what it holds, whatever it is called and however it was saved."""

    handouts: Sequence[ReleasedNotebook] = field(default_factory=list)

    def is_worked(self, path: str, content: bytes) -> bool:
        for handout in (handout for handout in self.handouts if handout.notebook.file == path):
            with suppress(Unreadable):
                return Alignment(handout.cells, read_notebook(content)).is_worked
            return False
        return super().is_worked(path, content)

    def missing(self, files: Mapping[str, bytes]) -> list[str]:
        found = _paired(self.handouts, _notebooks_in(files))
        return [path for path in super().missing(files) if path not in found]


class NbgraderSource(Source):
    def __init__(self, folder: SourceFolder) -> None:
        self._folder, settings = folder, folder.settings
        self.path, self.id, self.title = folder.path, folder.id, folder.path.name
        cells = [cell for notebook in folder.notebooks for cell in notebook.cells]
        self._tests = {test.task: test for test in (TestCell.of(c) for c in cells if c.role == "test")}
        self._handouts = [ReleasedNotebook(notebook, self._tests) for notebook in folder.notebooks]
        self._unsound: dict[str, str] = {}
        self._prelude = prelude(settings.stderr_pattern * settings.ignores_stderr)

        self.handout = [cell.released for cell in cells]
        shown = {line.strip() for source in self.handout for line in source.split("\n")}
        self._hidden_lines = {line.strip() for c in cells for line in c.text("hidden").split("\n")} - shown
        self.blanks = {cell.released for cell in cells if cell.role == "answer"}
        self.always_marked = {cell.task for cell in cells if cell.role == "task" and cell.task}
        self.cell_seconds = settings.timeout if (settings.timeout or 0) > 0 else None
        self.digest = digests.digest(
            [(notebook.file, repr(notebook.cells)) for notebook in folder.notebooks],
            digests.files_digest(folder.files),
            settings.model_dump(exclude={"timeout"}),
            digests.source_digest(
                "integrations/nbgrader", "integrations/external", "kernel/nbgrader_tests.py"
            ),
        )
        code = [
            {"cell_type": "code", "source": c.text("", "solution", "hidden")}
            for c in cells
            if c.kind == "code"
        ]
        self._solution = from_dict({"cells": code})
        self.preload = libraries_used([self._solution])
        others = [path.name for path in folder.path.parent.iterdir() if path.is_dir() and path != folder.path]
        self.platforms = [SubmittedFolder(folder.path.name, others)]

        excluded = map(Path.as_posix, map(Path, settings.students_files.get(folder.path.name, ())))
        self._students_files = {
            name: folder.files[name].read_bytes() for name in excluded if name in folder.files
        }
        notebooks = {n.file: b"" for n in folder.notebooks if len(folder.notebooks) > 1 and _is_graded(n)}
        self.file_rules = _NbgraderFileRules(notebooks | self._students_files, self._takes, self._handouts)

    def _takes(self, path: str) -> bool:
        ignored = any(
            fnmatch(part, pattern) for part in path.split("/") for pattern in self._folder.settings.ignore
        )
        return not (ignored or path == TIMESTAMP or path in self._folder.files)

    def packages(self) -> list[str]:
        """nbgrader lists none, so these are what the source imports. Its own run shows what is absent."""
        return sorted(packages_of(imported_modules(self._solution)) - {"autograder"})

    def files(self, scratch: Path) -> dict[str, Path]:
        return {name: path for name, path in self._folder.files.items() if name not in self._students_files}

    def tasks(self, runner: ScriptRunner) -> list[Task]:
        tasks = []
        for notebook in self._folder.notebooks:
            place = notebook.file.removesuffix(".ipynb") * (len(self._folder.notebooks) > 1)
            for cell in (cell for cell in notebook.cells if cell.task):
                assert cell.task
                title = ": ".join(filter(None, [place, cell.heading]))
                if cell.role == "test":
                    tasks.append(Task(id=cell.task, title=title, points=cell.points))
                else:
                    tasks.append(manual_task(cell.task, title, cell.points, guide(cell)))
        return tasks

    def prepare(self, runner: ScriptRunner) -> list[str]:
        """A test that the solution fails here, other than by its verdict, may fail everyone for no fault."""
        key = digests.digest(self.digest, digests.runtime_versions(), runner.limits.model_dump())
        self._unsound = cached(key, _Faults, lambda: self._try_solution(runner), lambda faults: not faults)
        return [
            f"The source's own solution fails {task} here: {cause} Those who fail it too await a review."
            for task, cause in self._unsound.items()
        ]

    def _try_solution(self, runner: ScriptRunner) -> dict[str, str]:
        scripts = [
            Script(list(_solved(handout)), self._prelude) for handout in self._handouts if _has_tests(handout)
        ]
        own = ScriptRunner(runner.executor, runner.limits, {**runner.files, **self._folder.files})
        evidence, faults = own.run(scripts), {}
        for task, outcome in outcomes(self._tests.values(), evidence).items():
            if not outcome.fault:
                continue
            earlier = [c for c in evidence.log.cells if (c.number or 0) <= (outcome.cell.number or 0)]
            errors = [c.error for c in earlier if c.error and c.error.name not in _VERDICTS]
            absent = [f"No module named {r.module!r}" for r in outcome.reports if r.module]
            if absent := absent or [e.message for e in errors if e.name == "ModuleNotFoundError"]:
                raise CourseError(
                    f"Nothing was graded, as the solution in {self.path} fails {task} here. {absent[0]}. "
                    "Install it beside the grader, and grade again."
                )
            if outcome.fault == "stderr":
                faults[task] = "it writes to stderr, which c.IgnorePattern can allow."
            elif errors:
                faults[task] = f"{errors[0].name}: {errors[0].message[:200].rstrip('.')}."
            elif outcome.fault not in _VERDICTS:
                faults[task] = f"{outcome.fault}."
        return faults

    def objection(self, notebook: NotebookNode) -> str:
        if any(handout.resemblance(notebook) >= _RESEMBLES for handout in self._handouts):
            return ""
        return f"This notebook has next to none of the cells or the names of {self.id}."

    def is_worked(self, notebook: NotebookNode) -> bool:
        return Alignment(self._nearest(notebook).cells, notebook).is_worked

    def _nearest(self, notebook: NotebookNode) -> ReleasedNotebook:
        return max(self._handouts, key=lambda handout: handout.resemblance(notebook))

    def scripts(self, notebook: NotebookNode, files: Mapping[str, bytes]) -> list[Script]:
        others = _notebooks_in(files)
        found = _paired(self._handouts, others if notebook in others.values() else {"": notebook} | others)
        if not any(paired == notebook for paired in found.values()):  # A person has accepted it.
            found.setdefault(self._nearest(notebook).notebook.file, notebook)
        return [
            Script(Alignment(handout.cells, found[handout.notebook.file]).cells(), self._prelude)
            for handout in self._handouts
            if handout.notebook.file in found and _is_graded(handout.notebook)
        ]

    def conceal(self, evidence: Evidence) -> None:
        conceal(self._tests.values(), self._hidden_lines, evidence)

    def score(self, evidence: Evidence) -> ScoredTests:
        found, tested = outcomes(self._tests.values(), evidence), ScoredTests([])
        for handout in self._handouts:
            for test in (self._tests[c.task] for c in handout.cells if c.role == "test" and c.task):
                if not (outcome := found.get(test.task)):
                    title = f"{handout.notebook.file} was handed in, and can be read"
                    checks = [CheckResult(title=title, passed=False, max_score=test.points)]
                    tested.tasks.append(
                        TaskResult(
                            id=test.task, score=0, max_score=test.points, checks=checks, public_checks=checks
                        )
                    )
                    continue
                tested.tasks.append(outcome.result())
                tested.unfinished += [test.task] * (not outcome.is_finished)
                if test.task in self._unsound and test.points and outcome.fault not in ("", *_VERDICTS):
                    message = (
                        "The course's own solution fails this test here too, so the fault may not be yours."
                    )
                    tested.findings.append(
                        Finding(id=UNSOUND_TEST, status="review", message=message, task=test.task)
                    )
        return tested


def guide(cell: NbgraderCell) -> str:
    """The mark scheme and the model answer."""
    model = cell.text("solution").strip("\n")
    model = fenced(model) if cell.kind == "code" and model.strip() else model
    return "\n\n".join(filter(None, [cell.text("scheme").strip(), model and f"**Model answer**\n\n{model}"]))


def owners(cells: Sequence[NbgraderCell]) -> Iterator[tuple[str | None, CellRole]]:
    """A cell belongs to the next test or answer. One that a task cell leads up to is work on that task."""
    for position, cell in enumerate(cells):
        previous = next((other for other in reversed(cells[:position]) if other.task), None)
        owner = next((other for other in cells[position:] if other.task), None)
        if not cell.task and previous and previous.role == "task" and (not owner or owner.role == "task"):
            yield previous.task, "answer" if cell.role == "solution" else cell.role
        else:
            yield owner.task if owner else None, cell.role


def _runs(cell: NbgraderCell, tests: Mapping[str, TestCell]) -> str | None:
    return tests[cell.task].call if cell.role == "test" and cell.task else None


def _solved(handout: ReleasedNotebook) -> Iterator[ScriptCell]:
    for cell, released in zip(handout.notebook.cells, handout.cells, strict=True):
        own = ScriptCell(cell.kind, cell.text("", "solution"), released.task)
        yield released.restored() if cell.role == "test" else own


def _is_graded(notebook: SourceNotebook) -> bool:
    return any(cell.task for cell in notebook.cells)


def _has_tests(handout: ReleasedNotebook) -> bool:
    return any(cell.role == "test" for cell in handout.cells)


def _defined(code: str) -> set[str]:
    return {function or variable for function, variable in _DEFINITION.findall(code)}


def _notebooks_in(files: Mapping[str, bytes]) -> dict[str, NotebookNode]:
    notebooks = {}
    for name in (name for name in files if ".ipynb" in name.lower()):
        with suppress(Unreadable):
            notebooks[name] = read_notebook(files[name])
    return notebooks


def _paired(
    handouts: Sequence[ReleasedNotebook], notebooks: Mapping[str, NotebookNode]
) -> dict[str, NotebookNode]:
    """The student's notebook for each of the source's, by the latter's file name.

    One with work in it is preferred, then the one under the right name, and then the main notebook.
    """
    ranked: dict[str, list[tuple[bool, bool, bool, float, str]]] = {}
    for name, notebook in notebooks.items():
        likeness, is_named, _, handout = max(
            (handout.resemblance(notebook), handout.notebook.file == name, -at, handout)
            for at, handout in enumerate(handouts)
        )
        if likeness < _RESEMBLES:
            if not (namesake := next((h for h in handouts if h.notebook.file == name), None)):
                continue
            handout, is_named = namesake, False
        merits = (Alignment(handout.cells, notebook).is_worked, is_named, not name, likeness, name)
        ranked.setdefault(handout.notebook.file, []).append(merits)
    return {file: notebooks[max(merits)[-1]] for file, merits in ranked.items()}
