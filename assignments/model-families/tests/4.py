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

@test_case(name='The unit 3 relu(2x - 1) gives 0, 3 and 9 at x = 0, 1 and 2')
def one_relu_unit_is_a_hinge(unit_outputs):
    assert unit_outputs is not None and unit_outputs is not ..., 'unit_outputs has no value yet'
    units = unit_outputs(np.arange(3.0), np.array([2.0]), np.array([-1.0]), np.array([3.0]), 'relu')
    assert np.shape(units) == (3, 1), 'Return one row for each x and one column for each unit.'
    assert close(units, [0, 3, 9]), 'Apply the activation to w x + b, and then multiply by v.'

OK_FORMAT = False
name = "4"
points = 0
