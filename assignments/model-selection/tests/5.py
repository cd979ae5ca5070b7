from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='Each of the five descriptors was shuffled ten times')
def importance_shape(importance):
    assert importance is not None and importance is not ..., 'importance has no value yet'
    assert hasattr(importance, 'importances'), 'Keep the whole result of `permutation_importance`.'
    assert np.shape(importance.importances) == (5, 10), 'Use all five descriptors and `n_repeats=10`.'

OK_FORMAT = False
name = "5"
points = 0
