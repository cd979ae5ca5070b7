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

@test_case(name='`knn_accuracy` is a share, and `knn_map` covers the grid')
def knn_results_have_their_shapes(knn_accuracy, knn_map):
    assert knn_accuracy is not None and knn_accuracy is not ..., 'knn_accuracy has no value yet'
    assert knn_map is not None and knn_map is not ..., 'knn_map has no value yet'
    assert 0 <= knn_accuracy <= 1, 'Give accuracy as a share.'
    assert np.shape(knn_map) == (100, 100), 'Reshape the predictions to the shape of `grid_modulus`.'

OK_FORMAT = False
name = "7"
points = 0
