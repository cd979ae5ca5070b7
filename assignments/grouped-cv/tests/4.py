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

@test_case(name='Each model has an RMSE on five grouped folds, and a row in the comparison')
def grouped_table(grouped_folds, grouped_rmse, comparison):
    assert grouped_folds is not None and grouped_folds is not ..., 'grouped_folds has no value yet'
    assert grouped_rmse is not None and grouped_rmse is not ..., 'grouped_rmse has no value yet'
    assert comparison is not None and comparison is not ..., 'comparison has no value yet'
    assert_five_folds(grouped_folds, 'grouped_folds')
    assert_errors(grouped_rmse, 'grouped_rmse', MODELS, 5)
    assert_errors(comparison, 'comparison', ['random', 'grouped'], 6)
    assert set(comparison.index) == set(MODELS), 'The index of `comparison` should be the keys of `models`.'

OK_FORMAT = False
name = "4"
points = 0
