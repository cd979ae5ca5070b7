"""Released to students. These checks guide, and carry no points."""

from autograder.checks import public


@public(1)
def parts_line_up(X_train, X_test, y_train, y_test):
    """Each part has a label for every image"""
    assert len(X_train) == len(y_train), "Mind the order: X_train, X_test, y_train, y_test."
    assert len(X_test) == len(y_test), "X_test and y_test differ in length."


@public(3)
def one_prediction_an_image(predictions, y_test):
    """There is a prediction for each test image"""
    assert len(predictions) == len(y_test), "Predict the test images, and only those."
