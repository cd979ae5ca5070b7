"""Names and shapes, for the student to check as they work. These carry no points."""

import numpy as np
import pandas as pd

from autograder.checks import close, public


def assert_errors(table, name, columns):
    assert isinstance(table, pd.DataFrame), f"`{name}` should be a DataFrame."
    assert set(columns) <= set(table.columns), f"`{name}` needs the columns {columns}."
    assert (table[columns] >= 0).all(axis=None), f"`{name}` has a missing or negative value."


@public("A")
def small_decomposition(decompose):
    """decompose works on two training sets and three points"""
    result = decompose(np.array([[1.0, 0.0, 2.0], [3.0, 0.0, 8.0]]), np.array([0.0, 1.0, 5.0]))
    assert isinstance(result, tuple | list | np.ndarray), "Return two arrays: bias² and variance."
    bias2, variance = result
    assert close(bias2, [4, 1, 0]), "Predictions of 1 and 3 for a true value of 0 have a bias² of 4."
    assert close(variance, [1, 0, 9]), "Predictions of 1 and 3 have a variance of 1."


@public("A")
def three_degrees(predictions, parts):
    """Each degree has its predictions and its table of parts"""
    for degree in (1, 3, 9):
        assert degree in predictions and degree in parts, f"`predictions` and `parts` need the key {degree}."
        assert np.shape(predictions[degree]) == (50, 200), f"`predictions[{degree}]` should be 50 × 200."
        assert_errors(parts[degree], f"parts[{degree}]", ["bias2", "variance", "noise", "total"])
        assert len(parts[degree]) == 200, f"`parts[{degree}]` needs a row for each grid point."


@public("B")
def shuffle_tables(cv_mse, cv_summary):
    """Each K has an error for at least ten shuffles, and a summary"""
    assert_errors(cv_mse, "cv_mse", [5, 10, 350])
    assert len(cv_mse) >= 10, "`cv_mse` needs a row for each of at least ten shuffles."
    assert_errors(cv_summary, "cv_summary", ["K", "mean", "sd"])
    assert len(cv_summary) == 3, "`cv_summary` needs a row for each K."


@public("C")
def split_sizes(X_train, X_test, y_train, y_test):
    """There are 280 training rows and 70 held-out rows"""
    sizes = [len(part) for part in (X_train, X_test, y_train, y_test)]
    assert sizes == [280, 70, 280, 70], f"`X_train`, `X_test`, `y_train` and `y_test` have {sizes} rows."


@public("C")
def sweep_tables(forest_mse, xgb_mse):
    """Both ensembles have an error for each size and depth"""
    for name, table in (("forest_mse", forest_mse), ("xgb_mse", xgb_mse)):
        assert_errors(table, name, [2, 4, 8])
        assert set(table.index) == {1, 5, 10, 50, 100, 500}, f"The index of `{name}` should be `TREES`."


@public("F")
def shift_errors(shift_rmse, fold_rmse):
    """There is an RMSE for each temperature and each kind of fold (optional)"""
    for key in (400, 600):
        assert shift_rmse.get(key, 0) > 0, f"`shift_rmse` needs a positive RMSE under {key}."
    for key in ("random", "by temperature"):
        assert fold_rmse.get(key, 0) > 0, f"`fold_rmse` needs a positive RMSE under '{key}'."
