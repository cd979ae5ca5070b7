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

@test_case(name='The three results are numbers between 0 and 1')
def final_figures_are_shares(test_accuracy, test_baseline, standard_error):
    assert test_accuracy is not None and test_accuracy is not ..., 'test_accuracy has no value yet'
    assert test_baseline is not None and test_baseline is not ..., 'test_baseline has no value yet'
    assert standard_error is not None and standard_error is not ..., 'standard_error has no value yet'
    assert all((0 < value < 1 for value in [test_accuracy, test_baseline, standard_error])), 'Use shares.'

OK_FORMAT = False
name = "9"
points = 0
