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

@test_case(name='There is an RMSE for each temperature and each kind of fold (optional)')
def shift_errors(shift_rmse, fold_rmse):
    assert shift_rmse is not None and shift_rmse is not ..., 'shift_rmse has no value yet'
    assert fold_rmse is not None and fold_rmse is not ..., 'fold_rmse has no value yet'
    for key in (400, 600):
        assert shift_rmse.get(key, 0) > 0, f'`shift_rmse` needs a positive RMSE under {key}.'
    for key in ('random', 'by temperature'):
        assert fold_rmse.get(key, 0) > 0, f"`fold_rmse` needs a positive RMSE under '{key}'."

OK_FORMAT = False
name = "F"
points = 0
