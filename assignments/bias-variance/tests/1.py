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

@test_case(name='The fits through (0, 1) and (1, 3) are right')
def fits_return_slope_and_intercept(fit_constant, fit_line):
    assert fit_constant is not None and fit_constant is not ..., 'fit_constant has no value yet'
    assert fit_line is not None and fit_line is not ..., 'fit_line has no value yet'
    x, y = (np.array([0.0, 1.0]), np.array([1.0, 3.0]))
    assert close(fit_constant(x, y), (0, 2)), '`fit_constant` should return (0, 2).'
    assert close(fit_line(x, y), (2, 1)), '`fit_line` should return (2, 1): the slope comes first.'

@test_case(name='The hypothesis h = 0 has an error of 0.5')
def zero_has_an_error_of_a_half(out_of_sample_error):
    assert out_of_sample_error is not None and out_of_sample_error is not ..., 'out_of_sample_error has no value yet'
    assert close(out_of_sample_error((0.0, 0.0)), 0.5, rel=0.02), 'Take the mean of the squared differences.'

OK_FORMAT = False
name = "1"
points = 0
