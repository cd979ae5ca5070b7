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

@test_case(name='Bias\xb2 and variance add up to `e_out`')
def decomposition_adds_up(decompose, fit_constant):
    assert decompose is not None and decompose is not ..., 'decompose has no value yet'
    assert fit_constant is not None and fit_constant is not ..., 'fit_constant has no value yet'
    samples = [(x, np.sin(np.pi * x)) for x in np.random.default_rng(0).uniform(-1, 1, (200, 2))]
    parts = decompose(fit_constant, samples)
    for key in ['e_in', 'e_out', 'bias2', 'variance']:
        assert key in parts, f'The result has no `{key}`.'
    assert close(parts['bias2'] + parts['variance'], parts['e_out'], rel=0.01), 'The identity does not hold.'

OK_FORMAT = False
name = "3"
points = 0
