"""A folder name for a student that is safe on every file system."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[.\s]|[.\s]$')
# Windows devices, and what the grader or a TA may keep beside the students' folders.
_RESERVED = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|gradebook\.sqlite.*|.*\.(csv|zip)", re.IGNORECASE
)
_MAX_BYTES = 200


def folder_key(name: str) -> str:
    """Names with the same key are one folder on macOS or Windows."""
    return unicodedata.normalize("NFD", name).casefold()


def free_folder(wish: str, taken: Callable[[str], bool]) -> str:
    """`wish` itself wherever that is safe. `taken` is asked about keys."""
    name = "".join(c if c.isprintable() else "_" for c in wish)
    name = _UNSAFE.sub("_", name.encode()[:_MAX_BYTES].decode(errors="ignore")) or "_"
    if _RESERVED.fullmatch(name):
        name = f"_{name}_"
    options = (name if number == 1 else f"{name}~{number}" for number in count(1))
    return next(option for option in options if not taken(folder_key(option)))
