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

@test_case(name='A network turns two inputs into four scores')
def network_gives_four_scores(make_network):
    assert make_network is not None and make_network is not ..., 'make_network has no value yet'
    with torch.random.fork_rng():
        assert make_network(5)(torch.zeros(3, 2)).shape == (3, 4), 'Three rows should give 3 \xd7 4 scores.'

OK_FORMAT = False
name = "3"
points = 0
