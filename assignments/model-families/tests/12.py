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

@test_case(name='`forecast_cv` has a positive error for degrees 1, 2 and 3')
def each_forecaster_has_an_error(forecast_cv, best_degree):
    assert forecast_cv is not None and forecast_cv is not ..., 'forecast_cv has no value yet'
    assert best_degree is not None and best_degree is not ..., 'best_degree has no value yet'
    assert sorted(forecast_cv) == [1, 2, 3], 'Use the degrees as keys.'
    assert forecast_cv[best_degree] > 0, "scikit-learn's scores are negated errors, so change their sign."

OK_FORMAT = False
name = "12"
points = 0
