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

@test_case(name='Each K has an error for at least ten shuffles, and a summary')
def shuffle_tables(cv_mse, cv_summary):
    assert cv_mse is not None and cv_mse is not ..., 'cv_mse has no value yet'
    assert cv_summary is not None and cv_summary is not ..., 'cv_summary has no value yet'
    assert_errors(cv_mse, 'cv_mse', [5, 10, 350])
    assert len(cv_mse) >= 10, '`cv_mse` needs a row for each of at least ten shuffles.'
    assert_errors(cv_summary, 'cv_summary', ['K', 'mean', 'sd'])
    assert len(cv_summary) == 3, '`cv_summary` needs a row for each K.'

OK_FORMAT = False
name = "B"
points = 0
