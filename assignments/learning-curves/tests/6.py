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

@test_case(name='`learning_curve` has eight rows and the five columns')
def learning_curve_has_a_row_a_size(learning_curve):
    assert learning_curve is not None and learning_curve is not ..., 'learning_curve has no value yet'
    assert len(learning_curve) == 8, 'Add one row for each size in `TRAIN_SIZES`.'
    for column in ['size', 'train_loss', 'train_accuracy', 'val_loss', 'val_accuracy']:
        assert column in learning_curve, f'`learning_curve` has no column `{column}`.'

OK_FORMAT = False
name = "6"
points = 0
