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

@test_case(name='`history` has 100 rows and the four columns')
def history_has_a_row_an_epoch(history):
    assert history is not None and history is not ..., 'history has no value yet'
    assert len(history) == 100, 'Add one row after each epoch, not after each batch.'
    for column in ['train_loss', 'train_accuracy', 'val_loss', 'val_accuracy']:
        assert column in history, f'`history` has no column `{column}`.'
    assert np.max(history['val_accuracy']) <= 1, 'Give accuracy as a share, not a percentage.'

OK_FORMAT = False
name = "4"
points = 0
