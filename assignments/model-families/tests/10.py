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

@test_case(name='Each path starts at zero and has one row a step')
def paths_start_at_zero(paths):
    assert paths is not None and paths is not ..., 'paths has no value yet'
    for name, path in paths.items():
        assert np.ndim(path) == 2 and (not np.any(path[0])), f'{name}: the first row should be w = 0. Keep copies.'
    assert len(paths['Adam']) == 201, '200 steps give 201 rows.'

OK_FORMAT = False
name = "10"
points = 0
