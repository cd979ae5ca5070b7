"""Checks of names and shapes, and small cases that students can work out by hand."""

import numpy as np
import torch

from autograder.checks import close, public


@public(1)
def each_degree_has_an_error(polynomial_rmse):
    """`polynomial_rmse` has degrees 1, 2 and 3, and falls"""
    assert sorted(polynomial_rmse) == [1, 2, 3], "Use the degrees as keys."
    assert polynomial_rmse[1] > polynomial_rmse[3], (
        "A cubic should fit its training points better than a line."
    )


@public(2)
def curves_and_weights_have_their_lengths(ridge_rmse, lasso_rmse, ridge_weights, lasso_weights):
    """There are seven errors and eight weights for each penalty"""
    assert np.shape(ridge_rmse) == np.shape(lasso_rmse) == (7,), "Average over the folds: one RMSE an alpha."
    assert min(ridge_rmse) > 0, "scikit-learn's scores are negated errors, so change their sign."
    assert np.size(ridge_weights) == np.size(lasso_weights) == 8, "Use degree 8, without the bias column."


@public(3)
def tree_curve_covers_the_fine_grid(tree_curve, tree_levels):
    """`tree_curve` covers `T_fine`, and takes the values in `tree_levels`"""
    assert len(tree_curve) == 201, "Predict on `T_fine`."
    assert len(tree_levels) == len(np.unique(tree_curve)), "List each distinct value once."


@public(4)
def one_relu_unit_is_a_hinge(unit_outputs):
    """The unit 3 relu(2x - 1) gives 0, 3 and 9 at x = 0, 1 and 2"""
    units = unit_outputs(np.arange(3.0), np.array([2.0]), np.array([-1.0]), np.array([3.0]), "relu")
    assert np.shape(units) == (3, 1), "Return one row for each x and one column for each unit."
    assert close(units, [0, 3, 9]), "Apply the activation to w x + b, and then multiply by v."


@public(5)
def scaling_helps(raw_rmse, scaled_rmse):
    """The scaled network has the smaller error"""
    assert 0 <= scaled_rmse < raw_rmse, "Put a `StandardScaler` before the second network."


@public(6)
def cube_has_its_curvature(curvature):
    """The second derivative of t³ is 6t"""
    bend = curvature(lambda t: t**3, torch.tensor([[1.0], [2.0]], dtype=torch.float64))
    assert close(bend.detach(), [6, 12]), "Differentiate twice."
    assert bend.requires_grad, "Pass `create_graph=True` both times, or the residual cannot be trained on."


@public(7)
def band_narrows(mean_std):
    """The band narrows from 2 to 5 to 20 points"""
    assert sorted(mean_std) == [2, 5, 20], "Use the numbers of points as keys."
    assert mean_std[2] > mean_std[5] > mean_std[20], "More points should leave less doubt."


@public(8)
def one_point_has_a_normal_density(log_marginal_likelihood):
    """One point at y = 0 has the log density of a standard normal"""
    value = log_marginal_likelihood(np.array([[1.0]]), np.array([0.0]), 1.0)
    assert close(value, -0.5 * np.log(2 * np.pi)), "Check the constant term."


@public(9)
def each_family_has_its_figures(inside_rmse, pressure_at_300):
    """Both dictionaries have the four families"""
    names = {"polynomial", "tree", "network", "gp"}
    assert set(inside_rmse) == set(pressure_at_300) == names, "Use the keys of `families`."


@public(10)
def paths_start_at_zero(paths):
    """Each path starts at zero and has one row a step"""
    for name, path in paths.items():
        assert np.ndim(path) == 2 and not np.any(path[0]), (
            f"{name}: the first row should be w = 0. Keep copies."
        )
    assert len(paths["Adam"]) == 201, "200 steps give 201 rows."


@public(11)
def lag_table_has_its_shape(lag_table, X_train, X_test):
    """The lag table has 597 rows, split into 477 and 120"""
    assert lag_table.shape == (597, 8), "Expect `minute`, `temperature` and six lags, less three rows."
    assert (X_train.shape, X_test.shape) == ((477, 6), (120, 6)), "The features are the six lag columns."


@public(12)
def each_forecaster_has_an_error(forecast_cv, best_degree):
    """`forecast_cv` has a positive error for degrees 1, 2 and 3"""
    assert sorted(forecast_cv) == [1, 2, 3], "Use the degrees as keys."
    assert forecast_cv[best_degree] > 0, "scikit-learn's scores are negated errors, so change their sign."


@public(13)
def forecast_covers_the_last_rows(forecast, forecast_rmse, persistence_rmse):
    """There are 120 forecasts and two positive errors"""
    assert len(forecast) == 120, "Predict the test rows."
    assert forecast_rmse > 0 and persistence_rmse > 0, "Persistence predicts `temperature_1`."
