"""An Otter zip as a way of grading, in place of one of a course's assignments."""

import logging
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

from nbformat import NotebookNode
from platformdirs import user_cache_path
from pydantic import TypeAdapter, ValidationError

from autograder.course.config import Limits
from autograder.execute import Runner
from autograder.execute.libraries import PRELOADABLE
from autograder.execute.requirements import library
from autograder.gradebook.book import Setup
from autograder.intake.choice import Suitability
from autograder.intake.other_files import NOTEBOOK_ALONE
from autograder.integrations.otter.archive import OtterZip
from autograder.integrations.otter.jobs import CHECK_CALL, OtterJobs
from autograder.integrations.otter.reports import Report, latest_reports
from autograder.integrations.otter.scoring import Scorer
from autograder.model import digests
from autograder.model.evidence import Evidence
from autograder.model.files import write_whole
from autograder.model.results import INTEGRITY, Result, Status

DEFAULT_CELL_SECONDS = 120
_log = logging.getLogger(__name__)
_Catalogue = TypeAdapter(list[Report])
_PLACEHOLDER = re.compile(r"(?m)(^|[ =])\.\.\.\s*$|Type your answer here")
_NO_MODULE = re.compile(r"No module named '(\w+)'")


def preload_for(archive: OtterZip) -> list[str]:
    """Nothing says what the notebooks import, so this goes by what is usual and by the requirements."""
    listed = [
        "sklearn" if library(name) == "scikit-learn" else library(name)
        for name in archive.requirements.names()
    ]
    return [
        "otter-grader",
        "numpy",
        "pandas",
        "matplotlib",
        *(name for name in listed if name in PRELOADABLE),
    ]


@contextmanager
def open_otter(archive: OtterZip, setup: Setup, executor: Runner) -> Iterator["OtterGrader"]:
    seconds = setup.cell_seconds or DEFAULT_CELL_SECONDS
    # Otter sets no limits, so these are wider than a course's defaults.
    limits = Limits(cell_seconds=seconds, notebook_seconds=10 * seconds, memory_mb=8192, disk_mb=2048)
    with tempfile.TemporaryDirectory(prefix="autograder-otter-") as scratch:
        yield OtterGrader(archive, setup, limits, OtterJobs(archive, limits, executor, Path(scratch)))


class OtterGrader:
    file_rules = NOTEBOOK_ALONE

    def __init__(self, archive: OtterZip, setup: Setup, limits: Limits, jobs: OtterJobs) -> None:
        self._archive, self._setup, self._jobs = archive, setup, jobs
        tests = digests.digest(
            archive.digest,
            metadata.version("otter-grader"),
            digests.source_digest("integrations/otter", "kernel/otter_tests.py"),
        )
        self._conditions = digests.digest(tests, digests.runtime_versions())
        self._score = Scorer(archive, self._catalogue(tests), limits)
        self.assignment = self._score.assignment
        self.score_key = digests.digest(self._conditions, setup.cell_seconds, setup.audit)

    def prepare(self) -> object:
        return self._jobs.files

    def suitability(self, notebook: NotebookNode) -> Suitability:
        """The zip does not hold the handout. It shows by answer cells that are unfilled and never ran."""
        if self.rejection(notebook):
            return Suitability.FOREIGN
        answers = [cell for cell in notebook.cells if "otter_answer_cell" in cell.metadata.get("tags", ())]
        unfilled = [cell for cell in answers if _PLACEHOLDER.search(cell.source) and not cell.get("outputs")]
        return Suitability.UNTOUCHED if answers and unfilled == answers else Suitability.WORKED

    def rejection(self, notebook: NotebookNode) -> Result | None:
        wanted = self._archive.config.assignment_name
        declared = notebook.metadata.get("otter", {}).get("assignment_name")
        if not wanted or str(declared) == wanted:
            return None
        if declared is not None:
            return self._unscored(
                "wrong_assignment", f"This is the notebook of {declared!s:.80}, not of {wanted}."
            )
        # Some editors drop the metadata that holds the name.
        checked = {name for cell in notebook.cells for name in CHECK_CALL.findall(cell.source)}
        if any(f"tests/{name}.py" in self._archive.members for name in checked):
            return None
        return self._unscored(
            "wrong_assignment", f"This notebook neither names {wanted} nor checks its questions."
        )

    def run(self, notebook: NotebookNode, student: str, files: Mapping[str, bytes]) -> Evidence:
        tasks = {question.file: task for task, question in self._score.questions.items()}
        return self._jobs.run(notebook, digests.seed_for(student, notebook), tasks)

    def run_key(self, evidence: Evidence) -> str:
        """The time limit counts only for a run that could have met it."""
        tested = len(latest_reports(evidence)) == len(self.assignment.tasks)
        unhindered = tested and all(cell.status != "timeout" for cell in evidence.log.cells)
        return digests.digest(self._conditions, None if unhindered else self.assignment.limits.cell_seconds)

    def suffices(self, evidence: Evidence) -> bool:
        return self._absent_module(evidence) is None

    def judge(self, evidence: Evidence) -> Result:
        if module := self._absent_module(evidence):
            return self._unscored(
                "grader_error", f"The zip lists {module}, which is not installed. Install it and grade again."
            )
        result = self._score(evidence, review_timeouts=self._setup.cell_seconds is None)
        return _audited(result, evidence) if self._setup.audit else result

    def rejudge(self, evidence: Evidence, before: Result, score_key: str) -> Result:
        return self.judge(evidence)

    def _absent_module(self, evidence: Evidence) -> str | None:
        """One that the course promised. Its absence is not the student's fault."""
        errors = " ".join(cell.error.message for cell in evidence.log.cells if cell.error)
        return next(filter(self._archive.requirements.lists, _NO_MODULE.findall(errors)), None)

    def _unscored(self, status: Status, reason: str) -> Result:
        return Result(status=status, reason=reason, max_score=self.assignment.max_score)

    def _catalogue(self, key: str) -> list[Report]:
        """Kept in the user's cache, so that an export starts no sandbox."""
        cached = user_cache_path("autograder") / "otter" / f"{key}.json"
        with suppress(OSError, ValidationError):
            return _Catalogue.validate_json(cached.read_bytes())
        catalogue = self._jobs.describe()
        with suppress(OSError):
            write_whole(cached, _Catalogue.dump_json(catalogue))
        return catalogue


def _audited(result: Result, evidence: Evidence) -> Result:
    from autograder.judge.audit.audit import audit

    try:
        found = audit(evidence)
    except Exception:  # Advice must never cost a score.
        _log.exception("The audit of a notebook failed")
        return result.model_copy(update={"notes": [*result.notes, "The method could not be audited."]})
    findings = [finding for finding in found.invariants if finding.id != INTEGRITY]
    return result.model_copy(update={"audit": findings, "timeline": found.timeline})
