"""Graded checks. The functions given to `ask` run beside the student's module. The comparing is done here."""

import numpy as np

from autograder.checks import ask, close, graded, gradient_error, numerical_gradient, raised

RANDOM = np.random.default_rng(0)
ROWS, WEIGHTS = RANDOM.normal(size=(30, 3)), RANDOM.normal(size=3)
LABELS = (ROWS @ WEIGHTS + RANDOM.normal(size=30) > 0.5).astype(int)


def loss_at(w, X, y):
    import logistic

    return logistic.loss(w, X, y, 0.3)


@graded(1, value=ask(loss_at, w=WEIGHTS, X=ROWS, y=LABELS))
def loss_on_new_rows(value, solution):
    """loss is the mean cross-entropy plus the penalty"""
    assert close(value, solution.value), "The loss is off on rows that you have not seen."


def both_gradients(w, X, y):
    import logistic

    return logistic.gradient(w, X, y, 0.3), numerical_gradient(lambda w: logistic.loss(w, X, y, 0.3), w)


@graded(1, pair=ask(both_gradients, w=WEIGHTS, X=ROWS, y=LABELS))
def gradient_check(pair, solution):
    """gradient is the slope of the loss"""
    written, measured = pair
    # It may follow the student's loss or the right one, so that a mistake in the loss costs once.
    error = min(gradient_error(written, measured), gradient_error(written, solution.pair[0]))
    assert np.any(written) and error < 1e-5, "It differs from the slope found by small steps in w."


def fitted_twice(X, y):
    """Gives the model's weights, and those that the student's own gradient leads to."""
    import logistic

    model = logistic.LogisticClassifier(rate=0.02, steps=5, penalty=0.3)
    model.fit(X, 1 - y)
    model.fit(X, y)
    w = np.zeros(X.shape[1] + 1)
    for _ in range(5):
        w = w - 0.02 * logistic.gradient(w, np.column_stack([np.ones(len(X)), X]), y, 0.3)
    return model.w, w


@graded(2, weight=2, weights=ask(fitted_twice, X=ROWS, y=LABELS))
def descends_from_zero(weights):
    """Each fit starts at zero and takes the given steps"""
    assert np.any(weights[0]) and close(*weights), "The weights are not where gradient descent leads."


def probabilities_at(w, X):
    import logistic

    model = logistic.LogisticClassifier()
    early = raised(model.predict_proba, X)
    raised(model.fit, X, np.arange(len(X)) % 2)  # An error in fit is for the check above.
    model.w = w
    return model.predict_proba(X), early


ANSWERS = ask(probabilities_at, w=np.array([0.5, *WEIGHTS]), X=ROWS)


@graded(2, answers=ANSWERS)
def probabilities(answers, solution):
    """predict_proba gives the probability of class 1"""
    assert close(answers[0], solution.answers[0]), "These are not the probabilities for the model's weights."


@graded(2, answers=ANSWERS)
def refuses_before_fit(answers):
    """predict_proba raises a RuntimeError before fit"""
    early = answers[1]
    assert early is not None and early.is_a("RuntimeError"), "Test whether the model is fitted."


def own_predictions(X_train, y_train, X_test):
    """What the student's own classifier gives, so that a mistake in it costs nothing more here."""
    import logistic

    mean, spread = np.mean(X_train, axis=0), np.std(X_train, axis=0)
    model = logistic.LogisticClassifier()
    model.fit((X_train - mean) / spread, y_train)
    return model.predict((X_test - mean) / spread)


@graded(3, wanted=ask(own_predictions))
def predictions_from_scaled_rows(predictions, wanted):
    """predictions come from your classifier, on standardised rows"""
    same = np.ravel(predictions) == np.ravel(wanted)
    assert same.mean() >= 0.95, "Your classifier gives other labels for the standardised test rows."


@graded(3)
def accuracy_matches(accuracy, predictions, y_test):
    """accuracy is the share of your predictions that are right"""
    assert close(accuracy, np.mean(np.ravel(predictions) == np.ravel(y_test))), "That is not their accuracy."
