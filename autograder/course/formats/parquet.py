"""A Parquet file."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from autograder.course.formats.base import StoredTable


class ParquetFile(StoredTable):
    def read(self) -> pd.DataFrame:
        table = self._stored.reset_index(drop=True)
        for name, column in table.items():
            if any(isinstance(value, np.ndarray | dict | list) for value in column.dropna().head(1)):
                raise self.error(
                    f"holds lists or records in column `{name}`. Give each value a column, or use .npz."
                )
        return table

    def write(self, cells: pd.DataFrame, folder: Path) -> dict[str, Path]:
        table = self._stored.copy()
        for name, stored in self._stored.items():
            values = cells[name].set_axis(table.index)
            if isinstance(stored.dtype, pd.CategoricalDtype):
                known = stored.cat.categories
                added = pd.Index(values.dropna().unique().tolist()).difference(known)
                values = values.astype(stored.cat.add_categories(added).dtype)
            # The two files may differ in a column's type, as where only one has fractions.
            elif not pd.api.types.is_integer_dtype(stored) or (values.dropna() % 1 == 0).all():
                values = values.astype(stored.dtype)
            table[name] = values
        table.to_parquet(folder / self.name)
        return {self.name: folder / self.name}

    @cached_property
    def _stored(self) -> pd.DataFrame:
        try:
            return pd.read_parquet(self.files[self.name])
        except ImportError as error:
            raise self.error("is a Parquet file, which needs PyArrow: pip install pyarrow") from error
        except (ValueError, OSError) as error:
            raise self.error(f"cannot be read as Parquet: {str(error).strip()}") from error
