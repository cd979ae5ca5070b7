from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='There are three outer scores, a fitted search and a test score (optional)')
def classifier_scores(cancer_outer, cancer_search, cancer_test):
    assert cancer_outer is not None and cancer_outer is not ..., 'cancer_outer has no value yet'
    assert cancer_search is not None and cancer_search is not ..., 'cancer_search has no value yet'
    assert cancer_test is not None and cancer_test is not ..., 'cancer_test has no value yet'
    assert len(cancer_outer) == 3, '`cancer_outer` should hold three scores.'
    assert hasattr(cancer_search, 'best_estimator_'), '`cancer_search` has not been fitted.'
    assert 0 <= cancer_test <= 1, 'A balanced accuracy lies between 0 and 1.'

OK_FORMAT = False
name = "9"
points = 0
