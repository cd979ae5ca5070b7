"""An `.xlsx` workbook's cells, as the text that saving it as CSV would give.

openpyxl is imported where it is used, as most commands need no workbook.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from autograder.model.errors import AutograderError

MAX_CELLS = 2_000_000
Lines = list[tuple[int, list[str | None]]]
"""Each row's number and cells. None stands for a formula that was saved without its result."""


def read_workbook(data: bytes, name: str, max_mb: int) -> dict[str, Lines]:
    """The worksheets that are not hidden, by title."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_mb << 20:
                raise AutograderError(f"Unpacked, {name} is larger than the limit of {max_mb} MB.")
        with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
            found: dict[str, Lines] = {}
            for (title, line, values), (_, _, formulas) in zip(
                _rows(data, name, results=True), _rows(data, name, results=False), strict=True
            ):
                cells = [
                    None
                    if formula.data_type == "f" and (cell.value, cell.data_type) == (None, "n")
                    else _text(cell)
                    for cell, formula in zip(values, formulas, strict=True)
                ]
                found.setdefault(title, []).append((line, cells))
            return found
    except AutograderError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise AutograderError(
            f"{name} is damaged, has a password, or is no .xlsx workbook. Save it as .xlsx or as CSV."
        ) from error


def _rows(data: bytes, name: str, results: bool) -> Iterator[tuple[str, int, Any]]:
    import openpyxl

    workbook: Any = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=results, keep_links=False
    )
    count = 0
    for worksheet in (w for w in workbook.worksheets if w.sheet_state == "visible"):
        worksheet.reset_dimensions()  # Some programs state them wrongly.
        for line, cells in enumerate(worksheet.iter_rows(), 1):
            if (count := count + max(len(cells), 1)) > MAX_CELLS:
                raise AutograderError(f"{name} has more cells than the limit of {MAX_CELLS:,}.")
            if cells:
                yield worksheet.title, line, cells


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, cell.number_format)
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()
        case datetime():  # It is stored as a fraction of a day, which may fall just short of the second.
            return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
        case date() | time():
            return value.isoformat()
    return unescape(str(value))


def _number(value: float, shown_as: str) -> str:
    """With the zeros that the cell shows, as in the id 007. A digit that it hides is kept."""
    if "%" in shown_as:
        return f"{100 * value:.15G}%"
    text = f"{value:.15G}"
    if zeros := re.fullmatch(r"(0+)(?:\.(0+))?", shown_as):
        padded = f"{value:0{len(shown_as)}.{len(zeros[2] or '')}f}"
        return padded if float(padded) == float(text) and "E" not in text else text
    return text


def workbook_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """Text stays text, whatever it starts with."""
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook: Any = openpyxl.Workbook()
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = workbook.active.cell(line, column)
            if isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
                cell.data_type, cell.number_format = "s", "@"
            else:
                cell.value = value
    workbook.active.freeze_panes = "A2"
    workbook.save(file := io.BytesIO())
    return file.getvalue()
