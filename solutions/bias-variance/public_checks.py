"""Small cases that students can work out by hand."""

import numpy as np

from autograder.checks import close, public


@public(1)
def fits_return_slope_and_intercept(fit_constant, fit_line):
    """The fits through (0, 1) and (1, 3) are right"""
    x, y = np.array([0.0, 1.0]), np.array([1.0, 3.0])
    assert close(fit_constant(x, y), (0, 2)), "`fit_constant` should return (0, 2)."
    assert close(fit_line(x, y), (2, 1)), "`fit_line` should return (2, 1): the slope comes first."


@public(1)
def zero_has_an_error_of_a_half(out_of_sample_error):
    """The hypothesis h = 0 has an error of 0.5"""
    assert close(out_of_sample_error((0.0, 0.0)), 0.5, rel=0.02), "Take the mean of the squared differences."


@public(2)
def sample_lies_on_the_target(draw_sample):
    """`draw_sample` returns n points of the target"""
    x, y = draw_sample(6, np.random.default_rng(0))
    assert np.shape(x) == np.shape(y) == (6,), "Return two one-dimensional arrays of length n."
    assert close(y, np.sin(np.pi * x)), "The labels should be `target(x)`."


@public(2)
def in_sample_error_is_a_mean(in_sample_error):
    """Missing two points by 1 and by 3 is an error of 5"""
    error = in_sample_error((0.0, 0.0), np.array([0.0, 1.0]), np.array([1.0, 3.0]))
    assert close(error, 5), "Take the mean of the squared differences."


@public(3)
def decomposition_adds_up(decompose, fit_constant):
    """Bias² and variance add up to `e_out`"""
    samples = [(x, np.sin(np.pi * x)) for x in np.random.default_rng(0).uniform(-1, 1, (200, 2))]
    parts = decompose(fit_constant, samples)
    for key in ["e_in", "e_out", "bias2", "variance"]:
        assert key in parts, f"The result has no `{key}`."
    assert close(parts["bias2"] + parts["variance"], parts["e_out"], rel=0.01), "The identity does not hold."


@public(4)
def curves_are_indexed_by_n(error_curves, fit_constant):
    """`error_curves` has one row for each N, and the four columns"""
    table = error_curves(fit_constant, [2, 6], 20, np.random.default_rng(0))
    assert list(table.index) == [2, 6], "Use the sizes as the index."
    assert {"e_in", "e_out", "bias2", "variance"} <= set(table.columns), "A column is missing."


@public(5)
def no_noise_gives_exact_labels(draw_noisy_sample):
    """Labels are exact when `noise` is 0, and not otherwise"""
    x, y = draw_noisy_sample(6, 0.0, np.random.default_rng(0))
    assert close(y, np.sin(np.pi * x)), "With no noise the labels should be `target(x)`."
    x, y = draw_noisy_sample(6, 0.5, np.random.default_rng(0))
    assert not close(y, np.sin(np.pi * x)), "Add the noise to the labels."


@public(6)
def noisy_curves_are_indexed_by_n(noisy_error_curves, fit_constant):
    """`noisy_error_curves` has one row for each N, and the four columns"""
    table = noisy_error_curves(fit_constant, [5, 9], 20, 0.5, np.random.default_rng(0))
    assert list(table.index) == [5, 9], "Use the sizes as the index."
    assert {"e_in", "e_out", "bias2", "variance"} <= set(table.columns), "A column is missing."
