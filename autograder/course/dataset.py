"""The table that the invariants follow: read from its files, and written back with changed rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autograder.course.config import Assignment
from autograder.course.data import unfolded
from autograder.course.formats.base import StoredTable
from autograder.course.formats.class_folders import ClassFolders
from autograder.course.formats.csv import CsvFile
from autograder.course.formats.npz import NpzFile
from autograder.course.formats.parquet import ParquetFile
from autograder.course.invariants import Dataset
from autograder.course.yaml_file import choices
from autograder.model.errors import CourseError

_BY_SUFFIX: dict[str, type[StoredTable]] = {".npz": NpzFile, ".parquet": ParquetFile, ".pq": ParquetFile}


@dataclass(frozen=True)
class DatasetTable:
    frame: pd.DataFrame
    """Indexed by each row's place, counted through `file` and then `test_file`."""
    test_start: int | None = None
    """The first place in `test_file`."""
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The shape of one row of each array that is spread over columns."""
    can_relabel: bool = True


def load_dataset(assignment: Assignment, data_files: Mapping[str, Path]) -> DatasetTable:
    """The rows that `dataset.where` keeps."""
    dataset, key = assignment.dataset, f"assignments[{assignment.id}].dataset"
    if dataset is None or dataset.file is None:
        raise ValueError(f"{assignment.id} has no dataset file")
    stored = _stored(dataset, unfolded(data_files), key)
    first, *others = tables = [part.read() for part in stored]
    _require_named_columns(stored[0], first)
    for test in others:
        _require_same_columns(stored[0], first, stored[1], test)
    frame = (pd.concat(tables, ignore_index=True) if others else first).dropna(how="all")
    for column, value in dataset.where.items():
        kept = frame[frame[column] == value]
        if kept.empty:
            allowed = choices(str(value), map(str, frame[column].unique()[:20]))
            raise CourseError(f"{key}.where: no row of {dataset.file} has {column} = {value!r}. {allowed}")
        frame = kept
    in_test = frame.index >= len(first)
    for part, held in zip(stored, (~in_test, in_test), strict=False):
        if not held.any():
            raise part.error(f"has no row{' that `where` keeps' * bool(dataset.where)}.")
    return DatasetTable(frame, len(first) if others else None, stored[0].shapes, stored[0].can_relabel)


def write_changed(
    dataset: Dataset,
    files: Mapping[str, Path],
    places: NDArray[Any],
    change: tuple[NDArray[Any], NDArray[Any]] | None,
    folder: Path,
    texts: Mapping[int, Sequence[str]] | None = None,
) -> dict[str, Path]:
    """Writes a changed copy of the data set to `folder`, and gives the entries of `files` to replace.

    `files` are a notebook's, by their path beside it. `change` holds rows of the data set and, for each of
    them and each column, the row whose value it takes. `texts` holds new values of those rows, by column.
    With a `test_file`, only its rows can change.
    """
    data = {name.removeprefix("data/"): path for name, path in files.items() if name.startswith("data/")}
    stored = _stored(dataset, data, "dataset")
    tables = [part.cells() for part in stored]
    start, columns = sum(map(len, tables[:-1])), {}
    for at, name in enumerate(tables[0].columns):
        if name in tables[-1].columns:
            values = pd.concat([table[name] for table in tables], ignore_index=True)
            taken = np.arange(len(values))
            if change:
                taken[places[change[0]]] = places[change[1][:, at]]
            values = values.iloc[taken[start:]].reset_index(drop=True)
            if change and texts and at in texts:
                new = pd.Series(texts[at], index=places[change[0]] - start).dropna()
                values = values.astype(object).mask(values.index.isin(new.index), new)
            columns[name] = values
    written = stored[-1].write(pd.DataFrame(columns)[tables[-1].columns], folder)
    return {f"data/{name}": path for name, path in written.items()}


def _stored(dataset: Dataset, files: Mapping[str, Path], key: str) -> list[StoredTable]:
    stored = []
    for name, part in zip(dataset.files, ("train", "test"), strict=False):
        kind = _BY_SUFFIX.get(Path(name).suffix.lower(), CsvFile) if name in files else ClassFolders
        stored.append(table := kind(name, files, dataset, key))
        if isinstance(table, NpzFile) and dataset.file == dataset.test_file:
            table.part = part
    if type(stored[0]) is not type(stored[-1]):
        raise CourseError(f"{key}.test_file: {dataset.test_file} must have the format of {dataset.file}.")
    return stored


def _require_named_columns(stored: StoredTable, table: pd.DataFrame) -> None:
    dataset = stored.dataset
    named: dict[str, Iterable[str | None]] = {
        "target": [dataset.target],
        "groups": dataset.groups,
        "time": [dataset.time],
        "where": dataset.where,
    }
    for setting, columns in named.items():
        for column in columns:
            if column in stored.shapes:
                raise stored.error(f"must hold one value a row in `{column}`, to be its `{setting}`.")
            if column is not None and column not in table.columns:
                allowed = choices(column, _names(stored, table))
                raise CourseError(
                    f"{stored.key}.{setting}: {stored.name} has no column `{column}`. {allowed} {stored.hint}"
                )


def _require_same_columns(
    training: StoredTable, first: pd.DataFrame, test: StoredTable, second: pd.DataFrame
) -> None:
    """Their order is free, and the test file may lack the target."""
    ours, theirs, faults = _names(training, first), _names(test, second), []
    if missing := [name for name in ours if name not in theirs and name != test.dataset.target]:
        faults.append(f"lacks {_listed(missing)}")
    if extra := [name for name in theirs if name not in ours]:
        faults.append(f"has {_listed(extra)} as well")
    for name in training.shapes.keys() | test.shapes.keys():
        one, other = (part.shapes.get(name, ()) for part in (training, test))
        if one != other and name in ours and name in theirs:
            faults.append(f"has rows of the shape {other} in `{name}`, and not {one}")
    for column in first.columns.intersection(second.columns) if not faults else ():
        numeric = [pd.api.types.is_numeric_dtype(table[column]) for table in (first, second)]
        if numeric[0] != numeric[1] and second[column].notna().any() and _are_unlike(first, second, column):
            faults.append(f"has {'numbers' if numeric[1] else 'text'} in `{column}`")
    if faults:
        raise CourseError(
            f"{test.key}.test_file: {test.header}: the columns differ from those of {training.header}. "
            f"The test file {' and '.join(faults)}. Only the target may be left out."
        )


def _are_unlike(first: pd.DataFrame, second: pd.DataFrame, column: str) -> bool:
    """A category such as 2, 4 or `more` reads as numbers in a file that lacks its last value."""
    numbers = [pd.to_numeric(table[column].dropna(), errors="coerce").notna() for table in (first, second)]
    return any(len(found) and not found.any() for found in numbers)


def _names(stored: StoredTable, table: pd.DataFrame) -> list[str]:
    """An array counts once."""
    arrays = ((str(name), str(name).rpartition("[")[0]) for name in table.columns)
    return list(dict.fromkeys(array if array in stored.shapes else name for name, array in arrays))


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:8]) + f" and {len(names) - 8} more" * (len(names) > 8)
