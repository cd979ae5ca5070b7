"""What `sealed()` in a `checks.py` and the loader of that file share."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

FIND_SEALED: ContextVar[Callable[[str], Path]] = ContextVar("find_sealed")
"""Gives a sealed file's path. It is set only while a `checks.py` loads."""
