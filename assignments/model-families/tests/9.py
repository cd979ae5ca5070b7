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

@test_case(name='Both dictionaries have the four families')
def each_family_has_its_figures(inside_rmse, pressure_at_300):
    assert inside_rmse is not None and inside_rmse is not ..., 'inside_rmse has no value yet'
    assert pressure_at_300 is not None and pressure_at_300 is not ..., 'pressure_at_300 has no value yet'
    names = {'polynomial', 'tree', 'network', 'gp'}
    assert set(inside_rmse) == set(pressure_at_300) == names, 'Use the keys of `families`.'

OK_FORMAT = False
name = "9"
points = 0
