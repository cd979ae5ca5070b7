from otter.test_files import test_case

import numpy as np

from typing import Any
import numpy as np

def close(got: Any, wanted: Any, rel: float = 1e-3, margin: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree. Lists, Series and single columns compare alike."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=rel, atol=margin))

@test_case(name='`error_curves` has one row for each N, and the four columns')
def curves_are_indexed_by_n(error_curves, fit_constant):
    assert error_curves is not None and error_curves is not ..., 'error_curves has no value yet'
    assert fit_constant is not None and fit_constant is not ..., 'fit_constant has no value yet'
    table = error_curves(fit_constant, [2, 6], 20, np.random.default_rng(0))
    assert list(table.index) == [2, 6], 'Use the sizes as the index.'
    assert {'e_in', 'e_out', 'bias2', 'variance'} <= set(table.columns), 'A column is missing.'

OK_FORMAT = False
name = "4"
points = 0
