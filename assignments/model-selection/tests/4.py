from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='The summary has the mean and spread of both RMSEs')
def baseline_summary(outer_results, summary):
    assert outer_results is not None and outer_results is not ..., 'outer_results has no value yet'
    assert summary is not None and summary is not ..., 'summary has no value yet'
    assert_table(outer_results, 'outer_results', ['baseline RMSE'])
    assert_table(summary, 'summary', ['outer RMSE', 'baseline RMSE'], ['mean', 'std'])
    assert (outer_results['baseline RMSE'] > 0).all(), 'An RMSE is positive. Undo the minus sign.'

OK_FORMAT = False
name = "4"
points = 0
