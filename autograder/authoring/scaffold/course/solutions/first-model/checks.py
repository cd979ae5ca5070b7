"""Graded checks. A student sees only the docstring, and the message of a failed assert."""

import numpy as np
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder.checks import ask, close, graded


@graded(1)
def quarter_held_out(X_train, X_test, solution):
    """A quarter of the rows is held out"""
    sizes = (len(X_train), len(X_test))
    assert sizes == (len(solution.X_train), len(solution.X_test)), "The parts have other sizes."


@graded(1)
def seeded_split(y_test, solution):
    """The split uses the given seed"""
    assert close(y_test, solution.y_test), "These are other test rows. Check random_state."


def errors_by_neighbours(X_train, y_train):
    """Worked out on the student's own split, so that a mistake in task 1 costs nothing here."""
    folds = KFold(5, shuffle=True, random_state=0)
    errors = {}
    for k in (1, 3, 5, 15):
        pipeline = make_pipeline(StandardScaler(), KNeighborsRegressor(k))
        scores = cross_val_score(pipeline, X_train, y_train, cv=folds, scoring="neg_root_mean_squared_error")
        errors[k] = -scores.mean()
    return errors


@graded(2, weight=2)
def best_model(model, X_train, y_train):
    """model is a scaled nearest-neighbour model with the best setting"""
    assert model.final.is_a("KNeighborsRegressor"), "model does not end in a KNeighborsRegressor."
    assert model.chain[0].is_a("StandardScaler"), "model does not start with a StandardScaler."
    errors = errors_by_neighbours(X_train, y_train)
    assert model.final.n_neighbors == min(errors, key=errors.get), "Another setting has a lower error."


@graded(2)
def cross_validated_error(cv_rmse, X_train, y_train):
    """cv_rmse is the best mean RMSE over the folds"""
    wanted = min(errors_by_neighbours(X_train, y_train).values())
    assert close(cv_rmse, wanted), "That is not the best of the four mean errors."


@graded(3, wanted=ask("model.predict(X_test)"))
def predictions_are_the_models(predictions, wanted):
    """predictions come from your model"""
    assert close(predictions, wanted), "Your model gives other values for the test rows."


@graded(3)
def error_matches_predictions(test_rmse, predictions, y_test):
    """test_rmse is the RMSE of your predictions"""
    wanted = np.sqrt(np.mean((np.ravel(predictions) - np.ravel(y_test)) ** 2))
    assert close(test_rmse, wanted), "That is not the root of the mean squared error."
