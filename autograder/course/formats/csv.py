"""A CSV file. Changed values move as text, so they stay spelled as they were."""

from functools import cached_property
from itertools import islice
from pathlib import Path

import pandas as pd

from autograder.course.formats.base import StoredTable
from autograder.model.errors import CourseError


class CsvFile(StoredTable):
    hint = (
        "If it has another separator or encoding, or lines above its header, say so under `dataset.csv`, "
        'as in `csv: {sep: ";", encoding: cp1252, skiprows: 1}`.'
    )

    @property
    def header(self) -> str:
        return f"{self.name}, line {self.dataset.csv.skiprows + 1}"

    def read(self) -> pd.DataFrame:
        try:
            table = pd.read_csv(self.files[self.name], **self.dataset.csv.model_dump(), low_memory=False)
        except (ValueError, LookupError, OSError) as error:
            raise self.error(f"cannot be read: {str(error).strip()}. {self.hint}") from error
        # A test file may hold one feature and no target.
        least = 1 if self.name == self.dataset.test_file else 2
        if table.empty or len(table.columns) < least or not isinstance(table.index, pd.RangeIndex):
            found = f"{len(table)} rows under the header `{','.join(map(str, table.columns)):.80}`"
            raise self.error(f"does not read as a table: it gives {found}. {self.hint}")
        for column in table.columns.difference(table.select_dtypes("number").columns):
            if fault := self._numbers_as_text(table[column].dropna().astype(str)):
                raise CourseError(f"{self.key}: column `{column}` of {self.name} {fault}")
        return table

    def cells(self) -> pd.DataFrame:
        names = pd.read_csv(self.files[self.name], nrows=0, **self.dataset.csv.model_dump()).columns
        return self._text.iloc[1:].set_axis(names, axis=1).reset_index(drop=True)

    def write(self, cells: pd.DataFrame, folder: Path) -> dict[str, Path]:
        layout, copy = self.dataset.csv, folder / self.name
        with self.files[self.name].open(encoding=layout.encoding, newline="") as file:
            title = "".join(islice(file, layout.skiprows))
        with copy.open("w", encoding=layout.encoding, newline="") as file:
            file.write(title)
            for part in (self._text.iloc[:1], cells):
                separator = layout.sep if len(layout.sep) == 1 else " "
                part.to_csv(file, sep=separator, header=False, index=False, lineterminator="\n")
        return {self.name: copy}

    @cached_property
    def _text(self) -> pd.DataFrame:
        """The header is read as a row, since pandas would rename its empty and repeated names."""
        options = self.dataset.csv.model_dump(include={"sep", "skiprows", "encoding"})
        return pd.DataFrame(
            pd.read_csv(self.files[self.name], header=None, dtype=str, na_filter=False, **options)
        )

    def _numbers_as_text(self, cells: "pd.Series[str]") -> str | None:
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
                f"If that means a missing value, list it under `dataset.csv.na_values`. {self.hint}"
            )
        return None
