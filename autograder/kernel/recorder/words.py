"""The words of free texts. They tell which row a text is after it has been cleaned."""

import re
import unicodedata
import zlib
from functools import lru_cache
from typing import Any

import numpy as np

from autograder.kernel.recorder.matrix import Matrix, from_polars

MOST_WORDS = 24
STEM = 4
"""A word is known by this many of its first letters, which stemming mostly leaves."""
SAMPLE_ROWS = 200
LETTERS = re.compile(r"[^\W\d_]+")


def text_columns(data: Any) -> dict[int, list[Any]]:
    """The columns in which most rows have several words of their own, by position."""
    data = from_polars(data)
    columns: dict[int, Any] = {}
    if hasattr(data, "dtypes") and getattr(data, "ndim", 0) == 2:
        columns = {at: data.iloc[:, at] for at, dtype in enumerate(data.dtypes) if dtype.kind in "OSU"}
    elif isinstance(data, list | tuple):
        columns = {0: data} if data and isinstance(data[0], str | bytes) else {}
    elif getattr(getattr(data, "dtype", None), "kind", "?") in "OSUT" and data.ndim in (1, 2) and len(data):
        columns = dict(enumerate(np.asarray(data).reshape(len(data), -1).T))
    return {at: list(column) for at, column in columns.items() if _is_text(column)}


def _is_text(column: Any) -> bool:
    sample = list(getattr(column, "iloc", column)[:: len(column) // SAMPLE_ROWS + 1])
    texts = map(plain, {value for value in sample if isinstance(value, str | bytes)})
    return 4 * len({text for text in texts if len(LETTERS.findall(text[:200])) > 1}) > len(sample)


def plain(value: Any) -> str:
    """In lower case and without accents. What is no text has no words."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else value
    if not isinstance(text, str):
        return ""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return text.casefold()


def code(text: str) -> int:
    """Above 0, and small enough for a float32."""
    return zlib.crc32(text.encode(errors="replace")) % 0xFFFFFF + 1


def words_of(data: Any) -> Matrix | None:
    """For each row, a code of all the letters of its longest text column, then codes of its first words."""
    if not (columns := text_columns(data)):
        return None
    longest = max(columns.values(), key=lambda texts: sum(len(str(text)) for text in texts[:SAMPLE_ROWS]))
    return np.array([_codes(text if isinstance(text, str | bytes) else "") for text in longest], np.float32)


@lru_cache(maxsize=1 << 16)
def _codes(text: str | bytes) -> tuple[int, ...]:
    words = LETTERS.findall(plain(text))
    stems = list(dict.fromkeys(word[:STEM] for word in words))[:MOST_WORDS]
    return code("".join(words)), *map(code, stems), *[0] * (MOST_WORDS - len(stems))
