"""Public checks. Students get them, and they carry no points."""

from pathlib import Path

import numpy as np

from autograder.checks import public


@public(2)
def a_rent_for_each_row(predict_rent, train):
    """predict_rent returns a rent for each row of any table"""
    flats = train.drop(columns="rent").sort_values("age").tail(30).reset_index(drop=True)
    rents = np.ravel(predict_rent(flats))
    assert len(rents) == len(flats), "It must predict the rows that it is given."
    assert np.isfinite(rents.astype(float)).all(), "Some of its rents are missing. Some ages are, too."


@public(3)
def file_is_written():
    """predictions.csv has been written"""
    assert Path("predictions.csv").is_file(), "There is no such file beside the notebook."
