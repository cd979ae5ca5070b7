"""A form carries a stamp of what it showed, so that nobody overwrites a change that they have not seen."""

import hashlib

from pydantic import BaseModel

from autograder.gradebook.database import Conflict


def stamp(*shown: BaseModel | str | None) -> str:
    parts = [part.model_dump_json() if isinstance(part, BaseModel) else part for part in shown]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def require_unchanged(seen: str, current: str, subject: str, now: str = "") -> None:
    """`now` tells the person what it has become, which is what lets them send their form again."""
    if seen != current:
        raise Conflict(f"{subject} changed while your page was open. {now}".strip())
