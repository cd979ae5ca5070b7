"""Tables as spreadsheets save them: CSV files and workbooks."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from autograder.intake.text import decode
from autograder.intake.workbook import MAX_CELLS, read_workbook
from autograder.model.errors import AutograderError

MAX_MB = 50
_ESCAPED_FORMULA = re.compile(r"^'(?=\s*[=+\-@\t\r])")


def heading(text: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


@dataclass
class SheetRow:
    line: int
    cells: list[str]
    faults: dict[int, str] = field(default_factory=dict)
    """Why a cell cannot be read. It matters only if its column is used."""

    def __getitem__(self, column: int | None) -> str:
        if column in self.faults:
            raise AutograderError(self.faults[column])
        return "" if column is None else _ESCAPED_FORMULA.sub("", self.cells[column]).strip()


@dataclass
class Sheet:
    name: str
    header: list[str]
    rows: list[SheetRow]
    delimiter: str = ","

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

    def at(self, row: SheetRow) -> str:
        return f"{self.name}, line {row.line}"

    def as_csv(self) -> bytes:
        for row in self.rows:
            if row.faults:  # The cell would go back empty.
                raise AutograderError(min(row.faults.values()))
        return csv_bytes([self.header, *(row.cells for row in self.rows)], self.delimiter)


HeaderRating = Callable[[set[str]], int]
"""How much a row looks like the header, by its `heading`s. Zero if not at all."""


def read_sheet(path: Path, is_header: HeaderRating, needs: str) -> Sheet:
    """`needs` says what `is_header` looks for."""
    try:
        with path.open("rb") as file:
            data = file.read((MAX_MB << 20) + 1)
    except OSError as error:
        raise AutograderError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_MB << 20:
        raise AutograderError(f"{path.name} is larger than the limit of {MAX_MB} MB.")
    if not data:
        raise AutograderError(f"{path.name} is empty.")
    read = _from_workbook if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) else _from_csv
    if (sheet := read(data, path.name, is_header)) is None:
        raise AutograderError(f"{path.name} needs a header row with {needs}.")
    for row in sheet.rows:
        if any(cell.strip() for cell in row.cells[len(sheet.header) :]):
            raise AutograderError(
                f"{sheet.at(row)} has more cells than the header. Quote text that holds `{sheet.delimiter}`."
            )
        row.cells = (row.cells + [""] * len(sheet.header))[: len(sheet.header)]
    return sheet


def _rating(rows: Iterable[SheetRow], is_header: HeaderRating) -> tuple[int, bool, int]:
    """Of the likeliest header: its rating, whether it has several cells, and minus its line."""
    ratings = (
        (is_header(set(map(heading, row.cells))), sum(map(bool, row.cells)) > 1, -row.line)
        for row in islice(rows, 30)
    )
    return max(ratings, default=(0, False, 0))


def _below(line: int, rows: Iterable[SheetRow], name: str, delimiter: str = ",") -> Sheet:
    header, *rest = (row for row in rows if row.line >= line)
    return Sheet(name, header.cells, [row for row in rest if row.cells != header.cells], delimiter)


def _from_csv(data: bytes, name: str, is_header: HeaderRating) -> Sheet | None:
    text = decode(data, "cp1252")
    csv.field_size_limit(MAX_MB << 20)
    ratings = {delimiter: _rating(_csv_rows(text, delimiter), is_header) for delimiter in ",;\t|"}
    delimiter = max(ratings, key=ratings.__getitem__)
    rating, _, line = ratings[delimiter]
    try:
        return _below(-line, _csv_rows(text, delimiter, strict=True), name, delimiter) if rating else None
    except csv.Error as error:
        raise AutograderError(f"{name} is cut short or has a stray quotation mark: {error}.") from error


def _from_workbook(data: bytes, name: str, is_header: HeaderRating) -> Sheet | None:
    found: dict[str, tuple[int, Sheet]] = {}
    for title, lines in read_workbook(data, name, MAX_MB).items():
        rows = [_workbook_row(name, *line) for line in lines if any(c is None or c.strip() for c in line[1])]
        # As in a CSV file, every row is as long as the longest.
        width = max((len(row.cells) for row in rows), default=0)
        if width * len(rows) > MAX_CELLS:
            raise AutograderError(f"{name} has more cells than the limit of {MAX_CELLS:,}.")
        for row in rows:
            row.cells += [""] * (width - len(row.cells))
        rating, _, line = _rating(rows, is_header)
        if rating:
            found[title] = rating, _below(-line, rows, name)
    found = {title: (rating, sheet) for title, (rating, sheet) in found.items() if sheet.rows} or found
    # One familiar word, as on a page of notes, does not rival a whole header.
    least = min(2, max((rating for rating, _ in found.values()), default=0))
    titles = [title for title, (rating, _) in found.items() if rating >= least]
    if len(titles) > 1:
        raise AutograderError(
            f"{name} has several worksheets that could be meant: {', '.join(titles)}. "
            "Hide or delete all but one, or put their rows together."
        )
    return found[titles[0]][1] if titles else None


def _workbook_row(name: str, line: int, cells: list[str | None]) -> SheetRow:
    fault = f"{name}, line {line}: a formula has no saved result. Open the workbook, and save it again."
    while cells[-1] == "":
        cells.pop()
    return SheetRow(
        line, [cell or "" for cell in cells], {n: fault for n, cell in enumerate(cells) if cell is None}
    )


def _csv_rows(text: str, delimiter: str, strict: bool = False) -> Iterator[SheetRow]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield SheetRow(line, cells)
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
