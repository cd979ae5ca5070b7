"""Knows the files of a ready split by the order of their rows, where the values tell few rows apart."""

import numpy as np

from autograder.analysis.tracing.origins import Origin
from autograder.analysis.tracing.rows import Rows, every_row
from autograder.model.evidence import Array

MIN_CHANGES = 20
"""From one row to the next. A sorted or nearly constant column could agree by chance."""


def in_file_order(features: Array, origin: Origin) -> Rows | None:
    """The test file's rows, or those of both files, if some column runs exactly as it does there."""
    if origin.test_start is None or len(features) not in (
        len(origin.data),
        len(origin.data) - origin.test_start,
    ):
        return None
    places = np.arange(len(origin.data) - len(features), len(origin.data))
    ours = {column.tobytes() for column in features.T}
    for column in origin.data.T:
        test = column[origin.test_start :]
        varies = (np.diff(np.nan_to_num(test)) != 0).sum() >= MIN_CHANGES
        # A column that runs in cycles, such as the month, runs the same way among the training rows.
        if varies and column[places].tobytes() in ours and test.tobytes() not in column[:-1].tobytes():
            return every_row(len(origin.data)).take(places)
    return None
