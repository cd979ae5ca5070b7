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

@test_case(name='Labels are exact when `noise` is 0, and not otherwise')
def no_noise_gives_exact_labels(draw_noisy_sample):
    assert draw_noisy_sample is not None and draw_noisy_sample is not ..., 'draw_noisy_sample has no value yet'
    x, y = draw_noisy_sample(6, 0.0, np.random.default_rng(0))
    assert close(y, np.sin(np.pi * x)), 'With no noise the labels should be `target(x)`.'
    x, y = draw_noisy_sample(6, 0.5, np.random.default_rng(0))
    assert not close(y, np.sin(np.pi * x)), 'Add the noise to the labels.'

OK_FORMAT = False
name = "5"
points = 0
