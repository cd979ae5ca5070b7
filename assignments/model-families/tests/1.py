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

@test_case(name='`polynomial_rmse` has degrees 1, 2 and 3, and falls')
def each_degree_has_an_error(polynomial_rmse):
    assert polynomial_rmse is not None and polynomial_rmse is not ..., 'polynomial_rmse has no value yet'
    assert sorted(polynomial_rmse) == [1, 2, 3], 'Use the degrees as keys.'
    assert polynomial_rmse[1] > polynomial_rmse[3], 'A cubic should fit its training points better than a line.'

OK_FORMAT = False
name = "1"
points = 0
