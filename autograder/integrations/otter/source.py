"""An Otter zip, with the manual questions of its notebook, as a source of tasks and tests."""

import re
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from nbformat import NotebookNode
from pydantic import TypeAdapter

from autograder.course.config import Task
from autograder.execute.libraries import PRELOADABLE
from autograder.execute.requirements import library
from autograder.intake.other_files import FileRules
from autograder.integrations.external.handout import Alignment
from autograder.integrations.external.script import Script, ScriptCell, ScriptRunner
from autograder.integrations.external.source import ScoredTests, Source, cached
from autograder.integrations.otter.archive import OtterZip
from autograder.integrations.otter.manual import ANSWER_TAG, CHECK_CALL, ManualQuestions
from autograder.integrations.otter.reports import QuestionReport, latest_reports
from autograder.integrations.otter.scoring import Scorer
from autograder.model import digests
from autograder.model.errors import CourseError
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import Ask

_KERNEL = "autograder.kernel.otter_tests"
_Catalogue = TypeAdapter(list[QuestionReport])
_PLACEHOLDER = re.compile(r"(?m)(^|[ =])\.\.\.\s*$|Type your answer here")
_NO_MODULE = re.compile(r"No module named '(\w+)'")
_OTTERS_OWN = re.compile(r"tests/.*|__zip_filename__|.*\.otter", re.I)


