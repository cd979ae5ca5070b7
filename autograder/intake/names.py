"""What browsers, editors and LMSs do to a file's name."""

import re
from typing import NamedTuple

DRAFT = re.compile(r"(?<![a-z])(old|backup|bak|copy|draft|scratch|untitled)(?![a-z])", re.IGNORECASE)

_COPY = re.compile(
    r"""(?:copy[ _]of[ _])? (?P<stem>.+?)
    (?:-checkpoint | (?:[ ]|[ ]-[ ]|-)copy[ ]?\d{0,2} | (?:-|[ ]|[ _]?\()(?P<number>\d{1,2})\)?)*
    (?P<suffix>\.\w+) (?:\.txt|(?P=suffix))?""",
    re.IGNORECASE | re.VERBOSE,
)
_UNPORTABLE = re.compile(r'[<>:"\\|?*\x00-\x1f]|(?:^|/)(?:\.{0,2}|[^/]*[. ])(?:/|$)')
_MAX_PATH_BYTES = 200


class Copy(NamedTuple):
    name: str
    number: int
    """Higher for a later copy."""


def original(name: str) -> Copy:
    """`knn.py` for `knn-1.py`, `knn (2).py`, `Copy of knn.py` or `knn.py.txt`."""
    found = _COPY.fullmatch(name) if len(name) <= _MAX_PATH_BYTES else None
    return Copy(found["stem"] + found["suffix"], int(found["number"] or 0)) if found else Copy(name, 0)


def is_portable(path: str) -> bool:
    """Whether it is a relative path that stays inside its folder, on any system."""
    return len(path.encode(errors="replace")) <= _MAX_PATH_BYTES and not _UNPORTABLE.search(path)
