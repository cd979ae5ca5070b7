"""What the sandbox says about one of Otter's test files."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from autograder.kernel.recorder.wire import OTTER_REPORT
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence


class CaseReport(BaseModel):
    name: str
    hidden: bool
    points: float
    passed: bool = False
    message: str = ""


class QuestionReport(BaseModel):
    file: str
    name: str
    all_or_nothing: bool
    cases: list[CaseReport]
    fingerprint: str
    """Of the file and of the functions that run it. It differs if the notebook changed either."""

    @property
    def possible(self) -> float:
        return sum(case.points for case in self.cases)

    @property
    def score(self) -> float:
        if self.all_or_nothing and not all(case.passed for case in self.cases):
            return 0
        return sum(case.points for case in self.cases if case.passed)


def latest_reports(evidence: Evidence) -> dict[str, QuestionReport]:
    """By file. As in Otter, a question's last check is the one that counts."""
    reports = {}
    for event in evidence.log.events:
        if isinstance(event, Snapshot) and OTTER_REPORT in event.values:
            with suppress(ValidationError):
                report = QuestionReport.model_validate(event.values[OTTER_REPORT])
                reports[report.file] = report
    return reports