class OtterSource(Source):
    def __init__(self, archive: OtterZip, manual: ManualQuestions) -> None:
        self._archive, self._manual = archive, manual
        self.path, self.id = archive.path, archive.assignment_id
        self.title = archive.config.assignment_name or self.id
        self._tests_digest = digests.digest(
            archive.digest,
            metadata.version("otter-grader"),
            digests.source_digest("integrations/otter", "integrations/external", "kernel/otter_tests.py"),
        )
        self.digest = digests.digest(self._tests_digest, repr(manual.cells))
        self.handout = [cell.released.text for cell in manual.cells]
        self.blanks = set[str]()
        self.always_marked = {task.id for task in manual.tasks}
        self.always_marked -= {cell.task for cell in manual.cells if cell.role == "answer"}
        self.file_rules = FileRules(
            takes=lambda path: not (path in archive.members or _OTTERS_OWN.fullmatch(path))
        )
        # Nothing says what the notebooks import, so this goes by what is usual and by the requirements.
        listed = ["sklearn" if (name := library(p)) == "scikit-learn" else name for p in self.packages()]
        self.preload = ["otter-grader", "numpy", "pandas", "matplotlib", *filter(PRELOADABLE.get, listed)]

    def packages(self) -> list[str]:
        return self._archive.requirements.names()

    def check_packages(self, are_installed_for_it: bool) -> list[str]:
        if not are_installed_for_it:
            self._archive.requirements.require_installed(self.path)
        return self._archive.requirements.differences()

    def absent_package(self, evidence: Evidence) -> str | None:
        errors = " ".join(cell.error.message for cell in evidence.log.cells if cell.error)
        return next(filter(self._archive.requirements.lists, _NO_MODULE.findall(errors)), None)

    def files(self, scratch: Path) -> dict[str, Path]:
        return self._archive.unpack(scratch)

    def tasks(self, runner: ScriptRunner) -> list[Task]:
        """In the notebook's order where that is known, and else as people count."""
        catalogue = cached(self._tests_digest, _Catalogue, lambda: self._describe(runner))
        self._scorer = Scorer(self._archive, catalogue)
        self._tasks = {question.file: task for task, question in self._scorer.questions.items()}
        tasks = [*self._scorer.tasks, *self._manual.tasks]
        if len({task.id.lower() for task in tasks}) < len(tasks):
            raise CourseError(f"{self.path} has tests for a question that the notebook calls manual.")
        order = [
            task
            for cell in self._manual.cells
            for task in (cell.task, *map(self._task_of, CHECK_CALL.findall(cell.released.text)))
        ]
        place, places = -1, {}
        for task in tasks:  # One with no check cell follows the one before it.
            places[task.id] = place = order.index(task.id) if task.id in order else place
        return sorted(tasks, key=lambda task: places[task.id])

    def _task_of(self, question: str) -> str | None:
        return self._tasks.get(f"tests/{question}.py")

    def _describe(self, runner: ScriptRunner) -> list[QuestionReport]:
        """The tests and their points, loaded where no student's code is."""
        asks = {file: _call("describe", file) for file in self._archive.tests}
        evidence = runner.run([Script([], self._prelude({}), [(None, ask) for ask in asks.values()])])
        reports = latest_reports(evidence)
        errors = {k: v for e in evidence.events(Snapshot) for k, v in e.errors.items()}
        for file, ask in asks.items():
            if file not in reports:
                cause = errors.get(ask.key, "it stopped Python")
                raise CourseError(f"{self.path}: Otter cannot load {file}: {cause}")
        return [reports[file] for file in asks]

    def objection(self, notebook: NotebookNode) -> str:
        wanted = self._archive.config.assignment_name
        declared = notebook.metadata.get("otter", {}).get("assignment_name")
        if not wanted or str(declared) == wanted:
            return ""
        if declared is not None:
            return f"This is the notebook of {declared!s:.80}, not of {wanted}."
        # Some editors drop the metadata that holds the name.
        if any(self._task_of(name) for cell in notebook.cells for name in CHECK_CALL.findall(cell.source)):
            return ""
        return f"This notebook neither names {wanted} nor checks its questions."

    def is_worked(self, notebook: NotebookNode) -> bool:
        """The zip does not hold the handout. It shows by answer cells that are unfilled and never ran."""
        if self._manual.cells:
            return Alignment(self._manual.cells, notebook).is_worked
        answers = [cell for cell in notebook.cells if ANSWER_TAG in cell.metadata.get("tags", ())]
        return not answers or any(not _PLACEHOLDER.search(c.source) or c.get("outputs") for c in answers)

    def scripts(self, notebook: NotebookNode, files: Mapping[str, bytes]) -> list[Script]:
        cells = Alignment(self._manual.cells, notebook).cells()
        code = [cell for cell in cells if cell.kind == "code"]
        checks: dict[int, list[str]] = {}
        for number, (cell, saved) in enumerate(
            zip(code, (cell for cell in notebook.cells if cell.cell_type == "code"), strict=True), 1
        ):
            if _is_ignored(saved):
                cell.runs = ""
                continue
            cell.runs = None if cell.source.strip() else "pass"  # Otter seeds an empty cell too.
            if isinstance(questions := saved.metadata.get("otter", {}).get("tests"), list):
                checks[number] = questions
        self._place(cells, checks)
        closing = [(self._tasks[file], _call("finish", file)) for file in self._archive.tests]
        return [Script(cells, self._prelude(checks), list(closing))]

    def _place(self, cells: Sequence[ScriptCell], checks: Mapping[int, list[str]]) -> None:
        """A cell outside the manual questions belongs to the question that is checked next."""
        task, number = None, sum(cell.kind == "code" for cell in cells)
        for cell in reversed(cells):
            if cell.kind == "code":
                checked = [*CHECK_CALL.findall(cell.source), *checks.get(number, [])]
                task, number = (self._task_of(checked[0]) if checked else None) or task, number - 1
            cell.task = cell.task or task

    def _prelude(self, checks: Mapping[int, list[str]]) -> str:
        config = self._archive.config
        return f"from {_KERNEL} import OtterTests\nOtterTests{(config.seed, config.seed_variable, checks)!r}"

    def score(self, evidence: Evidence) -> ScoredTests:
        return self._scorer(evidence)


def _call(method: str, file: str) -> Ask:
    expression = f"__import__('sys').modules[{_KERNEL!r}].OtterTests.current.{method}(file)"
    return Ask(expression=expression, inputs={"file": file})


def _is_ignored(cell: NotebookNode) -> bool:
    """`skip-execution` is the tag of nbclient, which runs notebooks for Otter."""
    tagged = {"otter_ignore", "skip-execution"} & set(cell.metadata.get("tags", []))
    return bool(tagged or cell.metadata.get("otter", {}).get("ignore"))
