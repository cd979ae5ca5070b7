from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='There is a fitted search and a row of results for each outer fold')
def nested_results(nested, outer_results):
    assert nested is not None and nested is not ..., 'nested has no value yet'
    assert outer_results is not None and outer_results is not ..., 'outer_results has no value yet'
    assert 'estimator' in nested, 'Keep the fitted searches, with `return_estimator=True`.'
    columns = ['fold', 'outer RMSE', 'selected inner RMSE', 'selected family']
    assert_table(outer_results, 'outer_results', columns)
    assert len(outer_results) == 3, '`outer_results` should have three rows.'
    assert (outer_results[columns[1:3]] > 0).all(axis=None), 'An RMSE is positive. Undo the minus sign.'

OK_FORMAT = False
name = "3"
points = 0
