"""A form carries a stamp of what it showed, so that nobody overwrites a change that they have not seen."""

import hashlib
from collections.abc import Iterable

from pydantic import BaseModel

from autograder.gradebook.database import Conflict
from autograder.gradebook.requests import Thread


def stamp(*shown: BaseModel | str | None) -> str:
    parts = [part.model_dump_json() if isinstance(part, BaseModel) else part for part in shown]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def students_messages(threads: Iterable[Thread]) -> str:
    """The stamp of a student's request form. An answer from staff leaves it as it is."""
    return stamp(str(sum(not message.by_staff for thread in threads for message in thread.messages)))


def require_unchanged(seen: str, current: str, subject: str, now: str = "") -> None:
    """`now` tells the person what it has become, which is what lets them send their form again."""
    if seen != current:
        raise Conflict(f"{subject} changed while your page was open. {now}".strip())
