"""Reads a file of predictions, however a notebook wrote it."""

import csv
import math
import re
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.model.counting import counted
from autograder.model.errors import CheckMisuse, WrongAnswer
from autograder.model.evidence import Array

Value = int | float | str
Cells = list[Value]


def predictions_in(content: bytes, ids: Any, column: str = "prediction") -> Array:
    """The predictions in a `saved_file`, in the order of `ids`. For rows with no ids, give `range(count)`.

    The file needs no header and no ids, and may have pandas' index. Its columns are told apart by their
    values, and by the name `column` only where several could be the predictions.
    """
    wanted = [_value(str(one)) for one in ids]
    if not wanted or len(set(wanted)) < len(wanted):
        raise CheckMisuse("predictions_in() takes an id for each row, and no id twice.")
    header, columns = _table(content, set(wanted))
    names = {at: str(name).lstrip("# ").casefold() for at, name in enumerate(header) if at in columns}

    positions = list(range(len(wanted)))
    numberings = [
        at for at, cells in columns.items() if set(cells) in ({*positions}, {n + 1 for n in positions})
    ]
    fresh_index = {at for at in numberings if names.get(at) == "" and columns[at] == positions}
    with_ids = [at for at, cells in columns.items() if set(cells) == set(wanted) and at not in fresh_index]
    id_name = str(getattr(ids, "name", None) or "id").casefold()
    if not with_ids and any(name == id_name and at not in numberings for at, name in names.items()):
        raise WrongAnswer(f"The file's column `{id_name}` does not hold each test row's id once.")

    others = {at: cells for at, cells in columns.items() if at not in (*with_ids, *numberings)}
    values = _predictions(others, names, column)
    if with_ids:
        # The last, as an index stands before the ids and may hold the same numbers.
        places = {one: place for place, one in enumerate(columns[with_ids[-1]])}
        return values[[places[one] for one in wanted]]
    return values[np.argsort(columns[numberings[-1]])] if numberings else values


def columns_in(content: bytes, count: int) -> dict[int, Cells]:
    """Each column by its place, in the file's own order. Nothing unless it is a table of `count` rows."""
    try:
        return _table(content, set(range(count)))[1]
    except WrongAnswer:
        return {}


def _table(content: bytes, ids: set[Value]) -> tuple[Cells, dict[int, Cells]]:
    """The header, and the columns that are not empty."""
    header, rows = _without_header(_rows(content), ids)
    if len(rows) != len(ids):
        raise WrongAnswer(f"The file holds {counted(len(rows), 'prediction')}, and should hold {len(ids)}.")
    columns = enumerate(zip(*rows, strict=True))
    return header, {at: list(cells) for at, cells in columns if set(cells) != {""}}


def _rows(content: bytes) -> list[Cells]:
    if b"\0" in content:
        raise WrongAnswer("The file is not UTF-8 text. Write it with `to_csv`.")
    lines = [line for line in content.decode("utf-8-sig", "replace").splitlines() if line.strip(" \t,;")]
    last = re.sub(r'"[^"]*"', '""', lines[-1]) if lines else ""
    separator = next((mark for mark in "\t;|," if mark in last), None)
    if not separator and len(words := last.split()) > 1 and not isinstance(_value(words[0]), str):
        return [[_value(word) for word in line.lstrip("# ").split()] for line in lines]
    try:
        return [[_value(cell) for cell in row] for row in csv.reader(lines, delimiter=separator or ",")]
    except csv.Error as error:
        raise WrongAnswer("The file cannot be read as CSV. Write it with `to_csv`.") from error


def _value(cell: str) -> Value:
    """A number wherever it is one, as in `[3.5]` or `3,5`. Empty for a gap."""
    text = cell.strip()
    number = {"true": "1", "false": "0"}.get(text.lower()) or text.strip("[] ").replace(",", ".")
    for kind in (int, float):
        with suppress(ValueError):
            if "_" not in number:
                value: int | float = kind(number)
                return value if abs(value) < 1e300 and not math.isnan(value) else ""
    return text


def _without_header(rows: list[Cells], ids: set[Value]) -> tuple[Cells, list[Cells]]:
    count = len(ids)
    if len(rows) == 1 and len(rows[0]) == count:
        return [], [[cell] for cell in rows[0]]
    last = rows[-1] if rows else []

    def holds_data(row: Cells) -> bool:
        pairs = zip(row, last, strict=False)
        has_names = any(
            cell and isinstance(cell, str) and not isinstance(below, str) for cell, below in pairs
        )
        return len(row) == len(last) and (not has_names or not ids.isdisjoint(row))

    start = next((at for at, row in enumerate(rows) if holds_data(row)), 0)
    # A header may look like the rows: text above text, or pandas' 0 and 1 above numbers.
    if len(rows) - start == count + 1 and all(isinstance(c, str) or c in (0, 1) for c in rows[start]):
        start += 1
    if any(len(row) != len(last) for row in rows[start:]):
        raise WrongAnswer("The file's rows do not all have the same number of columns.")
    header = [*[""] * (len(last) - len(rows[start - 1])), *rows[start - 1]] if start else []
    return header, rows[start:]


def _predictions(columns: dict[int, Cells], names: dict[int, str], column: str) -> Array:
    named = [at for at in columns if names.get(at) == column.casefold()]
    found = named or [at for at in columns if "pred" in names.get(at, "")] or list(columns)
    if not found:
        raise WrongAnswer("The file has no column of predictions.")
    if len(found) > 1:
        raise WrongAnswer(
            f"The file has {len(found)} columns that could be the predictions. "
            f"Write only the test rows' ids, and a column called `{column}`."
        )
    cells = columns[found[0]]
    if gaps := cells.count(""):
        raise WrongAnswer(f"The file has no finite prediction for {counted(gaps, 'row')}.")
    if not (texts := [cell for cell in cells if isinstance(cell, str)]):
        return np.array(cells, dtype=float)
    if any(isinstance(cell, float) for cell in cells):  # Whole numbers may be classes, beside `other`.
        raise WrongAnswer(f"The prediction `{texts[0][:40]}` is not a plain number.")
    return np.array([str(cell) for cell in cells], dtype=object)
