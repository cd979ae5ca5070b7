"""Names and shapes, for the student to check as they work. These carry no points."""

import numpy as np
import pandas as pd

from autograder.checks import public


def assert_table(table, name, columns, rows=()):
    assert isinstance(table, pd.DataFrame), f"`{name}` should be a DataFrame."
    for column in columns:
        assert column in table.columns, f"`{name}` needs the column `{column}`."
    for row in rows:
        assert row in table.index, f"`{name}` needs the row `{row}`."


@public(1)
def five_descriptors(features, X, y):
    """X has five columns, and a row for each compound"""
    assert len(features) == 5, "`features` should list five column names."
    assert np.shape(X) == (1128, 5), f"`X` has the shape {np.shape(X)}, and should have (1128, 5)."
    assert len(y) == 1128, "`y` should have a value for each compound."


@public(1)
def split_sizes(X_dev, X_test, y_dev, y_test):
    """There are 902 development rows and 226 test rows"""
    sizes = [len(part) for part in (X_dev, X_test, y_dev, y_test)]
    assert sizes == [902, 226, 902, 226], f"`X_dev`, `X_test`, `y_dev` and `y_test` have {sizes} rows."


@public(2)
def ten_configurations(pipeline, grids, search):
    """The search has ten configurations of a two-step pipeline"""
    from sklearn.model_selection import GridSearchCV, ParameterGrid

    assert list(pipeline.named_steps) == ["scale", "model"], "Name the steps `scale` and `model`."
    count = len(ParameterGrid(grids))
    assert count == 10, f"`grids` holds {count} configurations."
    assert isinstance(search, GridSearchCV), "`search` should be a GridSearchCV."


@public(2)
def three_folds(inner, outer, outer_splits):
    """Both loops have three folds"""
    assert inner.get_n_splits() == outer.get_n_splits() == 3, "`inner` and `outer` need 3 folds each."
    assert isinstance(outer_splits, list | tuple), "Make `outer_splits` a list: a generator works only once."
    assert len(outer_splits) == 3, "`outer_splits` should hold three pairs."


@public(3)
def nested_results(nested, outer_results):
    """There is a fitted search and a row of results for each outer fold"""
    assert "estimator" in nested, "Keep the fitted searches, with `return_estimator=True`."
    columns = ["fold", "outer RMSE", "selected inner RMSE", "selected family"]
    assert_table(outer_results, "outer_results", columns)
    assert len(outer_results) == 3, "`outer_results` should have three rows."
    assert (outer_results[columns[1:3]] > 0).all(axis=None), "An RMSE is positive. Undo the minus sign."


@public(4)
def baseline_summary(outer_results, summary):
    """The summary has the mean and spread of both RMSEs"""
    assert_table(outer_results, "outer_results", ["baseline RMSE"])
    assert_table(summary, "summary", ["outer RMSE", "baseline RMSE"], ["mean", "std"])
    assert (outer_results["baseline RMSE"] > 0).all(), "An RMSE is positive. Undo the minus sign."


@public(5)
def importance_shape(importance):
    """Each of the five descriptors was shuffled ten times"""
    assert hasattr(importance, "importances"), "Keep the whole result of `permutation_importance`."
    assert np.shape(importance.importances) == (5, 10), "Use all five descriptors and `n_repeats=10`."


@public(6)
def frozen_model(final_search, best_model, selected_family):
    """The final search is fitted, and its winner is named"""
    assert hasattr(final_search, "best_estimator_"), "`final_search` has not been fitted."
    assert hasattr(best_model, "named_steps"), "`best_model` should be the whole pipeline."
    assert isinstance(selected_family, str), "`selected_family` should be a string."


@public(7)
def final_scores(baseline, pred_test, y_test, test_results):
    """There is a prediction for each test row, and a table of scores"""
    assert hasattr(baseline, "constant_"), "`baseline` should be a fitted DummyRegressor."
    assert len(pred_test) == len(y_test), "`pred_test` should have a value for each test row."
    assert_table(test_results, "test_results", ["MAE", "RMSE", "R2"], ["frozen candidate", "mean baseline"])


@public(9)
def classifier_scores(cancer_outer, cancer_search, cancer_test):
    """There are three outer scores, a fitted search and a test score (optional)"""
    assert len(cancer_outer) == 3, "`cancer_outer` should hold three scores."
    assert hasattr(cancer_search, "best_estimator_"), "`cancer_search` has not been fitted."
    assert 0 <= cancer_test <= 1, "A balanced accuracy lies between 0 and 1."
