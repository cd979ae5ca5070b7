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

@test_case(name='The band narrows from 2 to 5 to 20 points')
def band_narrows(mean_std):
    assert mean_std is not None and mean_std is not ..., 'mean_std has no value yet'
    assert sorted(mean_std) == [2, 5, 20], 'Use the numbers of points as keys.'
    assert mean_std[2] > mean_std[5] > mean_std[20], 'More points should leave less doubt.'

OK_FORMAT = False
name = "7"
points = 0
