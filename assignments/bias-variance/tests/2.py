from otter.test_files import test_case

import numpy as np

from typing import Any
import numpy as np

def close(got: Any, wanted: Any, rel: float = 1e-3, margin: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree. Lists, Series and single columns compare alike."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=rel, atol=margin))

@test_case(name='`draw_sample` returns n points of the target')
def sample_lies_on_the_target(draw_sample):
    assert draw_sample is not None and draw_sample is not ..., 'draw_sample has no value yet'
    x, y = draw_sample(6, np.random.default_rng(0))
    assert np.shape(x) == np.shape(y) == (6,), 'Return two one-dimensional arrays of length n.'
    assert close(y, np.sin(np.pi * x)), 'The labels should be `target(x)`.'

@test_case(name='Missing two points by 1 and by 3 is an error of 5')
def in_sample_error_is_a_mean(in_sample_error):
    assert in_sample_error is not None and in_sample_error is not ..., 'in_sample_error has no value yet'
    error = in_sample_error((0.0, 0.0), np.array([0.0, 1.0]), np.array([1.0, 3.0]))
    assert close(error, 5), 'Take the mean of the squared differences.'

OK_FORMAT = False
name = "2"
points = 0
