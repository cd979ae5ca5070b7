from otter.test_files import test_case

import numpy as np

import pandas as pd

from typing import Any
import numpy as np

def close(got: Any, wanted: Any, rel: float = 1e-3, margin: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree. Lists, Series and single columns compare alike."""
    try:
        a, b = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=rel, atol=margin))

MODELS = ['mean', 'line', 'line + features', 'tree', 'MLP', 'GP']

def assert_errors(table, name, columns, length):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    assert set(columns) <= set(table.columns), f'`{name}` needs the columns {columns}.'
    assert len(table) == length, f'`{name}` has {len(table)} rows, and should have {length}.'
    assert (table[columns] >= 0).all(axis=None), f'`{name}` has a negative RMSE. Undo the minus sign.'

def assert_five_folds(folds, name):
    assert isinstance(folds, list | tuple), f'Make `{name}` a list: a generator works only once.'
    assert len(folds) == 5, f'`{name}` should hold five (training, validation) pairs.'

@test_case(name='add_features works on the first row of the table')
def features_of_one_row(add_features, concrete):
    assert add_features is not None and add_features is not ..., 'add_features has no value yet'
    assert concrete is not None and concrete is not ..., 'concrete has no value yet'
    row = concrete.iloc[:1, :8].copy()
    extended = add_features(row)
    assert isinstance(extended, pd.DataFrame), '`add_features` should return a DataFrame.'
    assert row.shape[1] == 8, '`add_features` changed the table that it was given. Work on a copy.'
    assert close(extended.get('log_age'), 3.3322), 'At 28 days, `log_age` should be 3.33.'
    assert close(extended.get('water_cement'), 0.3), '162 kg of water to 540 kg of cement is a ratio of 0.3.'

@test_case(name='There is a model under each of the six keys')
def six_models(models):
    assert models is not None and models is not ..., 'models has no value yet'
    assert isinstance(models, dict), '`models` should be a dictionary.'
    for name in MODELS:
        assert hasattr(models.get(name), 'fit'), f"`models` needs a model under the key '{name}'."

OK_FORMAT = False
name = "2"
points = 0
