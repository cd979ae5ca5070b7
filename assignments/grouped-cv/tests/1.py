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

MODELS = ['mean', 'line', 'line + features', 'tree', 'MLP', 'GP']

def assert_errors(table, name, columns, length):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    assert set(columns) <= set(table.columns), f'`{name}` needs the columns {columns}.'
    assert len(table) == length, f'`{name}` has {len(table)} rows, and should have {length}.'
    assert (table[columns] >= 0).all(axis=None), f'`{name}` has a negative RMSE. Undo the minus sign.'

def assert_five_folds(folds, name):
    assert isinstance(folds, list | tuple), f'Make `{name}` a list: a generator works only once.'
    assert len(folds) == 5, f'`{name}` should hold five (training, validation) pairs.'

@test_case(name='The 1,030 rows form 427 mixes')
def mixes(groups):
    assert groups is not None and groups is not ..., 'groups has no value yet'
    assert len(groups) == 1030, '`groups` should have an entry for each row.'
    assert len(set(groups)) == 427, f'You have {len(set(groups))} mixes. Group by all seven ingredients only.'

@test_case(name='Both parts have eight columns, and every row is in one of them')
def split_shapes(X_dev, X_test, y_dev, y_test, groups_dev):
    assert X_dev is not None and X_dev is not ..., 'X_dev has no value yet'
    assert X_test is not None and X_test is not ..., 'X_test has no value yet'
    assert y_dev is not None and y_dev is not ..., 'y_dev has no value yet'
    assert y_test is not None and y_test is not ..., 'y_test has no value yet'
    assert groups_dev is not None and groups_dev is not ..., 'groups_dev has no value yet'
    assert np.shape(X_dev)[1] == np.shape(X_test)[1] == 8, 'Use the seven ingredients and `age`.'
    assert len(X_dev) + len(X_test) == 1030, 'The two parts should have 1,030 rows in all.'
    assert len(X_dev) == len(y_dev) == len(groups_dev), '`X_dev`, `y_dev` and `groups_dev` differ in length.'
    assert len(X_test) == len(y_test), '`X_test` and `y_test` differ in length.'

OK_FORMAT = False
name = "1"
points = 0
