"""Writes a changed copy of a data file. Values move as text, so they stay spelled as they were."""

from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from autograder.analysis.probe.changes import Change
from autograder.course.invariants import CsvLayout
from autograder.model.evidence import Array


def write_changed(source: Path, layout: CsvLayout, lines: Array, change: Change | None, copy: Path) -> None:
    """`lines` holds the place of each row of the data set among the rows of the file."""
    options = layout.model_dump(include={"sep", "skiprows", "encoding"})
    # The header is read as a row, since pandas would rename its empty and repeated names.
    cells = pd.read_csv(source, header=None, dtype=str, na_filter=False, **options).to_numpy(copy=True)
    if change:
        cells[lines[change.rows] + 1] = cells[lines[change.sources] + 1, np.arange(cells.shape[1])]
    if layout.skiprows:
        with source.open(encoding=layout.encoding, newline="") as file:
            copy.write_text("".join(islice(file, layout.skiprows)), layout.encoding, newline="")
    pd.DataFrame(cells).to_csv(
        copy,
        mode="a" if layout.skiprows else "w",
        sep=layout.sep if len(layout.sep) == 1 else " ",
        header=False,
        index=False,
        encoding=layout.encoding,
        lineterminator="\n",
    )
