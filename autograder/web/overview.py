"""The class in figures, for the staff's first page."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from autograder.course.config import Assignment
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.students import Student
from autograder.model.results import Result
from autograder.report.wording import rule
from autograder.web.stamps import stamp

BINS = 10
Listed = TypeVar("Listed")


class CommonMistake(NamedTuple):
    kind: str
    title: str
    task: str = ""

    @property
    def key(self) -> str:
        return stamp(*self)


def failed_check(task: str, title: str) -> CommonMistake:
    return CommonMistake("Check", f"Failed: {title}", task)


@dataclass(frozen=True)
class Overview:
    totals: list[float]
    histogram: list[int]
    pass_rates: dict[tuple[str, str], float]
    """The share who passed, by task and check, with partial credit in proportion. The lowest is first."""
    mistakes: list[tuple[CommonMistake, int]]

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
    passes: dict[tuple[str, str], list[float]] = defaultdict(list)
    for task in (task for result in results for task in result.tasks if not task.skipped):
        for check in task.checks:
            passes[task.id, check.title].append(1 if check.passed else check.partial_credit)
    rates = {check: sum(passed) / len(passed) for check, passed in passes.items()}
    mistakes = Counter(mistake for result in results for mistake in set(mistakes_in(result)))
    commonest = sorted(mistakes.items(), key=lambda pair: (-pair[1], pair[0].kind != "Method", pair[0]))
    return Overview(
        totals=totals,
        histogram=[bins[number] for number in range(BINS)],
        pass_rates=dict(sorted(rates.items(), key=lambda pair: pair[1])),
        mistakes=commonest,
    )


def mistakes_in(result: Result, partly_right_too: bool = False) -> Iterator[CommonMistake]:
    """Each broken rule, each error and each failed check."""
    yield from (CommonMistake("Method", rule(f.id).fault) for f in result.invariants if f.status == "fail")
    for cause in result.causes:
        if cause.task is None and cause.error:
            yield CommonMistake("Error", f"Stopped with {cause.error.name} before the first task")
    if result.score == 0:
        yield CommonMistake("All", "No points in any task")
    for task in (task for task in result.tasks if not task.skipped):
        if task.error:
            yield CommonMistake("Error", f"Stopped with {task.error.name}", task.id)
        for check in task.checks:
            if not check.passed and (partly_right_too or not check.partial_credit):
                yield failed_check(task.id, check.title)


def matches(grade: StudentGrade, wanted: str) -> bool:
    """`wanted` is a status, `flagged`, `undecided`, or a mistake's key."""
    marks = {"flagged": grade.flags, "undecided": grade.group and grade.group.undecided}
    if marks.get(wanted) or (wanted == grade.status and not grade.student.excused):
        return True
    mistakes = mistakes_in(grade.result, partly_right_too=True) if grade.result else ()
    return any(mistake.key == wanted for mistake in mistakes)


def sorted_by(grades: Sequence[StudentGrade], column: str, descending: bool) -> list[StudentGrade]:
    """`column` is `name`, `status`, `total` or `task-N`."""

    def score(grade: StudentGrade) -> float | None:
        if column == "total":
            return grade.total
        tasks = grade.result.tasks if grade.result and column.startswith("task-") else []
        return next((task.score for task in tasks if f"task-{task.id}" == column), None)

    rows = sorted_rows(grades, lambda grade: grade.student, score, column, descending)
    if column == "status":
        rows.sort(key=lambda s: (s.status == "graded", s.status, not s.blockers), reverse=descending)
    return rows


def sorted_rows(
    rows: Sequence[Listed],
    student: Callable[[Listed], Student],
    score: Callable[[Listed], float | None],
    column: str,
    descending: bool,
) -> list[Listed]:
    """By score and then by name. Those with no score come last, either way."""

    def name(row: Listed) -> str:
        return (student(row).name or student(row).id).casefold()

    by_name = sorted(rows, key=name, reverse=descending and column == "name")
    return sorted(
        by_name, key=lambda row: (score(row) is None, (score(row) or 0) * (-1 if descending else 1))
    )
