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

@test_case(name='The scaled network has the smaller error')
def scaling_helps(raw_rmse, scaled_rmse):
    assert raw_rmse is not None and raw_rmse is not ..., 'raw_rmse has no value yet'
    assert scaled_rmse is not None and scaled_rmse is not ..., 'scaled_rmse has no value yet'
    assert 0 <= scaled_rmse < raw_rmse, 'Put a `StandardScaler` before the second network.'

OK_FORMAT = False
name = "5"
points = 0
