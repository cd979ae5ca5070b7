"""A form carries a stamp of what it showed, so that nobody overwrites a change that they have not seen."""

from collections.abc import Iterable

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from autograder.gradebook.database import Conflict
from autograder.gradebook.requests import Thread
from autograder.model.digests import digest


def stamp(*shown: BaseModel | str | None) -> str:
    return digest(to_jsonable_python(shown))


def students_messages(threads: Iterable[Thread]) -> str:
    """The stamp of a student's request form. An answer from staff leaves it as it is."""
    return stamp(str(sum(not message.by_staff for thread in threads for message in thread.messages)))


def require_unchanged(seen: str, current: str, subject: str, now: str = "") -> None:
    """`now` tells the person what it has become, which is what lets them send their form again."""
    if seen != current:
        raise Conflict(f"{subject} changed while your page was open. {now}".strip())
