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

@test_case(name='`hidden_accuracy` has the four sizes, and `best_hidden` is one of them')
def each_hidden_size_has_an_accuracy(hidden_accuracy, best_hidden):
    assert hidden_accuracy is not None and hidden_accuracy is not ..., 'hidden_accuracy has no value yet'
    assert best_hidden is not None and best_hidden is not ..., 'best_hidden has no value yet'
    assert sorted(hidden_accuracy) == [2, 8, 32, 128], 'Use the sizes in `HIDDEN_SIZES` as keys.'
    assert best_hidden in hidden_accuracy, '`best_hidden` should be a size, not a position or an accuracy.'

OK_FORMAT = False
name = "8"
points = 0
