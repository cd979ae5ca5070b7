"""Finds data files by their checksum, and reads the table that the invariants follow."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.config import Assignment, DataFile
from autograder.course.invariants import Dataset
from autograder.course.yaml_file import choices
from autograder.model.errors import CourseError

if TYPE_CHECKING:
    import pandas as pd

MIRROR_VARIABLE = "AUTOGRADER_DATA"
_CONNECT_SECONDS, _READ_SECONDS = 5, 30
_LAYOUT_HINT = (
    "If it has another separator or encoding, or lines above its header, say so under `dataset.csv`, "
    'as in `csv: {sep: ";", encoding: cp1252, skiprows: 1}`.'
)


class DataUnavailable(CourseError):
    """A data file is neither at hand nor to be downloaded."""


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verified(path: Path, file: DataFile) -> Path:
    if file.sha256 and (found := _checksum(path)) != file.sha256:
        raise CourseError(f"{path} has the SHA-256 {found}, but the config says {file.sha256}.")
    return path


def download(name: str, file: DataFile, folders: Sequence[Path] = ()) -> Path:
    """The file from `AUTOGRADER_DATA` or one of `folders`, else from the cache or the network."""
    mirror = [Path(folder).expanduser()] if (folder := os.environ.get(MIRROR_VARIABLE)) else []
    copies = [folder / name for folder in (*mirror, *folders) if (folder / name).is_file()]
    for copy in copies:
        if _checksum(copy) == file.sha256:
            return copy.resolve()

    import pooch

    pooch.get_logger().setLevel("WARNING")
    cache = pooch.os_cache("autograder") / "data" / str(file.sha256)
    downloader = pooch.HTTPDownloader(timeout=(_CONNECT_SECONDS, _READ_SECONDS))
    try:
        return Path(pooch.retrieve(file.url, f"sha256:{file.sha256}", name, cache, downloader=downloader))
    except (OSError, ValueError) as error:
        if isinstance(error, OSError):
            response = getattr(error, "response", None)
            cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        else:
            cause = "the file there has another checksum"
        rejected = "".join(f" {copy} is not that file: its checksum differs." for copy in copies)
        raise DataUnavailable(
            f"{name} could not be downloaded from {file.url} ({cause}). Put a copy with the SHA-256 "
            f"{file.sha256} in a folder, and set {MIRROR_VARIABLE} to that folder.{rejected}"
        ) from error


def read_dataset(assignment: Assignment, data_files: Mapping[str, Path]) -> "pd.DataFrame":
    """The rows of `dataset.file` that `dataset.where` keeps, indexed by their places in the file."""
    dataset, key = assignment.dataset, f"assignments[{assignment.id}].dataset"
    if dataset is None or dataset.file is None:
        raise ValueError(f"{assignment.id} has no dataset file")
    table = _read_csv(data_files[dataset.file], dataset, key)
    named: dict[str, Iterable[str | None]] = {
        "target": [dataset.target],
        "groups": dataset.groups,
        "time": [dataset.time],
        "where": dataset.where,
    }
    for field, columns in named.items():
        for column in columns:
            if column is not None and column not in table.columns:
                allowed = choices(column, map(str, table.columns))
                raise CourseError(
                    f"{key}.{field}: {dataset.file} has no column `{column}`. {allowed} {_LAYOUT_HINT}"
                )
    for column, value in dataset.where.items():
        kept = table[table[column] == value]
        if kept.empty:
            allowed = choices(str(value), map(str, table[column].unique()[:20]))
            raise CourseError(f"{key}.where: no row of {dataset.file} has {column} = {value!r}. {allowed}")
        table = kept
    return table


def _read_csv(path: Path, dataset: Dataset, key: str) -> "pd.DataFrame":
    import pandas as pd

    try:
        table = pd.read_csv(path, **dataset.csv.model_dump(), low_memory=False).dropna(how="all")
    except (ValueError, LookupError, OSError) as error:
        raise CourseError(
            f"{key}: {dataset.file} cannot be read: {str(error).strip()}. {_LAYOUT_HINT}"
        ) from error
    if table.empty or len(table.columns) < 2 or not pd.api.types.is_integer_dtype(table.index):
        found = f"{len(table)} rows under the header `{','.join(map(str, table.columns)):.80}`"
        raise CourseError(f"{key}: {dataset.file} does not read as a table: it gives {found}. {_LAYOUT_HINT}")
    for column in table.columns.difference(table.select_dtypes("number").columns):
        if fault := _numbers_as_text(table[column].dropna().astype(str)):
            raise CourseError(f"{key}: column `{column}` of {dataset.file} {fault}")
    return table


def _numbers_as_text(cells: "pd.Series[str]") -> str | None:
    """Left as text, a column of numbers would match no row that a student fits on."""
    numbers = cells.str.fullmatch(r"\s*[-+]?\d[\d.,]*([eE][-+]?\d+)?\s*")
    others = cells[~numbers].unique()
    if numbers.sum() < len(cells) / 2 or len(others) > 2:
        return None
    if len(with_commas := cells[numbers & cells.str.contains(",")]):
        return (
            f"has numbers such as {with_commas.iloc[0]}. "
            "Say what the comma means with `dataset.csv.decimal` or `dataset.csv.thousands`."
        )
    # With few values, such as 2, 3, 4 and `more`, it is a category and text by design.
    if len(others) and cells[numbers].nunique() > 6:
        return (
            f"holds numbers, and also `{others[0]}`. "
            f"If that means a missing value, list it under `dataset.csv.na_values`. {_LAYOUT_HINT}"
        )
    return None
