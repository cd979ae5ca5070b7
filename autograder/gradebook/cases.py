"""Which of a student's findings each stored decision belongs to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from autograder.gradebook.attempts import Attempt
from autograder.model.digests import digest
from autograder.model.results import Finding

_FACT = re.compile(r"\d+(?:[.,]\d+)*|`[^`]+`|\b\w+[_A-Z]\w*|(?<=[a-z,] )[A-Z]\w*")
"""Numbers, and the names of variables and classes."""
_CELL = re.compile(r"\b[Cc]ell \d+")


class Decision(BaseModel):
    """It describes the finding that the person read, and the notebook in which they read it."""

    id: int
    rule: str
    task: str | None
    cell: int | None
    message: str
    sha256: str
    code_digest: str
    upheld: bool
    who: str
    at: datetime
    why: str


@dataclass(frozen=True)
class Case:
    """A finding that a person may uphold or dismiss, as the grader made it."""

    key: str
    """RULE:TASK, with a digest after a slash where the student has several of those."""
    finding: Finding
    decision: Decision | None
    replaces_dismissed: bool
    """It took the place of a dismissed finding, and only a person can tell whether the two are one."""

    @property
    def awaits_review(self) -> bool:
        return not self.decision and (self.finding.status == "review" or self.replaces_dismissed)

    @property
    def decided_finding(self) -> Finding:
        if self.decision is None:
            return self.finding
        verb = "upheld" if self.decision.upheld else "dismissed"
        verdict = {"status": "fail"} if self.decision.upheld else {"status": "pass", "advice": ""}
        message = f"{self.finding.message} Staff {verb} this: {self.decision.why}"
        return self.finding.model_copy(update={**verdict, "message": message})


def rule_and_task(finding: Finding) -> str:
    return f"{finding.id}:{finding.task}" if finding.task else finding.id


def cases_of(attempt: Attempt, findings: Sequence[Finding], decisions: Sequence[Decision]) -> list[Case]:
    """`decisions` are the student's, oldest first."""
    found = [finding for finding in findings if finding.contestable]
    cases = []
    for finding in found:
        siblings = [other for other in found if (other.id, other.task) == (finding.id, finding.task)]
        related = [made for made in decisions if (made.rule, made.task) == (finding.id, finding.task)]
        # What was decided on one of the present findings says nothing about another.
        spare = [made for made in related if not any(_is_on(made, other, attempt) for other in siblings)]
        own = [
            made
            for made in related
            if _is_on(made, finding, attempt)
            or made in spare
            and [other for other in siblings if _is_reworded(made, other, attempt)] == [finding]
        ]
        doubtful = [
            made for made in spare if made.sha256 == attempt.sha256 or made.message == finding.message
        ]
        suffix = f"/{digest(finding.cell, finding.message)[:6]}" if len(siblings) > 1 else ""
        replaces = not own and any(not made.upheld for made in doubtful)
        cases.append(Case(rule_and_task(finding) + suffix, finding, own[-1] if own else None, replaces))
    return cases


def _is_on(decision: Decision, finding: Finding, attempt: Attempt) -> bool:
    same_words = decision.message == finding.message and decision.cell in (None, finding.cell)
    return same_words and _same_code(decision, finding, attempt) is not False


def _is_reworded(decision: Decision, finding: Finding, attempt: Attempt) -> bool:
    """Other words on the same cell of the same code, with the very same numbers and names."""
    facts = _facts(decision.message)
    same_place = decision.cell is not None and decision.cell == finding.cell
    return bool(
        same_place and facts and _same_code(decision, finding, attempt) and facts == _facts(finding.message)
    )


def _facts(message: str) -> set[str]:
    """Less the first cell named, which is the finding's own."""
    return {fact.strip("`") for fact in _FACT.findall(_CELL.sub("", message, count=1))}


def _same_code(decision: Decision, finding: Finding, attempt: Attempt) -> bool | None:
    """Whether the code up to the finding is what the person saw. None for an attempt with no record of it."""
    if decision.sha256 == attempt.sha256:
        return True
    now = attempt.code_digest(finding.cell)
    return now == decision.code_digest if now else None
