"""Keeps the text that a cell shows, in which the judge recognises a score that was worked out by hand."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any
from unittest.mock import patch

MOST_CHARACTERS = 10_000


@contextmanager
def copied_text(shell: Any) -> Iterator[StringIO]:
    """What is printed, and the cell's last value. Both still reach the screen."""
    text, write, show = StringIO(), sys.stdout.write, shell.displayhook.write_format_data

    def keep(part: str) -> None:
        text.write(part[: MOST_CHARACTERS - text.tell()])

    def write_and_keep(part: str) -> int:
        written = write(part)
        keep(part)
        return written

    def show_and_keep(forms: dict[str, Any], *more: Any) -> None:
        show(forms, *more)
        keep(forms.get("text/plain", ""))

    with (
        patch.object(sys.stdout, "write", write_and_keep),
        patch.object(shell.displayhook, "write_format_data", show_and_keep),
    ):
        yield text
