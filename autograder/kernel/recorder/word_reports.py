"""Reports the words of the free texts that a library was given."""

from typing import Any

from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.words import words_of


def report_words(rows: str | None, data: Any) -> None:
    """`rows` is the key under which `data` was stored."""
    with RECORDER.guarded():
        if rows and (words := RECORDER.table(words_of(data))):
            RECORDER.emit("words", rows=rows, words=words)
