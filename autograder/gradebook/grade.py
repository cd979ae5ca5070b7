"""A student's grade: the automatic result with people's work, and the one total that every output shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.course.config import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.cases import Case, Decision, cases_of
from autograder.gradebook.deadlines import Lateness, lateness
from autograder.gradebook.groups import Group
from autograder.gradebook.marks import Mark, answer_key
from autograder.gradebook.rubric import Item
from autograder.gradebook.rulings import TOTAL, Override
from autograder.gradebook.students import Student
from autograder.model.counting import counted
from autograder.model.results import Finding, Result, TaskResult, charge


@dataclass(frozen=True)
class ClassSettings:
    """What is the same for the whole class."""

    assignment: Assignment
    rubric: Mapping[int, Item]
    """By id, with the items that were removed."""
    score_key: str

    @cached_property
    def item_points(self) -> dict[int, float]:
        return {item.id: item.points for item in self.rubric.values()}


@dataclass
class StudentGrade:
    settings: ClassSettings
    student: Student
    attempt: Attempt | None = None
    """The one that counts."""
    last_graded: int | None = None
    """The number of their last attempt that could be graded."""
    automatic: Result | None = None
    marks: dict[str, Mark] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    """Oldest first. `cases` says which of them apply."""
    group: Group | None = None

    @property
    def shared(self) -> bool:
        """Whether the work is another member's to stand for, where each piece of work is listed once."""
        return self.student.shares_with is not None

    @property
    def status(self) -> str:
        """`missing`, `pending`, or the result's status."""
        return self.attempt.status if self.attempt else "missing"

    @cached_property
    def result(self) -> Result | None:
        """The tasks and findings with marks, decisions and overrides. Its sum is not the total."""
        result = self.automatic
        if result and (self.marks or self.decisions or self.overrides):
            findings = [self._decided(finding) for finding in result.invariants]
            set_by_hand = {task: override.score for task, override in self.overrides.items()}
            charged = charge(list(map(self._marked, result.tasks)), findings)
            tasks = [_scored(task, set_by_hand.get(task.id)) for task in charged]
            notes = [
                f"Staff set {f'task {task}' if task else 'the total'} to {override.score:g} points."
                for task, override in self.overrides.items()
            ]
            result = result.model_copy(
                update={"tasks": tasks, "invariants": findings, "notes": result.notes + notes}
            )
        return result

    @cached_property
    def earned(self) -> float | None:
        """The points so far, before any late penalty."""
        if TOTAL in self.overrides:
            return self.overrides[TOTAL].score
        return self.result.score if self.result else None

    @cached_property
    def late(self) -> Lateness:
        return lateness(self.settings.assignment, self.student, self.attempt, self.earned or 0)

    @property
    def total(self) -> float | None:
        """The points so far, less the late penalty. None is not a zero."""
        return None if self.earned is None else round(self.earned - self.late.penalty, 2)

    @property
    def final(self) -> bool:
        return self.total is not None and not self.blockers

    @property
    def late_note(self) -> str:
        late, parts = self.late, []
        if late.slip_days:
            parts.append(f"uses {counted(late.slip_days, 'slip day')}")
        if late.penalty:
            parts.append(f"costs {late.penalty:g} of {self.earned:g} points")
        return f"Handed in {counted(late.days, 'day')} late, which {' and '.join(parts)}." if parts else ""

    @property
    def outdated(self) -> bool:
        """Whether the checks or the grader changed after it was scored."""
        return bool(self.attempt and self.automatic and self.attempt.score_key != self.settings.score_key)

    def needs_mark(self, task: str) -> bool:
        if self.shared:
            return False
        if self.group and task in self.overrides and not self.student.is_group:
            return replace(self, overrides={}).needs_mark(task)  # The other members still await it.
        tasks = self.result.tasks if self.result and self.status == "graded" else []
        flagged = task in self.flags and task not in self.overrides
        return flagged or any(scored.id == task and scored.score is None for scored in tasks)

    @property
    def first_cause(self) -> str:
        """What went wrong first in the notebook, from which other failures may follow."""
        return self.automatic.causes[0].message if self.automatic and self.automatic.causes else ""

    @property
    def comments(self) -> dict[str, str]:
        return {task: mark.comment for task, mark in self.marks.items() if mark.comment}

    @cached_property
    def cases(self) -> list[Case]:
        if self.attempt is None or self.automatic is None or self.status != "graded":
            return []
        return cases_of(self.attempt, self.automatic.invariants, self.decisions)

    @cached_property
    def answer_keys(self) -> dict[str, str]:
        """By written task."""
        written = {task.id: task for task in self.settings.assignment.tasks if task.written}
        if self.attempt is None or self.automatic is None:
            return {}
        return {
            t.id: answer_key(written[t.id], t, self.attempt) for t in self.automatic.tasks if t.id in written
        }

    @cached_property
    def flags(self) -> dict[str, str]:
        """Why a mark or an override wants a second look, by task. Saving it again clears this."""
        flags = {}
        worth = {task.id: task.points for task in self.settings.assignment.tasks}
        for task, mark in self.marks.items():
            if (mark.adjustment is None and not mark.items) or task in self.overrides or task not in worth:
                continue
            if self.answer_keys.get(task, mark.answer_key) != mark.answer_key:
                flags[task] = f"the answer to task {task} changed after it was marked"
            elif mark.rubric_change:
                flags[task] = f"the rubric of task {task} changed after it was marked: {mark.rubric_change}"
            elif mark.adjustment and mark.out_of != worth[task]:
                flags[task] = (
                    f"task {task} was marked out of {mark.out_of:g} and is now worth {worth[task]:g}"
                )
        worth[TOTAL] = self.settings.assignment.max_score
        for task, override in self.overrides.items():
            subject = f"task {task}" if task else "the total"
            if self.attempt and override.sha256 != self.attempt.sha256:
                flags[task] = f"the submission changed after {subject} was overridden"
            elif worth.get(task, override.out_of) != override.out_of:
                flags[task] = (
                    f"{subject} was overridden out of {override.out_of:g} and is now worth {worth[task]:g}"
                )
        return flags

    @cached_property
    def blockers(self) -> list[str]:
        """Why the total is not final. Empty too for a student who has no total to wait for."""
        if self.student.excused:
            return []
        undecided = "members of the group handed in different files (choose one with `autograder attempt`)"
        undated = "no submission time is known, and lateness costs points (see `autograder times`)"
        is_undecided = bool(self.group and self.group.undecided) and TOTAL not in self.overrides
        return self._score_blockers() + [undecided] * is_undecided + [undated] * self.late.unknown

    def _score_blockers(self) -> list[str]:
        if TOTAL in self.overrides:
            return [self.flags[TOTAL]] if TOTAL in self.flags else []
        if self.attempt is None:
            return []
        if self.result is None:
            return ["it is not graded yet"]
        if self.status == "grader_error":
            return ["the grader failed"]
        if self.status != "graded" and self.last_graded:
            return [f"attempt {self.last_graded} was graded, but the one that counts could not be"]
        found = [f"task {task.id} awaits a mark" for task in self.result.tasks if task.score is None]
        for case in self.cases:
            if case.awaits_review:
                again = "changed after it was dismissed, and " * case.replaces_dismissed
                found.append(f"{case.key} {again}awaits a review")
        if self.outdated:
            found.append("the checks or the grader changed since it was scored, so it awaits a regrade")
        return found + list(self.flags.values())

    def _marked(self, task: TaskResult) -> TaskResult:
        mark = self.marks.get(task.id) if task.id in self.answer_keys else None
        score = mark.score(self.settings.item_points, task.max_score) if mark else None
        return _scored(task, score)

    def _decided(self, finding: Finding) -> Finding:
        return next((case.decided_finding for case in self.cases if case.finding == finding), finding)


def _scored(task: TaskResult, score: float | None) -> TaskResult:
    """With a person's score, if they gave one."""
    return task if score is None else task.model_copy(update={"score": score, "penalty": 0, "skipped": False})
