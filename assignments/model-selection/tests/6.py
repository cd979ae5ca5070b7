from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='The final search is fitted, and its winner is named')
def frozen_model(final_search, best_model, selected_family):
    assert final_search is not None and final_search is not ..., 'final_search has no value yet'
    assert best_model is not None and best_model is not ..., 'best_model has no value yet'
    assert selected_family is not None and selected_family is not ..., 'selected_family has no value yet'
    assert hasattr(final_search, 'best_estimator_'), '`final_search` has not been fitted.'
    assert hasattr(best_model, 'named_steps'), '`best_model` should be the whole pipeline.'
    assert isinstance(selected_family, str), '`selected_family` should be a string.'

OK_FORMAT = False
name = "6"
points = 0
