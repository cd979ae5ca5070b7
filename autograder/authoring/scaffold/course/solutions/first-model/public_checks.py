"""Released to students. These checks guide, and carry no points."""

from autograder.checks import public


@public(1)
def parts_line_up(X_train, X_test, y_train, y_test):
    """Each part has a target for every row"""
    assert len(X_train) == len(y_train), "Mind the order: X_train, X_test, y_train, y_test."
    assert len(X_test) == len(y_test), "X_test and y_test differ in length."


@public(2)
def error_is_positive(cv_rmse):
    """cv_rmse is a positive number"""
    assert cv_rmse > 0, "scikit-learn's scores are negated errors. Change the sign."


@public(3)
def one_prediction_a_row(predictions, y_test):
    """There is a prediction for each test row"""
    assert len(predictions) == len(y_test), "Predict the test rows, and only those."
