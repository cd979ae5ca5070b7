from otter.test_files import test_case

import numpy as np

import pandas as pd

def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f'`{name}` should be a DataFrame.'
    for column in columns:
        assert column in table.columns, f'`{name}` needs the column `{column}`.'
    for row in rows:
        assert row in table.index, f'`{name}` needs the row `{row}`.'

@test_case(name='The search has ten configurations of a two-step pipeline')
def ten_configurations(pipeline, grids, search):
    assert pipeline is not None and pipeline is not ..., 'pipeline has no value yet'
    assert grids is not None and grids is not ..., 'grids has no value yet'
    assert search is not None and search is not ..., 'search has no value yet'
    from sklearn.model_selection import GridSearchCV, ParameterGrid
    assert list(pipeline.named_steps) == ['scale', 'model'], 'Name the steps `scale` and `model`.'
    count = len(ParameterGrid(grids))
    assert count == 10, f'`grids` holds {count} configurations.'
    assert isinstance(search, GridSearchCV), '`search` should be a GridSearchCV.'

@test_case(name='Both loops have three folds')
def three_folds(inner, outer, outer_splits):
    assert inner is not None and inner is not ..., 'inner has no value yet'
    assert outer is not None and outer is not ..., 'outer has no value yet'
    assert outer_splits is not None and outer_splits is not ..., 'outer_splits has no value yet'
    assert inner.get_n_splits() == outer.get_n_splits() == 3, '`inner` and `outer` need 3 folds each.'
    assert isinstance(outer_splits, list | tuple), 'Make `outer_splits` a list: a generator works only once.'
    assert len(outer_splits) == 3, '`outer_splits` should hold three pairs.'

OK_FORMAT = False
name = "2"
points = 0
