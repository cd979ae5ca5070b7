"""A NumPy .npz file. Its arrays of one length stand side by side."""

import math
import re
import zipfile
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autograder.course.formats.base import StoredTable, spread_names


class NpzFile(StoredTable):
    hint = "If it holds both parts, as `x_train` and `x_test`, name it as `file` and as `test_file`."
    part: str | None = None
    """`train` or `test`, where one file holds both."""

    def read(self) -> pd.DataFrame:
        return pd.concat([self.spread(name, self._arrays[key]) for name, key in self._keys.items()], axis=1)

    def write(self, cells: pd.DataFrame, folder: Path) -> dict[str, Path]:
        arrays = dict(self._arrays)
        for name, key in self._keys.items():
            stored = arrays[key]
            values = cells[spread_names(name, math.prod(stored.shape[1:]))].to_numpy().reshape(stored.shape)
            # Texts may have grown longer than the stored type allows.
            arrays[key] = values.astype(stored.dtype.kind if stored.dtype.kind in "SU" else stored.dtype)
        with (folder / self.name).open("wb") as file:
            np.savez(file, **arrays)
        return {self.name: folder / self.name}

    @cached_property
    def _arrays(self) -> dict[str, Any]:
        if not zipfile.is_zipfile(path := self.files[self.name]):
            raise self.error("is no .npz file. Write it with `numpy.savez`.")
        try:
            with np.load(path, allow_pickle=False) as file:
                return {key: np.asarray(file[key]) for key in file.files}
        except (ValueError, OSError, EOFError, zipfile.BadZipFile) as error:
            raise self.error(f"cannot be read: {error}. It may hold only numbers and strings.") from error

    @cached_property
    def _keys(self) -> dict[str, str]:
        """The arrays that have a value for each row, by their name less the part's."""
        keys = {key: key for key, array in self._arrays.items() if array.ndim and array.size}
        if self.dataset.test_file:
            part = self.part or "train|test"
            marked = re.compile(rf"^({part})(ing)?[_-]?|[_-]?({part})(ing)?$", re.IGNORECASE)
            keys = {marked.sub("", key) or key: key for key in keys if marked.search(key) or not self.part}
        if not keys:
            example = f"such as `x_{self.part}`" if self.part else "with rows"
            raise self.error(f"has no array {example}. It holds: {', '.join(self._arrays) or 'nothing'}.")
        values = Counter[int]()
        for key in keys.values():
            values[len(self._arrays[key])] += self._arrays[key].size
        target = keys.get(self.dataset.target or "")
        length = len(self._arrays[target]) if target else values.most_common(1)[0][0]
        kept = {name: key for name, key in keys.items() if len(self._arrays[key]) == length}
        if list(kept.values()) == [target]:
            lengths = ", ".join(f"`{key}` has {len(self._arrays[key]):,}" for key in keys.values())
            raise self.error(f"has no other array with as many rows as its target: {lengths}.")
        return kept
