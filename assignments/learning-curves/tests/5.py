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

@test_case(name='`network_map` holds a class for each grid point')
def network_map_holds_classes(network_map):
    assert network_map is not None and network_map is not ..., 'network_map has no value yet'
    assert np.shape(network_map) == (100, 100), 'Reshape the predictions to the shape of `grid_modulus`.'
    assert set(np.unique(network_map)) <= {0, 1, 2, 3}, 'Take the class with the highest score.'

OK_FORMAT = False
name = "5"
points = 0
