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

@test_case(name='`dataset` holds 938 rows as tensors')
def dataset_holds_tensors(dataset):
    assert dataset is not None and dataset is not ..., 'dataset has no value yet'
    assert len(dataset) == 938, '`len(dataset)` should be the number of indents.'
    assert dataset.X.shape == (938, 2), '`X` needs one row an indent, and two columns.'
    assert dataset.X.dtype == torch.float32, '`X` should be float32.'
    assert dataset.y.dtype == torch.int64, '`y` should be int64.'
    assert len(dataset[0]) == 2, '`dataset[0]` should be a pair: the features and the label.'

OK_FORMAT = False
name = "1"
points = 0
