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

@test_case(name='There is a reference level, and a table for each curve')
def curve_tables(boosted_rmse, depth_curve, line_curve, tree_curve):
    assert boosted_rmse is not None and boosted_rmse is not ..., 'boosted_rmse has no value yet'
    assert depth_curve is not None and depth_curve is not ..., 'depth_curve has no value yet'
    assert line_curve is not None and line_curve is not ..., 'line_curve has no value yet'
    assert tree_curve is not None and tree_curve is not ..., 'tree_curve has no value yet'
    assert np.ndim(boosted_rmse) == 0 and boosted_rmse > 0, '`boosted_rmse` should be one positive number.'
    assert_errors(depth_curve, 'depth_curve', ['depth', 'train', 'validation'], 10)
    assert_errors(line_curve, 'line_curve', ['rows', 'train', 'validation'], 5)
    assert_errors(tree_curve, 'tree_curve', ['rows', 'train', 'validation'], 5)

OK_FORMAT = False
name = "5"
points = 0
