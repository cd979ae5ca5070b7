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

@test_case(name='One point at y = 0 has the log density of a standard normal')
def one_point_has_a_normal_density(log_marginal_likelihood):
    assert log_marginal_likelihood is not None and log_marginal_likelihood is not ..., 'log_marginal_likelihood has no value yet'
    value = log_marginal_likelihood(np.array([[1.0]]), np.array([0.0]), 1.0)
    assert close(value, -0.5 * np.log(2 * np.pi)), 'Check the constant term.'

OK_FORMAT = False
name = "8"
points = 0
