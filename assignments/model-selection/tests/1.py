from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='X has five columns, and a row for each compound')
def five_descriptors(features, X, y):
    assert features is not None and features is not ..., 'features has no value yet'
    assert X is not None and X is not ..., 'X has no value yet'
    assert y is not None and y is not ..., 'y has no value yet'
    assert len(features) == 5, '`features` should list five column names.'
    assert np.shape(X) == (1128, 5), f'`X` has the shape {np.shape(X)}, and should have (1128, 5).'
    assert len(y) == 1128, '`y` should have a value for each compound.'

@test_case(name='There are 902 development rows and 226 test rows')
def split_sizes(X_dev, X_test, y_dev, y_test):
    assert X_dev is not None and X_dev is not ..., 'X_dev has no value yet'
    assert X_test is not None and X_test is not ..., 'X_test has no value yet'
    assert y_dev is not None and y_dev is not ..., 'y_dev has no value yet'
    assert y_test is not None and y_test is not ..., 'y_test has no value yet'
    sizes = [len(part) for part in (X_dev, X_test, y_dev, y_test)]
    assert sizes == [902, 226, 902, 226], f'`X_dev`, `X_test`, `y_dev` and `y_test` have {sizes} rows.'

OK_FORMAT = False
name = "1"
points = 0
