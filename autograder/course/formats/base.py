"""What every format provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autograder.course.invariants import Dataset
from autograder.model.errors import CourseError


class StoredTable(ABC):
    """One of the assignment's data entries, as a table."""

    hint = ""
    """What to try when a column is not found."""
    can_relabel = True

    def __init__(self, name: str, files: Mapping[str, Path], dataset: Dataset, key: str) -> None:
        """`files` are the data files by their path in `data/`, and `key` is the place in the config."""
        self.name, self.files, self.dataset, self.key = name, files, dataset, key
        self.shapes: dict[str, tuple[int, ...]] = {}
        """Once it is read: the shape of one row of each array that was spread over columns."""

    @abstractmethod
    def read(self) -> pd.DataFrame:
        """Every row in the stored order, empty ones included."""

    def cells(self) -> pd.DataFrame:
        """The same rows and columns, in the form that `write` takes."""
        return self.read()

    @abstractmethod
    def write(self, cells: pd.DataFrame, folder: Path) -> dict[str, Path]:
        """Writes a copy with these cells. Gives the new files by their path in `data/`."""

    @property
    def header(self) -> str:
        """Where its columns are named."""
        return self.name

    def error(self, fault: str) -> CourseError:
        return CourseError(f"{self.key}: {self.name} {fault}")

    def spread(self, name: str, array: NDArray[np.generic]) -> pd.DataFrame:
        """An array as a column or, if its rows are arrays, as a column for each of their values."""
        values = array.reshape(len(array), -1)
        if values.shape[1] == 1:
            return pd.DataFrame({name: values[:, 0]})
        self.shapes[name] = array.shape[1:]
        return pd.DataFrame(values, columns=spread_names(name, values.shape[1]), copy=False)


def spread_names(name: str, width: int) -> list[str]:
    return [name] if width == 1 else [f"{name}[{at}]" for at in range(width)]
