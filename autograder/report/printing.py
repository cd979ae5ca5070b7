"""Prints students' text plain, with no markup or control characters. It is quick to import."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

_UNLIMITED = 1_000_000


def plain(text: object) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in str(text))


def say(*lines: object) -> None:
    for line in lines:
        print(plain(line), flush=True)


def warn(*lines: object) -> None:
    """On standard error, for what cannot wait. A closed pipe must not stop the grading."""
    with suppress(OSError):
        for line in lines:
            print(plain(line), file=sys.stderr)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], numbers: range = range(0)) -> None:
    """The columns in `numbers` are aligned right. Nothing is cut, however narrow the terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for n, heading in enumerate(header):
        grid.add_column(Text(heading), justify="right" if n in numbers else "left")
    for row in rows:
        grid.add_row(*(Text(plain(cell)) for cell in row))
    for line in Console(width=_UNLIMITED, height=1).render_lines(grid, pad=False):
        print("".join(segment.text for segment in line).rstrip())
