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

@test_case(name='decompose works on two training sets and three points')
def small_decomposition(decompose):
    assert decompose is not None and decompose is not ..., 'decompose has no value yet'
    result = decompose(np.array([[1.0, 0.0, 2.0], [3.0, 0.0, 8.0]]), np.array([0.0, 1.0, 5.0]))
    assert isinstance(result, tuple | list | np.ndarray), 'Return two arrays: bias\xb2 and variance.'
    bias2, variance = result
    assert close(bias2, [4, 1, 0]), 'Predictions of 1 and 3 for a true value of 0 have a bias\xb2 of 4.'
    assert close(variance, [1, 0, 9]), 'Predictions of 1 and 3 have a variance of 1.'

@test_case(name='Each degree has its predictions and its table of parts')
def three_degrees(predictions, parts):
    assert predictions is not None and predictions is not ..., 'predictions has no value yet'
    assert parts is not None and parts is not ..., 'parts has no value yet'
    for degree in (1, 3, 9):
        assert degree in predictions and degree in parts, f'`predictions` and `parts` need the key {degree}.'
        assert np.shape(predictions[degree]) == (50, 200), f'`predictions[{degree}]` should be 50 \xd7 200.'
        assert_errors(parts[degree], f'parts[{degree}]', ['bias2', 'variance', 'noise', 'total'])
        assert len(parts[degree]) == 200, f'`parts[{degree}]` needs a row for each grid point.'

OK_FORMAT = False
name = "A"
points = 0
