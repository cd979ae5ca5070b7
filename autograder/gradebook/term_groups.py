"""The groups of a term's roster hold in each assignment, but never reach back into work that is done."""

from collections import defaultdict
from collections.abc import Mapping

from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import GRADER
from autograder.intake.identity import group_key


def use_term_groups(book: Gradebook, names: Mapping[str, str]) -> list[str]:
    """`names` has the group of each student on the roster. Returns a note if anything was to change."""
    if not book.groups.allowed or book.setting("own_groups"):
        return []
    present = {student.id: student.group_name for student in book.students.all()}
    moving = {one: name for one, name in names.items() if group_key(name) != group_key(present[one])}
    if not moving:
        return []
    name = book.assignment.id
    if book.publications.first_with(None):
        reason = "its scores are published"
    elif book.attempts.latest_id() and any(present[student] for student in moving):
        reason = "groups have handed in"
    elif _was_done_alone(book, names):
        reason = "most of those groups' members handed in work of their own"
    else:
        book.groups.assign(moving, who=GRADER, why="From the term's roster.")
        return [f"{name} now has the roster's groups."]
    book.set("own_groups", True)
    book.log(GRADER, "Kept its groups when the term's changed", why=f"As {reason}.")
    return [f"{name} is left as it was, as {reason}. To give it these groups, add --assignment {name}."]


def _was_done_alone(book: Gradebook, names: Mapping[str, str]) -> bool:
    files = defaultdict(set)
    for attempt in book.attempts.all_counted():
        if key := group_key(names.get(attempt.student, "")):
            files[key].add(attempt.sha256)
    return 2 * sum(len(different) > 1 for different in files.values()) > len(files)
