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

@test_case(name='There are 120 forecasts and two positive errors')
def forecast_covers_the_last_rows(forecast, forecast_rmse, persistence_rmse):
    assert forecast is not None and forecast is not ..., 'forecast has no value yet'
    assert forecast_rmse is not None and forecast_rmse is not ..., 'forecast_rmse has no value yet'
    assert persistence_rmse is not None and persistence_rmse is not ..., 'persistence_rmse has no value yet'
    assert len(forecast) == 120, 'Predict the test rows.'
    assert forecast_rmse > 0 and persistence_rmse > 0, 'Persistence predicts `temperature_1`.'

OK_FORMAT = False
name = "13"
points = 0
