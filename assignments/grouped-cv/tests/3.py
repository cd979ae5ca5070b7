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

@test_case(name='Each model has an RMSE on five random folds')
def random_table(random_folds, random_rmse):
    assert random_folds is not None and random_folds is not ..., 'random_folds has no value yet'
    assert random_rmse is not None and random_rmse is not ..., 'random_rmse has no value yet'
    assert_five_folds(random_folds, 'random_folds')
    assert_errors(random_rmse, 'random_rmse', MODELS, 5)

OK_FORMAT = False
name = "3"
points = 0
