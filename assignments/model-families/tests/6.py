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

@test_case(name='The second derivative of t\xb3 is 6t')
def cube_has_its_curvature(curvature):
    assert curvature is not None and curvature is not ..., 'curvature has no value yet'
    bend = curvature(lambda t: t ** 3, torch.tensor([[1.0], [2.0]], dtype=torch.float64))
    assert close(bend.detach(), [6, 12]), 'Differentiate twice.'
    assert bend.requires_grad, 'Pass `create_graph=True` both times, or the residual cannot be trained on.'

OK_FORMAT = False
name = "6"
points = 0
