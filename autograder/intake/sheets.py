"""CSV files as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.intake.text import decode
from autograder.model.errors import AutograderError

MAX_MB = 50
_ESCAPED_FORMULA = re.compile(r"^'(?=\s*[=+\-@\t\r])")


def heading(text: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


@dataclass
class Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None else _ESCAPED_FORMULA.sub("", self.cells[column]).strip()


@dataclass
class Sheet:
    name: str
    header: list[str]
    rows: list[Row]
    delimiter: str

    def column(self, *names: str) -> int | None:
        """The first of `names` that is here."""
        headings = [heading(cell) for cell in self.header]
        for name in map(heading, names):
            if headings.count(name) > 1:
                raise AutograderError(
                    f"{self.name} has two columns called {self.header[headings.index(name)]}."
                )
            if name in headings:
                return headings.index(name)
        return None

    def at(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"


def read_sheet(path: Path, is_header: Callable[[set[str]], int], needs: str) -> Sheet:
    """`is_header` rates a row by its `heading`s, and the best is taken. `needs` says what it looks for."""
    try:
        with path.open("rb") as file:
            data = file.read((MAX_MB << 20) + 1)
    except OSError as error:
        raise AutograderError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_MB << 20:
        raise AutograderError(f"{path} is larger than the limit of {MAX_MB} MB.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise AutograderError(f"{path} is a workbook. Save it as CSV.")
    if not data:
        raise AutograderError(f"{path} is empty.")
    text = decode(data, "cp1252")
    csv.field_size_limit(MAX_MB << 20)
    readings = [
        (likeness, len(row.cells) > 1, -row.line, len(row.cells), delimiter)
        for delimiter in ",;\t|"
        for _, row in zip(range(30), _rows(text, delimiter), strict=False)
        if (likeness := is_header(set(map(heading, row.cells))))
    ]
    if not readings:
        raise AutograderError(f"{path} needs a header row with {needs}.")
    _, _, line, _, delimiter = max(readings, key=lambda reading: reading[:-1])
    try:
        header, *rows = (row for row in _rows(text, delimiter, strict=True) if row.line >= -line)
    except csv.Error as error:
        raise AutograderError(f"{path} is cut short or has a stray quotation mark: {error}.") from error
    sheet = Sheet(path.name, header.cells, [row for row in rows if row.cells != header.cells], delimiter)
    for row in sheet.rows:
        if any(cell.strip() for cell in row.cells[len(header.cells) :]):
            raise AutograderError(
                f"{sheet.at(row)} has more cells than the header. Quote text that holds `{delimiter}`."
            )
        row.cells = (row.cells + [""] * len(header.cells))[: len(header.cells)]
    return sheet


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield Row(line, cells)
        line = reader.line_num + 1


def parse_number(text: str) -> float | None:
    """With a decimal point or comma. None for anything else."""
    return (
        float(text.replace(",", ".")) if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)", text.strip()) else None
    )


def csv_bytes(rows: Iterable[Iterable[object]], delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    """No cell of the result is a formula to a spreadsheet."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode(encoding, errors="replace")


def _inert(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 2) + 0:.15g}"
    text = "" if value is None else str(value)
    harmless = text.strip() == "-" or parse_number(text) is not None
    return f"'{text}" if not harmless and _ESCAPED_FORMULA.match(f"'{text}") else text
