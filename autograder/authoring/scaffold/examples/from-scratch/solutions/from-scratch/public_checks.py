"""Released to students. These checks guide, and carry no points."""

import numpy as np

from autograder.checks import public


@public(1)
def loss_of_a_coin(logistic):
    """With all weights at zero, the loss is log 2"""
    value = logistic.loss(np.zeros(2), np.eye(2), np.array([0, 1]), 0.0)
    assert value is not None and np.isclose(value, np.log(2)), "Take the mean over the rows."


@public(1)
def gradient_has_the_weights_shape(logistic):
    """The gradient has a number for each weight"""
    value = logistic.gradient(np.zeros(2), np.ones((3, 2)), np.array([0, 1, 1]), 0.0)
    assert np.shape(value) == (2,), "Return an array of the same shape as w."


@public(2)
def fit_returns_the_model(logistic):
    """fit returns the model"""
    model = logistic.LogisticClassifier()
    assert model.fit(np.eye(2), np.array([0, 1])) is model, "End fit with `return self`."


@public(3)
def one_prediction_a_row(predictions, y_test):
    """There is a prediction for each test row"""
    assert len(predictions) == len(y_test), "Predict the test rows, and only those."
