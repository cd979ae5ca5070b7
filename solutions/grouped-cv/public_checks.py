"""Names and shapes, for the student to check as they work. These carry no points."""

import numpy as np
import pandas as pd

from autograder.checks import close, public

MODELS = ["mean", "line", "line + features", "tree", "MLP", "GP"]


def assert_errors(table, name, columns, length):
    assert isinstance(table, pd.DataFrame), f"`{name}` should be a DataFrame."
    assert set(columns) <= set(table.columns), f"`{name}` needs the columns {columns}."
    assert len(table) == length, f"`{name}` has {len(table)} rows, and should have {length}."
    assert (table[columns] >= 0).all(axis=None), f"`{name}` has a negative RMSE. Undo the minus sign."


def assert_five_folds(folds, name):
    assert isinstance(folds, list | tuple), f"Make `{name}` a list: a generator works only once."
    assert len(folds) == 5, f"`{name}` should hold five (training, validation) pairs."


@public(1)
def mixes(groups):
    """The 1,030 rows form 427 mixes"""
    assert len(groups) == 1030, "`groups` should have an entry for each row."
    assert len(set(groups)) == 427, f"You have {len(set(groups))} mixes. Group by all seven ingredients only."


@public(1)
def split_shapes(X_dev, X_test, y_dev, y_test, groups_dev):
    """Both parts have eight columns, and every row is in one of them"""
    assert np.shape(X_dev)[1] == np.shape(X_test)[1] == 8, "Use the seven ingredients and `age`."
    assert len(X_dev) + len(X_test) == 1030, "The two parts should have 1,030 rows in all."
    assert len(X_dev) == len(y_dev) == len(groups_dev), "`X_dev`, `y_dev` and `groups_dev` differ in length."
    assert len(X_test) == len(y_test), "`X_test` and `y_test` differ in length."


@public(2)
def features_of_one_row(add_features, concrete):
    """add_features works on the first row of the table"""
    row = concrete.iloc[:1, :8].copy()
    extended = add_features(row)
    assert isinstance(extended, pd.DataFrame), "`add_features` should return a DataFrame."
    assert row.shape[1] == 8, "`add_features` changed the table that it was given. Work on a copy."
    assert close(extended.get("log_age"), 3.3322), "At 28 days, `log_age` should be 3.33."
    assert close(extended.get("water_cement"), 0.3), "162 kg of water to 540 kg of cement is a ratio of 0.3."


@public(2)
def six_models(models):
    """There is a model under each of the six keys"""
    assert isinstance(models, dict), "`models` should be a dictionary."
    for name in MODELS:
        assert hasattr(models.get(name), "fit"), f"`models` needs a model under the key '{name}'."


@public(3)
def random_table(random_folds, random_rmse):
    """Each model has an RMSE on five random folds"""
    assert_five_folds(random_folds, "random_folds")
    assert_errors(random_rmse, "random_rmse", MODELS, 5)


@public(4)
def grouped_table(grouped_folds, grouped_rmse, comparison):
    """Each model has an RMSE on five grouped folds, and a row in the comparison"""
    assert_five_folds(grouped_folds, "grouped_folds")
    assert_errors(grouped_rmse, "grouped_rmse", MODELS, 5)
    assert_errors(comparison, "comparison", ["random", "grouped"], 6)
    assert set(comparison.index) == set(MODELS), "The index of `comparison` should be the keys of `models`."


@public(5)
def curve_tables(boosted_rmse, depth_curve, line_curve, tree_curve):
    """There is a reference level, and a table for each curve"""
    assert np.ndim(boosted_rmse) == 0 and boosted_rmse > 0, "`boosted_rmse` should be one positive number."
    assert_errors(depth_curve, "depth_curve", ["depth", "train", "validation"], 10)
    assert_errors(line_curve, "line_curve", ["rows", "train", "validation"], 5)
    assert_errors(tree_curve, "tree_curve", ["rows", "train", "validation"], 5)


@public(6)
def final_scores(winner, final_model, pred_test, y_test, test_rmse, baseline_rmse):
    """The winner is named, and has a prediction for each test row"""
    assert winner in MODELS, "`winner` should be one of the keys of `models`."
    assert hasattr(final_model, "predict"), "`final_model` should be a fitted model."
    assert len(pred_test) == len(y_test), "`pred_test` should have a value for each test row."
    assert test_rmse > 0 and baseline_rmse > 0, "An RMSE is positive."
