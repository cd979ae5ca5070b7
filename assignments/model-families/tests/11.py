from otter.test_files import test_case

import numpy as np

import torch

from typing import Any
import numpy as np

def close(got: Any, wanted: Any, rel: float = 1e-3, margin: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree. Lists, Series and single columns compare alike."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=rel, atol=margin))

@test_case(name='The lag table has 597 rows, split into 477 and 120')
def lag_table_has_its_shape(lag_table, X_train, X_test):
    assert lag_table is not None and lag_table is not ..., 'lag_table has no value yet'
    assert X_train is not None and X_train is not ..., 'X_train has no value yet'
    assert X_test is not None and X_test is not ..., 'X_test has no value yet'
    assert lag_table.shape == (597, 8), 'Expect `minute`, `temperature` and six lags, less three rows.'
    assert (X_train.shape, X_test.shape) == ((477, 6), (120, 6)), 'The features are the six lag columns.'

OK_FORMAT = False
name = "11"
points = 0
