"""The verdict on one submission, as `result.json` holds it."""

from typing import Literal

from pydantic import BaseModel, computed_field

from autograder.model.cells import CellError

Status = Literal["graded", "unreadable", "wrong_assignment", "grader_error"]
Verdict = Literal["pass", "fail", "review", "not_run"]

INTEGRITY = "record_intact"
"""The id of the finding that the evidence itself cannot be trusted or is not whole."""


class Finding(BaseModel):
    """A rule has at most one for each task, whose message tells of all that the rule found there."""

    id: str
    status: Verdict
    message: str
    cell: int | None = None
    task: str | None = None
    cost: float = 0
    """The share of `task` that it costs if it fails, or once a person upholds a review."""
    first_only: bool = False
    """Whether it is free while an earlier finding of the same rule fails."""
    advice: str = ""
    """How to put it right."""
    without_points: "Finding | None" = None
    """The `not_run` that it would be, had no task earned points."""

    @property
    def contestable(self) -> bool:
        """Whether a person may uphold or dismiss it."""
        return self.status in ("fail", "review")

    @property
    def early(self) -> "Finding":
        """As it is shown before publication, when it must not tell whether points were earned."""
        return self.without_points or self


class Cause(BaseModel):
    """A fault of the notebook itself, from which failed checks may follow."""

    kind: Literal["error", "missing_file", "missing_task", "code_as_markdown"]
    message: str
    """Whole sentences that name the cell or the task. They may quote the student's text."""
    cell: int | None = None
    task: str | None = None
    """None above the first task."""
    error: CellError | None = None


class CheckResult(BaseModel):
    title: str
    passed: bool
    partial_credit: float = 0
    """The share of its weight that it earned without passing."""
    score: float = 0
    max_score: float = 0
    message: str = ""


class Answer(BaseModel):
    """A written answer, with notes for its marker."""

    text: str
    notes: list[str] = []


class TaskResult(BaseModel):
    id: str
    title: str = ""
    score: float | None
    """None while it awaits a person."""
    max_score: float
    optional: bool = False
    skipped: bool = False
    """An optional task that was not attempted, or whose package is absent."""
    penalty: float = 0
    """Points that a failed invariant took, already subtracted from `score`."""
    checks: list[CheckResult] = []
    public_checks: list[CheckResult] = []
    error: CellError | None = None
    error_cell: int | None = None
    answer: Answer | None = None


class CellActivity(BaseModel):
    """What one cell did with the data, for the timeline."""

    cell: int
    task: str | None = None
    splits: int = 0
    model_fits: int = 0
    transformer_fits: int = 0
    new_configurations: int = 0
    predictions: int = 0
    test_rows_fitted: int = 0
    """The most test rows in any one of its fits."""
    test_rows_predicted: int = 0
    models_on_test: int = 0
    figures: int = 0


class Result(BaseModel):
    format: Literal[1] = 1
    status: Status = "graded"
    reason: str = ""
    """Why the status is not `graded`."""
    causes: list[Cause] = []
    """In the notebook's order, so the first cause is first."""
    max_score: float
    tasks: list[TaskResult] = []
    invariants: list[Finding] = []
    audit: list[Finding] = []
    """Advice on the method of an Otter assignment. It costs nothing and holds nothing back."""
    timeline: list[CellActivity] = []
    notes: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float | None:
        """The points so far. None when nothing could be scored, which is not a zero."""
        scores = [task.score for task in self.tasks if task.score is not None]
        return round(sum(scores), 2) if scores else None


def charge(tasks: list[TaskResult], findings: list[Finding]) -> list[TaskResult]:
    """Set each task's penalty from the failed findings. Where two rules broke, the dearer counts."""
    failed = [finding for finding in findings if finding.status == "fail"]
    costly = [f for at, f in enumerate(failed) if not (f.first_only and f.id in {e.id for e in failed[:at]})]
    first = next((task.id for task in tasks if not task.optional), None)  # pays for a finding with no task
    charged = []
    for task in tasks:
        share = max((f.cost for f in costly if (f.task or first) == task.id), default=0)
        if task.score is not None and (share or task.penalty):
            earned = task.score + task.penalty
            penalty = round(min(earned, share * task.max_score), 2)
            task = task.model_copy(update={"score": round(earned - penalty, 2), "penalty": penalty})
        charged.append(task)
    return charged
