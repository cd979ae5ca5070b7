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

@test_case(name='The winner is named, and has a prediction for each test row')
def final_scores(winner, final_model, pred_test, y_test, test_rmse, baseline_rmse):
    assert winner is not None and winner is not ..., 'winner has no value yet'
    assert final_model is not None and final_model is not ..., 'final_model has no value yet'
    assert pred_test is not None and pred_test is not ..., 'pred_test has no value yet'
    assert y_test is not None and y_test is not ..., 'y_test has no value yet'
    assert test_rmse is not None and test_rmse is not ..., 'test_rmse has no value yet'
    assert baseline_rmse is not None and baseline_rmse is not ..., 'baseline_rmse has no value yet'
    assert winner in MODELS, '`winner` should be one of the keys of `models`.'
    assert hasattr(final_model, 'predict'), '`final_model` should be a fitted model.'
    assert len(pred_test) == len(y_test), '`pred_test` should have a value for each test row.'
    assert test_rmse > 0 and baseline_rmse > 0, 'An RMSE is positive.'

OK_FORMAT = False
name = "6"
points = 0
