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

@test_case(name='The parts have 750, 93 and 95 rows')
def parts_have_their_sizes(train_set, val_set, test_set):
    assert train_set is not None and train_set is not ..., 'train_set has no value yet'
    assert val_set is not None and val_set is not ..., 'val_set has no value yet'
    assert test_set is not None and test_set is not ..., 'test_set has no value yet'
    sizes = [len(train_set), len(val_set), len(test_set)]
    assert sizes == [750, 93, 95], f'Yours have {sizes}.'

@test_case(name='`standardise` treats a row alike in any batch')
def standardise_keeps_its_statistics(standardise, dataset):
    assert standardise is not None and standardise is not ..., 'standardise has no value yet'
    assert dataset is not None and dataset is not ..., 'dataset has no value yet'
    assert close(standardise(dataset.X[:5]), standardise(dataset.X[:50])[:5], margin=1e-05), 'Compute the mean and standard deviation once, from the training rows, and not from the argument.'

OK_FORMAT = False
name = "2"
points = 0
