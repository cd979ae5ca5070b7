from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='There is a prediction for each test row, and a table of scores')
def final_scores(baseline, pred_test, y_test, test_results):
    assert baseline is not None and baseline is not ..., 'baseline has no value yet'
    assert pred_test is not None and pred_test is not ..., 'pred_test has no value yet'
    assert y_test is not None and y_test is not ..., 'y_test has no value yet'
    assert test_results is not None and test_results is not ..., 'test_results has no value yet'
    assert hasattr(baseline, 'constant_'), '`baseline` should be a fitted DummyRegressor.'
    assert len(pred_test) == len(y_test), '`pred_test` should have a value for each test row.'
    assert_table(test_results, 'test_results', ['MAE', 'RMSE', 'R2'], ['frozen candidate', 'mean baseline'])

OK_FORMAT = False
name = "7"
points = 0
