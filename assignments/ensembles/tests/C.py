from otter.test_files import test_case

import numpy as np

import pandas as pd

from typing import Any
import numpy as np

def close(got: Any, wanted: Any, rel: float = 1e-3, margin: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree. Lists, Series and single columns compare alike."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=rel, atol=margin))

def assert_errors(table, name, columns):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    assert set(columns) <= set(table.columns), f'`{name}` needs the columns {columns}.'
    assert (table[columns] >= 0).all(axis=None), f'`{name}` has a missing or negative value.'

@test_case(name='There are 280 training rows and 70 held-out rows')
def split_sizes(X_train, X_test, y_train, y_test):
    assert X_train is not None and X_train is not ..., 'X_train has no value yet'
    assert X_test is not None and X_test is not ..., 'X_test has no value yet'
    assert y_train is not None and y_train is not ..., 'y_train has no value yet'
    assert y_test is not None and y_test is not ..., 'y_test has no value yet'
    sizes = [len(part) for part in (X_train, X_test, y_train, y_test)]
    assert sizes == [280, 70, 280, 70], f'`X_train`, `X_test`, `y_train` and `y_test` have {sizes} rows.'

@test_case(name='Both ensembles have an error for each size and depth')
def sweep_tables(forest_mse, xgb_mse):
    assert forest_mse is not None and forest_mse is not ..., 'forest_mse has no value yet'
    assert xgb_mse is not None and xgb_mse is not ..., 'xgb_mse has no value yet'
    for name, table in (('forest_mse', forest_mse), ('xgb_mse', xgb_mse)):
        assert_errors(table, name, [2, 4, 8])
        assert set(table.index) == {1, 5, 10, 50, 100, 500}, f'The index of `{name}` should be `TREES`.'

OK_FORMAT = False
name = "C"
points = 0
