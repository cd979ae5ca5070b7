"""The config's rules for a whole term: what each assignment weighs, what is dropped, and slip days."""

from collections.abc import Iterable

from pydantic import Field

from autograder.course.fields import ConfigSection

TERM_KEYS = frozenset(
    {"opens", "category", "weight", "extra_credit", "groups", "max_slip_days", "regrade_days"}
)
"""The keys of an assignment that have no bearing on its automatic results."""
UNNAMED = "otter"
"""The id of every Otter zip that gives its assignment no name."""


class Category(ConfigSection):
    """Assignments that count together in the term's total."""

    weight: float | None = Field(default=None, ge=0)
    """Its part of the total, relative to the other weights. Default: the sum of its assignments' weights."""
    drop_lowest: int = Field(default=0, ge=0)
    """How many of each student's scores in it are left out."""


class TermRules(ConfigSection):
    """How the assignments of a [term](term.md) add up."""

    categories: dict[str, Category] = {}
    """By the name that an assignment gives as its `category`."""
    drop_lowest: int = Field(default=0, ge=0)
    """How many of each student's scores are left out, among the assignments with no category."""
    slip_days: int = Field(default=0, ge=0)
    """Late days that cost nothing, for each student over the whole term."""

    def is_weighted(self, weights: Iterable[float | None]) -> bool:
        """`weights` are the assignments' own."""
        return any(weight is not None for weight in (*weights, *(c.weight for c in self.categories.values())))
