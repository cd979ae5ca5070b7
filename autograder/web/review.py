"""The findings that a person can uphold or dismiss, gathered by what they say."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import Conflict
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.rulings import Decision, finding_key
from autograder.model.results import Finding
from autograder.web.stamps import stamp

QUEUES = {"review": "Awaiting review", "fail": "Broken rules", "decided": "Decided"}
_PLACE = re.compile(r"\b([Cc]ells?) \d+(?:(?:, | and | to )\d+)*")


@dataclass(frozen=True)
class Case:
    """One student's finding, as the grader made it."""

    grade: StudentGrade
    finding: Finding
    decision: Decision | None

    @property
    def queue(self) -> str:
        return "decided" if self.decision else self.finding.status

    @property
    def key(self) -> str:
        """Changes when the finding, the notebook or the decision does. It ends in the student's id."""
        notebook = self.grade.attempt.sha256 if self.grade.attempt else ""
        return f"{stamp(self.finding, self.decision, notebook)}:{self.grade.student.id}"


def cases_of(grade: StudentGrade) -> Iterator[Case]:
    if grade.status == "graded":
        for finding in grade.findings(failed_too=True):
            yield Case(grade, finding, grade.decision(finding))


def alike(cases: Iterable[Case]) -> list[list[Case]]:
    """Findings are the same when their words are, whichever cell they name. The largest group is first."""
    groups = defaultdict(list)
    for case in cases:
        groups[finding_key(case.finding), _PLACE.sub("", case.finding.message)].append(case)
    return sorted(groups.values(), key=len, reverse=True)


def decide(book: Gradebook, keys: Iterable[str], *, upheld: bool, who: str, why: str) -> None:
    """All of them, or none if one is no longer as the person saw it."""
    with book.transaction():
        for key in keys:
            student = key.partition(":")[2]
            case = next((case for case in cases_of(book.grade(student)) if case.key == key), None)
            if case is None:
                raise Conflict(
                    f"The finding for {student} changed, or someone decided it, while your page was open. "
                    "Load the page again and look at it first."
                )
            book.rulings.decide(student, finding_key(case.finding), upheld=upheld, who=who, why=why)
