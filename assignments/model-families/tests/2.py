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

@test_case(name='There are seven errors and eight weights for each penalty')
def curves_and_weights_have_their_lengths(ridge_rmse, lasso_rmse, ridge_weights, lasso_weights):
    assert ridge_rmse is not None and ridge_rmse is not ..., 'ridge_rmse has no value yet'
    assert lasso_rmse is not None and lasso_rmse is not ..., 'lasso_rmse has no value yet'
    assert ridge_weights is not None and ridge_weights is not ..., 'ridge_weights has no value yet'
    assert lasso_weights is not None and lasso_weights is not ..., 'lasso_weights has no value yet'
    assert np.shape(ridge_rmse) == np.shape(lasso_rmse) == (7,), 'Average over the folds: one RMSE an alpha.'
    assert min(ridge_rmse) > 0, "scikit-learn's scores are negated errors, so change their sign."
    assert np.size(ridge_weights) == np.size(lasso_weights) == 8, 'Use degree 8, without the bias column.'

OK_FORMAT = False
name = "2"
points = 0
