"""The findings that a person can uphold or dismiss, gathered by what they say."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.gradebook.book import Gradebook
from autograder.gradebook.cases import Case, rule_and_task
from autograder.gradebook.database import Conflict
from autograder.gradebook.grade import StudentGrade
from autograder.web.stamps import stamp

QUEUES = {"review": "Awaiting review", "fail": "Broken rules", "decided": "Decided"}
_PLACE = re.compile(r"\b([Cc]ells?) \d+(?:(?:, | and | to )\d+)*")


@dataclass(frozen=True)
class ListedCase:
    """One student's case, as a page lists it."""

    grade: StudentGrade
    case: Case

    @property
    def queue(self) -> str:
        return "review" if self.case.awaits_review else "decided" if self.case.decision else "fail"

    @property
    def key(self) -> str:
        """Changes when the finding, the notebook or the decision does. It ends in the student's id."""
        notebook = self.grade.attempt.sha256 if self.grade.attempt else ""
        return f"{stamp(self.case.finding, self.case.decision, notebook)}:{self.grade.student.id}"


def entries_of(grade: StudentGrade) -> list[ListedCase]:
    return [ListedCase(grade, case) for case in grade.cases]


def alike(entries: Iterable[ListedCase]) -> list[list[ListedCase]]:
    """Findings are the same when their words are, whichever cell they name. The largest group is first."""
    groups = defaultdict(list)
    for entry in entries:
        finding = entry.case.finding
        groups[rule_and_task(finding), _PLACE.sub("", finding.message)].append(entry)
    return sorted(groups.values(), key=len, reverse=True)


def decide(book: Gradebook, keys: Iterable[str], *, upheld: bool, who: str, why: str) -> None:
    """All of them, or none if one is no longer as the person saw it."""
    with book.transaction():
        for key in keys:
            student = key.partition(":")[2]
            entry = next((entry for entry in entries_of(book.grade(student)) if entry.key == key), None)
            if entry is None:
                raise Conflict(
                    f"The finding for {student} changed, or someone decided it, while your page was open. "
                    "Go back and look at it first."
                )
            book.rulings.decide(student, entry.case.key, upheld=upheld, who=who, why=why)
