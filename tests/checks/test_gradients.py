import math

import numpy as np
import pytest

from autograder.checks import gradient_error, numerical_gradient

WEIGHTS = np.array([[0.5, -2.0, 0.0], [30.0, 1e-3, 1.0]])


@pytest.mark.parametrize("at", [WEIGHTS.copy(), WEIGHTS.copy().T, WEIGHTS.tolist(), np.arange(3), 2])
def test_it_tells_a_right_gradient_from_one_that_is_slightly_off(at):
    before = np.array(at, dtype=float)
    numerical = numerical_gradient(lambda w: np.sum(np.sin(w) + w**2), at)
    assert gradient_error(np.cos(before) + 2 * before, numerical) < 1e-7
    assert gradient_error(0.9 * np.cos(before) + 2 * before, numerical) > 1e-3
    assert np.array_equal(at, before)


def test_a_function_that_changes_its_argument_does_no_harm():
    def loss(scores):
        scores -= scores.max()
        return np.log(np.exp(scores).sum()) - scores[0]

    scores = np.array([1.0, 2.0, 0.5])
    wanted = np.exp(scores) / np.exp(scores).sum() - [1, 0, 0]
    assert gradient_error(wanted, numerical_gradient(loss, scores)) < 1e-7


def test_a_models_own_float32_weights_can_be_varied():
    torch = pytest.importorskip("torch")
    layer, rows = torch.nn.Linear(3, 2), torch.tensor([[1.0, 2, -1], [0.5, 0, 3]])
    layer(rows).square().sum().backward()
    numerical = numerical_gradient(lambda _: layer(rows).square().sum(), layer.weight)
    assert gradient_error(layer.weight.grad, numerical) < 1e-3


@pytest.mark.parametrize("analytic", [None, [1, math.nan], [1], [[1, 2], [1, 2]], "text", [1, math.inf]])
def test_what_is_no_gradient_of_that_shape_is_infinitely_wrong(analytic):
    assert gradient_error(analytic, [1, 2]) == math.inf


def test_a_zero_gradient_is_right_at_a_minimum():
    assert gradient_error([0], numerical_gradient(lambda w: np.exp(w) - w, [0.0])) < 1e-5
