"""Logistic regression in NumPy. X has a row for each example, and y holds 0s and 1s."""

import numpy as np


def sigmoid(z):
    return 0.5 * (1 + np.tanh(z / 2))


def loss(w, X, y, penalty):
    """The mean cross-entropy of sigmoid(X @ w), plus penalty / 2 times the sum of the squared weights."""
    # BEGIN SOLUTION
    z = X @ w
    cross_entropy = np.mean(np.logaddexp(0, z) - y * z)
    return cross_entropy + penalty / 2 * np.sum(w**2)
    # END SOLUTION


def gradient(w, X, y, penalty):
    """The gradient of `loss` with respect to w."""
    # BEGIN SOLUTION
    residuals = sigmoid(X @ w) - y
    return X.T @ residuals / len(y) + penalty * w
    # END SOLUTION


def with_ones(X):
    """X with a first column of ones, whose weight is the intercept."""
    return np.column_stack([np.ones(len(X)), X])


class LogisticClassifier:
    def __init__(self, rate=0.5, steps=200, penalty=0.01):
        self.rate, self.steps, self.penalty = rate, steps, penalty
        self.w = None

    def fit(self, X, y):
        """Start self.w at zeros, take `steps` steps of gradient descent on with_ones(X), and return self."""
        # BEGIN SOLUTION
        rows, labels = with_ones(X), np.asarray(y)
        self.w = np.zeros(rows.shape[1])
        for _ in range(self.steps):
            self.w = self.w - self.rate * gradient(self.w, rows, labels, self.penalty)
        return self
        # END SOLUTION

    def predict_proba(self, X):
        """The probability of class 1 for each row. Raise a RuntimeError if the model is not fitted."""
        # BEGIN SOLUTION
        if self.w is None:
            raise RuntimeError("Call fit first.")
        return sigmoid(with_ones(X) @ self.w)
        # END SOLUTION

    def predict(self, X):
        return (self.predict_proba(X) >= 0.5).astype(int)
