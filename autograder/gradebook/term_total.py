"""The one total of a term, which the student's page, the table and the export all show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from autograder.course.config import Assignment
from autograder.course.term import Category, TermRules
from autograder.gradebook.students import Student

State = Literal["scored", "missing", "unscored", "waiting", "excused", "upcoming"]
"""`missing` and `unscored` (a file that could not be graded) count as zero. The last three do not count."""


@dataclass
class TermEntry:
    """One person's part in one assignment."""

    assignment: Assignment
    student: Student | None
    state: State
    points: float | None = None
    due: datetime | None = None
    slip_days: int = 0
    blockers: list[str] = field(default_factory=list)
    dropped: bool = False

    @property
    def counts(self) -> bool:
        return self.state in ("scored", "missing", "unscored")


@dataclass(frozen=True)
class TermTotal:
    person: Student
    entries: dict[str, TermEntry]
    total: float | None
    """Of the work that counts so far. None while there is none."""
    out_of: float
    weighted: bool
    """Then the total is a percentage, and otherwise a sum of points."""
    slip_days_left: int | None
    """None where the term has no slip days."""

    @property
    def final(self) -> bool:
        """Whether none of the work that is due or handed in awaits anything."""
        return not any(entry.blockers or entry.state == "waiting" for entry in self.entries.values())


def term_total(
    person: Student, entries: Mapping[str, TermEntry], rules: TermRules, weighted: bool
) -> TermTotal:
    """Marks the entries that it drops."""
    by_category = defaultdict(list)
    for entry in entries.values():
        by_category[entry.assignment.category or ""].append(entry)
    rest = Category(drop_lowest=rules.drop_lowest)
    parts = [(rules.categories.get(name, rest), members) for name, members in by_category.items()]
    total, out_of = _percentage(parts) if weighted else _sum(parts)
    spent = sum(entry.slip_days for entry in entries.values())
    left = max(rules.slip_days - spent, 0) if rules.slip_days else None
    return TermTotal(
        person, dict(entries), None if total is None else round(total, 2), out_of, weighted, left
    )


def _sum(parts: Sequence[tuple[Category, list[TermEntry]]]) -> tuple[float | None, float]:
    """Excused work earns the share that the student earned of the rest."""
    earned = possible = excused = extra = 0.0
    for category, entries in parts:
        required = [entry for entry in entries if entry.counts and not entry.assignment.extra_credit]
        drops = _drops(category, required)
        for entry in sorted(required, key=lambda one: (one.points or 0, -one.assignment.max_score))[:drops]:
            entry.dropped = True
        earned += sum(entry.points or 0 for entry in required if not entry.dropped)
        possible += sum(sorted(entry.assignment.max_score for entry in required)[drops:])
        for entry in entries:
            if entry.assignment.extra_credit:
                extra += entry.points or 0
            elif entry.state == "excused":
                excused += entry.assignment.max_score
    if not any(entry.counts for _, entries in parts for entry in entries):
        return None, 0
    if not possible:
        return earned + extra, 0
    return earned * (possible + excused) / possible + extra, round(possible + excused, 2)


@dataclass(frozen=True)
class _Share:
    entry: TermEntry
    weight: float

    @cached_property
    def earned(self) -> float:
        most = self.entry.assignment.max_score
        return self.weight * (self.entry.points or 0) / most if most else 0


def _percentage(parts: Sequence[tuple[Category, list[TermEntry]]]) -> tuple[float | None, float]:
    """What does not count yet, or is excused, leaves its weight to the rest."""
    earned = possible = 0.0
    for category, entries in parts:
        shares = [_Share(entry, _weight(entry.assignment, category)) for entry in entries if entry.counts]
        required = [s for s in shares if s.weight and s.entry.assignment.max_score and not _is_extra(s)]
        kept = _best(required, len(required) - _drops(category, required))
        for share in required:
            share.entry.dropped = not any(share is one for one in kept)
        extra, kept_weight = sum(s.earned for s in filter(_is_extra, shares)), sum(s.weight for s in kept)
        if category.weight is None:
            weight = sum(share.weight for share in required)
            earned += extra + (weight * _ratio(kept) if kept else 0)
            possible += weight
        elif kept:
            earned += category.weight * (_ratio(kept) + extra / kept_weight)
            possible += category.weight
        elif extra and all(entry.assignment.extra_credit for entry in entries):
            earned += category.weight * extra / sum(_weight(entry.assignment, category) for entry in entries)
    return (100 * earned / possible if possible else None), 100


def _is_extra(share: _Share) -> bool:
    return share.entry.assignment.extra_credit


def _weight(assignment: Assignment, category: Category) -> float:
    if assignment.weight is not None:
        return assignment.weight
    return 0 if category.weight is None else assignment.max_score


def _drops(category: Category, required: Sequence[object]) -> int:
    """One score always stays."""
    return max(min(category.drop_lowest, len(required) - 1), 0)


def _ratio(shares: Sequence[_Share]) -> float:
    return sum(share.earned for share in shares) / sum(share.weight for share in shares)


def _best(shares: list[_Share], count: int) -> list[_Share]:
    """The choice that serves the student best. With unequal weights it need not be the highest scores.

    Dinkelbach's method: keep those that most exceed the ratio so far, until it no longer rises.
    """
    if count == len(shares):
        return shares
    best = shares[:count]
    while True:
        ratio = _ratio(best)
        better = sorted(shares, key=lambda share: ratio * share.weight - share.earned)[:count]
        if _ratio(better) <= ratio:
            return best
        best = better
