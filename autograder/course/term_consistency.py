"""Whether a config says what every assignment counts for, and lets slip days be spent."""

from collections.abc import Iterator

from autograder.course.config import Config, Deadline
from autograder.course.yaml_file import Problem, choices


def problems(config: Config) -> Iterator[Problem]:
    categories = config.term.categories
    weighted = config.term.is_weighted(assignment.weight for assignment in config.assignments)
    for position, assignment in enumerate(config.assignments):
        key, name = ("assignments", position), assignment.category
        if assignment.opens and assignment.deadline and assignment.opens >= assignment.deadline.due:
            yield (*key, "opens"), "must be before the deadline."
        if config.term.slip_days and assignment.max_slip_days != 0 and _ends_at_once(assignment.deadline):
            remedy = "Give it a `penalty_per_day` (1 for no points after the slip days)"
            yield (*key, "deadline"), f"lets no slip day be spent. {remedy}, or set `max_slip_days: 0`."
        if name is not None and name not in categories:
            yield (*key, "category"), f"`{name}` is not in `term.categories`. {choices(name, categories)}"
        elif weighted and assignment.weight is None:
            if name is None or categories[name].weight is None:
                yield key, "needs a `weight`, or a `category` that has one, since the term has weights."
            elif any(other.category == name and other.weight is not None for other in config.assignments):
                yield key, f"needs a `weight`, since another assignment in `{name}` has one."


def _ends_at_once(deadline: Deadline | None) -> bool:
    """A student who counted on their slip days would find the uploads closed."""
    return deadline is not None and not deadline.penalty_per_day and deadline.closes is None
