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

@test_case(name='`tree_curve` covers `T_fine`, and takes the values in `tree_levels`')
def tree_curve_covers_the_fine_grid(tree_curve, tree_levels):
    assert tree_curve is not None and tree_curve is not ..., 'tree_curve has no value yet'
    assert tree_levels is not None and tree_levels is not ..., 'tree_levels has no value yet'
    assert len(tree_curve) == 201, 'Predict on `T_fine`.'
    assert len(tree_levels) == len(np.unique(tree_curve)), 'List each distinct value once.'

OK_FORMAT = False
name = "3"
points = 0
