"""The class in figures, for the staff's first page."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder.course.config import Assignment
from autograder.gradebook.grade import StudentGrade
from autograder.model.results import Result
from autograder.report.wording import rule
from autograder.web.stamps import stamp

BINS = 10


class Mistake(NamedTuple):
    kind: str
    title: str
    task: str = ""

    @property
    def key(self) -> str:
        return stamp(*self)


def failed_check(task: str, title: str) -> Mistake:
    return Mistake("Check", f"Failed: {title}", task)


@dataclass(frozen=True)
class Overview:
    statuses: Counter[str]
    unmarked: Counter[str]
    """Answers that await a mark or a second look, by task."""
    reviews: int
    second_looks: int
    outdated: int
    totals: list[float]
    histogram: list[int]
    pass_rates: dict[tuple[str, str], float]
    """The share who passed, by task and check. The lowest is first."""
    mistakes: list[tuple[Mistake, int]]

    @property
    def median(self) -> float:
        return statistics.median(self.totals)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.totals)


def summarise(assignment: Assignment, grades: Sequence[StudentGrade]) -> Overview:
    results = [s.result for s in grades if s.result and s.result.status == "graded"]
    totals = [s.total for s in grades if s.total is not None]
    bins = Counter(min(int(BINS * total / (assignment.max_score or 1)), BINS - 1) for total in totals)
    passes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for task in (task for result in results for task in result.tasks if not task.skipped):
        for check in task.checks:
            passes[task.id, check.title].append(check.passed)
    rates = {check: sum(passed) / len(passed) for check, passed in passes.items()}
    mistakes = Counter(mistake for result in results for mistake in set(mistakes_in(result)))
    commonest = sorted(mistakes.items(), key=lambda pair: (-pair[1], pair[0].kind != "Method", pair[0]))
    return Overview(
        statuses=Counter(grade.status for grade in grades),
        unmarked=Counter(task for s in grades for task in s.answer_keys if s.needs_mark(task)),
        reviews=sum(case.awaits_review for grade in grades for case in grade.cases),
        second_looks=sum(bool(grade.flags) for grade in grades),
        outdated=sum(grade.outdated for grade in grades),
        totals=totals,
        histogram=[bins[number] for number in range(BINS)],
        pass_rates=dict(sorted(rates.items(), key=lambda pair: pair[1])),
        mistakes=commonest,
    )


def mistakes_in(result: Result) -> Iterator[Mistake]:
    """Each broken rule, each error and each failed check."""
    yield from (Mistake("Method", rule(f.id).fault) for f in result.invariants if f.status == "fail")
    for cause in result.causes:
        if cause.task is None and cause.error:
            yield Mistake("Error", f"Stopped with {cause.error.name} before the first task")
    if result.score == 0:
        yield Mistake("All", "No points in any task")
    for task in (task for task in result.tasks if not task.skipped):
        if task.error:
            yield Mistake("Error", f"Stopped with {task.error.name}", task.id)
        yield from (failed_check(task.id, check.title) for check in task.checks if not check.passed)


def matches(grade: StudentGrade, wanted: str) -> bool:
    """`wanted` is a status, `flagged`, or a mistake's key."""
    if wanted == grade.status or (wanted == "flagged" and grade.flags):
        return True
    return bool(grade.result and any(mistake.key == wanted for mistake in mistakes_in(grade.result)))


def sorted_by(grades: Sequence[StudentGrade], column: str, descending: bool) -> list[StudentGrade]:
    """`column` is `name`, `status`, `total` or `task-N`. Those with no score come last, either way."""

    def name(grade: StudentGrade) -> str:
        return (grade.student.name or grade.student.id).casefold()

    def score(grade: StudentGrade) -> float | None:
        if column == "total":
            return grade.total
        tasks = grade.result.tasks if grade.result else []
        return next((task.score for task in tasks if f"task-{task.id}" == column), None)

    by_name = sorted(grades, key=name, reverse=descending and column == "name")
    if column == "status":
        return sorted(
            by_name, key=lambda s: (s.status == "graded", s.status, not s.blockers), reverse=descending
        )
    return sorted(by_name, key=lambda s: (score(s) is None, (score(s) or 0) * (-1 if descending else 1)))
