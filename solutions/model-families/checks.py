"""Functions are called on new inputs, and reported numbers are held against the recorded predictions."""

from collections import defaultdict

import numpy as np
import pandas as pd

from autograder.checks import agrees, ask, close, errors_of, graded, predicted_by, rmse

ALPHAS = np.logspace(-4, 2, 7)
JITTER = 1e-4
FAMILIES = {
    "polynomial": "LinearRegression",
    "tree": "DecisionTreeRegressor",
    "network": "MLPRegressor",
    "gp": "GaussianProcessRegressor",
}

rng = np.random.default_rng(1414)
UNITS = {"x": rng.normal(size=6), **{name: rng.normal(size=4) for name in "wbv"}}
T_DATA, P_DATA, T_PHYSICS = rng.normal(size=(5, 1)), rng.normal(size=(5, 1)), rng.normal(size=(7, 1))
U, F, U_NEW = rng.uniform(0, 6, (7, 1)), rng.normal(1, 1, 7), rng.uniform(0, 8, (9, 1))
PROBLEM = {"A": rng.normal(size=(8, 3)), "y": rng.normal(size=8)}
SERIES = {"minute": np.arange(9.0), "coolant": rng.normal(295, 4, 9), "temperature": rng.normal(320, 4, 9)}


def degree_of(fit):
    return next((step.model.degree for step in fit.steps if step.name == "PolynomialFeatures"), None)


def fold_errors(predictions, truth_of):
    """The RMSE of each fold. A cell that was run twice repeats its fits' ids."""
    return list({p.fit.id: rmse(truth_of(p) if p.y is None else p.y, p.output) for p in predictions}.values())


@graded(1, weight=3, model=ask("make_polynomial(4, Ridge(alpha=3))"))
def polynomial_pipeline_is_right(model):
    """make_polynomial chains powers, scaling and any regressor"""
    assert [step.kind for step in model.chain] == ["PolynomialFeatures", "StandardScaler", "Ridge"], (
        "Use `PolynomialFeatures`, `StandardScaler` and the given regressor, in that order."
    )
    powers = model.chain[0]
    assert powers.degree == 4 and not powers.include_bias, "Use the given degree, without the bias column."


@graded(1, weight=3)
def polynomial_errors_are_the_fits(polynomial_rmse, P, run):
    """polynomial_rmse holds the RMSE of each fitted degree"""
    for degree in [1, 2, 3]:
        fits = [f for f in run.fits(1) if (f.name, f.size, degree_of(f)) == ("LinearRegression", 21, degree)]
        assert fits, f"Fit degree {degree} to the 21 points with `LinearRegression`."
        errors = errors_of(fits, P)
        assert any(agrees(polynomial_rmse[degree], error) for error in errors), (
            f"The value for degree {degree} is not the RMSE of that fit."
        )


def penalty_folds(run, name, alpha):
    """The predictions for held-out points, by fits with this penalty."""
    fits = [fit for fit in run.fits(2) if fit.name == name and close(fit.model.alpha, alpha, margin=0)]
    return [p for fit in fits for p in fit.predictions if p.size + fit.size == 21 and p.output is not None]


@graded(2, weight=2)
def penalties_use_the_given_folds(run, solution):
    """Degree-8 ridge and lasso are cross-validated at each alpha on the given folds"""
    wanted = {frozenset(p.X.ravel()) for p in penalty_folds(solution.run, "Ridge", 1)}
    for name in ["Ridge", "Lasso"]:
        for alpha in ALPHAS:
            made = [p for p in penalty_folds(run, name, alpha) if degree_of(p.fit) == 8]
            assert made, f"No degree-8 {name} pipeline was cross-validated at alpha = {alpha:g}."
            assert wanted <= {frozenset(p.X.ravel()) for p in made}, "Pass `folds` as the cross-validation."


@graded(2, weight=3)
def penalty_curves_are_the_folds(ridge_rmse, lasso_rmse, T, P, run):
    """ridge_rmse and lasso_rmse are the mean validation errors"""
    for name, curve in [("Ridge", ridge_rmse), ("Lasso", lasso_rmse)]:
        errors = [
            fold_errors(penalty_folds(run, name, alpha), lambda p: np.interp(p.X[:, 0], T.ravel(), P))
            for alpha in ALPHAS
        ]
        assert agrees(curve, [np.mean(each) for each in errors]), (
            f"For {name}, give the positive RMSE on the held-out points, averaged over the folds."
        )


@graded(
    2,
    weight=2,
    own=ask(
        "[make_polynomial(8, m).fit(T, P)[-1].coef_"
        " for m in (Ridge(alpha=0.1), Lasso(alpha=0.1, max_iter=20000))]"
    ),
)
def penalised_weights_are_right(ridge_weights, lasso_weights, own, run):
    """The weights are those of ridge and lasso at alpha = 0.1"""
    assert {"Ridge", "Lasso"} <= {fit.name for fit in run.fits(2) if fit.size == 21}, (
        "Fit both on all 21 points."
    )
    assert close(ridge_weights, own[0], margin=0.01), "`ridge_weights` should be the fitted ridge's `coef_`."
    assert close(lasso_weights, own[1], margin=0.01), "`lasso_weights` should be the fitted lasso's `coef_`."


@graded(3)
def tree_is_fitted_as_asked(tree, run):
    """tree has depth 2, and is fitted on the 21 points"""
    assert tree.final.is_a("DecisionTreeRegressor") and tree.final.max_depth == 2, "Use a tree of depth 2."
    assert (fit := run.fit_of(tree)) and fit.size == 21, "Fit it on `T` and `P`."


@graded(3, own=ask("tree.predict(T_fine)"))
def tree_levels_are_the_trees(tree_curve, tree_levels, own):
    """tree_curve and tree_levels come from your tree"""
    assert agrees(tree_curve, own), "`tree_curve` should be the tree's predictions on `T_fine`."
    assert agrees(sorted(tree_levels), np.unique(own)), "`tree_levels` should hold each distinct value once."


@graded(4, weight=4, units=ask("[unit_outputs(x, w, b, v, kind) for kind in ('tanh', 'relu')]", **UNITS))
def unit_outputs_are_right(units):
    """unit_outputs gives each unit's term for new weights"""
    inputs = np.outer(UNITS["x"], UNITS["w"]) + UNITS["b"]
    assert close(units[0], UNITS["v"] * np.tanh(inputs)), (
        "With tanh, column j should be v_j tanh(w_j x + b_j)."
    )
    assert close(units[1], UNITS["v"] * inputs.clip(0)), (
        "With ReLU, column j should be v_j max(0, w_j x + b_j)."
    )


@graded(
    4,
    weight=2,
    predicted=ask("{kind: m.predict(z_wide) for kind, m in small_networks.items()}"),
    implied=ask(
        "{kind: m.intercepts_[1] + np.sum(unit_outputs(z_wide.ravel(), m.coefs_[0].ravel(), m.intercepts_[0],"
        " m.coefs_[1].ravel(), kind), axis=1) for kind, m in small_networks.items()}"
    ),
)
def networks_are_rebuilt(rebuilt, predicted, implied=None):
    """The units add up to each network's predictions"""
    for kind in ["tanh", "relu"]:
        assert any(agrees(rebuilt[kind], sums[kind]) for sums in (predicted, implied) if sums), (
            f"For {kind}, add up the three units and the output's intercept, on `z_wide`."
        )


@graded(5)
def one_network_is_scaled(raw_mlp, scaled_mlp, run):
    """One network sees pascals, and the other sees them scaled"""
    raw, scaled = run.fit_of(raw_mlp), run.fit_of(scaled_mlp)
    assert raw and scaled and raw.name == scaled.name == "MLPRegressor", "Fit two networks from `new_mlp()`."
    assert raw.X.max() > 1e6 and not raw.steps, "Fit `raw_mlp` on `pascals` as they are."
    assert any(step.name == "StandardScaler" for step in scaled.steps), "Put a scaler before `scaled_mlp`."


@graded(5)
def thermometer_errors_are_the_fits(raw_mlp, scaled_mlp, raw_rmse, scaled_rmse, celsius, run):
    """raw_rmse and scaled_rmse are the errors of those networks"""
    for name, model, stated in [("raw", raw_mlp, raw_rmse), ("scaled", scaled_mlp, scaled_rmse)]:
        errors = errors_of([run.fit_of(model)], celsius)
        assert any(agrees(stated, error) for error in errors), (
            f"`{name}_rmse` is not the RMSE of `{name}_mlp`."
        )


BEND = ask("[(c, c.requires_grad) for c in [curvature(torch.nn.Tanh(), torch.tensor(t))]][0]", t=T_PHYSICS)
TRUE_BEND = -2 * np.tanh(T_PHYSICS) / np.cosh(T_PHYSICS) ** 2


@graded(6, weight=3, bend=BEND)
def curvature_is_right(bend):
    """curvature gives a second derivative that can be trained on"""
    values, has_gradient = bend
    assert close(values, TRUE_BEND, margin=1e-3), (
        "Differentiate the model's output twice with respect to `t`."
    )
    assert has_gradient, "Pass `create_graph=True` both times, or the residual has no effect on training."


@graded(
    6,
    weight=2,
    bend=BEND,
    losses=ask(
        "[physics_loss(torch.nn.Tanh(), *map(torch.tensor, (t, p, at)), weight) for weight in (0, 2.5)]",
        t=T_DATA,
        p=P_DATA,
        at=T_PHYSICS,
    ),
)
def physics_loss_is_right(losses, bend):
    """physics_loss adds the weighted residual to the error on the data"""
    assert close(losses[0], np.mean((np.tanh(T_DATA) - P_DATA) ** 2)), (
        "At weight 0 it should be the plain MSE."
    )
    assert any(close(losses[1], losses[0] + 2.5 * np.mean(values**2)) for values in (TRUE_BEND, bend[0])), (
        "Add `weight` times the mean squared curvature at `t_physics`."
    )


@graded(6, weight=2, own=ask("[network_curve(0, 2), network_curve(1, 2)]"))
def six_networks_are_trained(plain_curves, physics_curves, own):
    """There are three curves without the residual and three with it"""
    for weight, curves in enumerate([plain_curves, physics_curves]):
        assert len(np.unique(curves, axis=0)) == 3 and any(agrees(curve, own[weight]) for curve in curves), (
            f"Call `network_curve` with weight {weight} for each of the seeds 0, 1 and 2."
        )


def kernel(a, b, length_scale):
    return np.exp(-((a - b.T) ** 2) / (2 * length_scale**2))


K = kernel(U, U, 0.8) + JITTER * np.eye(len(U))
OWN_BANDS = ask("{n: gp_predict(u_seen[:n], f_seen[:n], u_fine, 1.5) for n in (2, 5, 20)}")


@graded(7, weight=3, band=ask("gp_predict(u, y, new, 0.8)", u=U, y=F, new=U_NEW))
def gp_prediction_is_right(band):
    """gp_predict gives the mean and standard deviation for new points"""
    across = kernel(U_NEW, U, 0.8)
    weights = np.linalg.solve(K, across.T).T
    assert close(band[0], weights @ F), "The mean is off. Keep the given length scale, and use `JITTER`."
    assert close(band[1], np.sqrt(1 - (weights * across).sum(axis=1))), (
        "Return the standard deviation second."
    )


@graded(7, weight=2, own=OWN_BANDS)
def band_widths_are_yours(mean_std, own):
    """mean_std holds the mean standard deviation after 2, 5 and 20 points"""
    for n, (_, std) in own.items():
        assert agrees(mean_std[n], std.mean()), f"Fit the first {n} points, with a length scale of 1.5."


@graded(7, own=OWN_BANDS)
def bands_are_drawn(own, run):
    """Each panel's band reaches two standard deviations from the mean"""
    panels = [panel for panel in run.panels(7) if panel.series]
    tops = [run.array(drawn.y).max() for panel in panels for drawn in panel.series if drawn.y]
    for n, (mean, std) in own.items():
        top = np.max(np.ravel(mean) + 2 * std)
        # `figure_panels` charges for missing panels.
        assert len(panels) < 3 or np.isclose(tops, top, rtol=0, atol=0.05).any(), (
            f"For {n} points, shade from the mean less two standard deviations to the mean plus two."
        )


@graded(8, weight=4, value=ask("log_marginal_likelihood(u, y, 0.8)", u=U, y=F))
def marginal_likelihood_is_right(value):
    """log_marginal_likelihood is right for new points"""
    wanted = -0.5 * (F @ np.linalg.solve(K, F) + np.linalg.slogdet(2 * np.pi * K)[1])
    assert close(value, wanted, rel=1e-5, margin=1e-3), (
        "Check all three terms, and the jitter on K's diagonal."
    )


@graded(8, weight=2, own=ask("[log_marginal_likelihood(u_seen, f_seen, scale) for scale in LENGTH_SCALES]"))
def length_scale_is_the_likeliest(likelihoods, best_length_scale, LENGTH_SCALES, own):
    """best_length_scale has the highest of your likelihoods"""
    assert agrees(likelihoods, own), "Evaluate your function on all 20 points at each of `LENGTH_SCALES`."
    assert close(best_length_scale, LENGTH_SCALES[np.argmax(likelihoods)], rel=0.01), (
        "Take the length scale at which the likelihood is highest."
    )


def family_fits(run, family):
    return [fit for fit in run.fits(9) if fit.name == FAMILIES[family]]


@graded(9)
def families_see_only_cool_water(run):
    """Each family is fitted on the points up to 100 °C alone"""
    for family in FAMILIES:
        fits = family_fits(run, family)
        assert any(fit.size == 21 and fit.X.max() <= 100 for fit in fits), f"Fit `{family}` on `T` and `P`."


@graded(9)
def inside_errors_are_the_fits(inside_rmse, P, run):
    """inside_rmse holds each family's error on the training points"""
    for family in FAMILIES:
        errors = errors_of(family_fits(run, family), P)
        assert any(agrees(inside_rmse[family], error) for error in errors), (
            f"The value for `{family}` is not the RMSE of its predictions on `T`."
        )


@graded(9)
def extrapolations_are_the_fits(pressure_at_300, run):
    """pressure_at_300 holds each family's own prediction"""
    for family in FAMILIES:
        predictions = [p for fit in family_fits(run, family) for p in fit.predictions if p.output is not None]
        made = [value for p in predictions for value in p.output[p.X[:, 0] == 300]]
        assert any(agrees(pressure_at_300[family], value) for value in made), (
            f"The value for `{family}` is not what it predicted at 300 °C."
        )


# A least-squares gradient is affine in w, so four points give the student's own gradient everywhere.
CORNERS = np.vstack([np.zeros(3), np.eye(3)])
OWN_GRADIENT = ask("[gradient(A, y, w) for w in corners]", corners=CORNERS, **PROBLEM)
OWN_ROW_GRADIENTS = ask(
    "[[gradient(A[[i]], y[[i]], w) for w in corners] for i in range(8)]", corners=CORNERS, **PROBLEM
)
PATHS = {
    "descent": ask("gradient_descent(A, y, 0.03, 25)", **PROBLEM),
    "stochastic": ask("sgd(A, y, 0.03, 25, np.random.default_rng(5))", **PROBLEM),
    "adaptive": ask("adam(A, y, 0.03, 25)", **PROBLEM),
}


def true_gradient(rows=slice(None)):
    A, y = PROBLEM["A"][rows], PROBLEM["y"][rows]
    return 2 * (CORNERS @ A.T - y) @ A / len(y)


def gradient_at(w, corners):
    corners = np.asarray(corners)
    return corners[0] + w @ (corners[1:] - corners[0])


def from_zero(path):
    """A missing first row is charged once, by `paths_start_at_zero`."""
    path = np.asarray(path, dtype=float)
    return np.vstack([np.zeros(3), path]) if path[0].any() else path


def follows(path, step, own):
    """Whether each move is `step(gradients so far)`, by the true gradient or the student's own."""
    path = from_zero(path)
    for corners in (true_gradient(), own):
        gradients = gradient_at(path[:-1], corners)
        if len(path) > 20 and close(
            np.diff(path, axis=0), [step(gradients[:k]) for k in range(1, len(path))]
        ):
            return True
    return False


def adam_step(gradients):
    ages = np.arange(len(gradients))[::-1]
    m = np.average(gradients, axis=0, weights=0.9**ages)
    s = np.average(gradients**2, axis=0, weights=0.999**ages)
    return -0.03 * m / (np.sqrt(s) + 1e-8)


@graded(10, own=OWN_GRADIENT)
def gradient_is_right(own):
    """gradient is right for a new problem"""
    assert close(own, true_gradient()), "Check the factor in front, with n the number of rows passed in."


@graded(10, **PATHS)
def paths_start_at_zero(descent, stochastic, adaptive):
    """A path holds the starting point and one row for each step"""
    for path in (descent, stochastic, adaptive):
        assert np.shape(path) == (26, 3) and not np.any(path[0]), (
            "Start with w = 0, and add a copy at each step."
        )


@graded(10, weight=2, path=PATHS["descent"], own=OWN_GRADIENT)
def gradient_descent_is_right(path, own):
    """gradient_descent steps against the gradient"""
    assert follows(path, lambda gradients: -0.03 * gradients[-1], own), (
        "Each step is -rate times the gradient."
    )


@graded(10, weight=2, path=PATHS["stochastic"], own=OWN_ROW_GRADIENTS)
def sgd_uses_one_row_a_step(path, own=()):
    """sgd steps against the gradient of one random row"""
    path, by_row, used = from_zero(path), [*(true_gradient([row]) for row in range(8)), *own], []
    for w, move in zip(path[:-1], np.diff(path, axis=0), strict=True):
        rows = [at % 8 for at, corners in enumerate(by_row) if close(move, -0.03 * gradient_at(w, corners))]
        assert rows, "Each step is -rate times the gradient of a single row."
        used.append(rows[0])
    assert len(set(np.diff(used) % 8)) > 1, "Draw a new row at random for each step."


@graded(10, weight=2, path=PATHS["adaptive"], own=OWN_GRADIENT)
def adam_is_right(path, own):
    """adam follows its update, with both corrections"""
    assert follows(path, adam_step, own), (
        "Check the two running means, and count k from 1 when correcting them."
    )


@graded(10, weight=2, paths=ask("[lbfgs(A, y, steps) for steps in (2, 50)]", **PROBLEM), own=OWN_GRADIENT)
def lbfgs_reaches_the_minimum(paths, own):
    """lbfgs records its iterations and reaches the minimum"""
    short, full = map(from_zero, paths)
    assert len(short) <= 3, "Pass `steps` on as `maxiter`."
    if close(own, true_gradient()):
        assert len(full) > 3, "Record each iteration with a callback."
        assert close(full[-1], np.linalg.lstsq(PROBLEM["A"], PROBLEM["y"])[0], margin=0.01), (
            "The path should end at the least-squares solution."
        )


@graded(
    11,
    weight=3,
    table=ask(
        "make_lag_table(pd.DataFrame(dict(minute=minute, coolant=coolant, temperature=temperature)), 2)",
        **SERIES,
    ),
)
def lag_table_looks_back(table):
    """make_lag_table is right for a new series and two lags"""
    series = pd.DataFrame(SERIES)
    assert len(table) == 7, "Drop the first `lags` rows, and no others."
    for column in ["minute", "temperature"]:
        assert close(table[column], series[column][2:]), f"`{column}` should be that of the row itself."
    for column in ["temperature", "coolant"]:
        for k in [1, 2]:
            assert close(table[f"{column}_{k}"], series[column].shift(k)[2:], rel=1e-6), (
                f"`{column}_{k}` should hold the value from {k} row(s) earlier."
            )


@graded(11, weight=3)
def last_rows_are_held_out(lag_table, X_train, X_test, y_train, y_test, run):
    """The features are the six lags, and the last 120 rows are held out"""
    lags = [f"{column}_{k}" for column in ["temperature", "coolant"] for k in [1, 2, 3]]
    assert np.shape(X_train)[1] == np.shape(X_test)[1] == 6, "The features are the six lag columns alone."
    assert len(X_test) == len(y_test) == 120 and len(X_train) == len(y_train), "Hold out 120 rows."
    if not run.broke("time_order", "split_disjoint"):
        last = lag_table.iloc[-120:]
        assert close(np.sort(X_test, axis=1), np.sort(last[lags], axis=1), rel=1e-6), (
            "Test on the last rows' lags."
        )
        assert close(y_test, last["temperature"], rel=1e-6), "The target is `temperature`."


@graded(12, weight=3)
def forecasters_are_cross_validated(forecast_cv, run):
    """forecast_cv holds each degree's mean RMSE over five folds"""
    by_degree = defaultdict(list)
    for p in run.predictions(12):
        if p.held_out and p.output is not None:
            by_degree[degree_of(p.fit)].append(p)
    for degree in [1, 2, 3]:
        errors = fold_errors(by_degree[degree], lambda p: run.truth(p.rows))
        assert len(errors) >= 5, f"Cross-validate degree {degree} on five folds of the training rows."
        # Other trials may stand before or after the five folds. Predictions are recorded as float32.
        means = [np.mean(errors[at : at + 5]) for at in range(len(errors) - 4)]
        stated = forecast_cv[degree]
        assert any(agrees(stated, mean) or close(stated, mean, rel=0, margin=1e-4) for mean in means), (
            f"The value for degree {degree} is not the mean of its folds' RMSEs."
        )


@graded(12, weight=3)
def forecaster_is_the_winner(forecast_cv, best_degree, forecaster, run):
    """forecaster has the best degree, and is fitted on all the training rows"""
    errors = {degree: abs(error) for degree, error in dict(forecast_cv).items()}
    assert errors[best_degree] == min(errors.values()), "Choose the degree with the lowest RMSE."
    fit = run.fit_of(forecaster)
    assert fit and fit.name == "Ridge" and degree_of(fit) == best_degree, (
        "Fit the ridge pipeline of that degree."
    )
    assert fit.size == len(run.partition("train")) or run.broke("no_leakage"), (
        "Fit it on all the training rows."
    )


@graded(13, weight=2)
def forecast_is_the_forecasters(forecast, forecaster, run):
    """forecast holds the forecaster's predictions for the test rows"""
    assert len(forecast) == len(run.partition("test")), "Give one forecast for each test row."
    assert predicted_by(run.fit_of(forecaster), forecast, run.partition("test")), (
        "Keep the result of predicting `X_test`."
    )


@graded(13, weight=2)
def forecast_error_is_right(forecast_rmse, forecast, y_test):
    """forecast_rmse is the RMSE of your forecast"""
    assert agrees(forecast_rmse, rmse(y_test, forecast)), "Compare `forecast` with `y_test`."


@graded(13, weight=2)
def persistence_repeats_the_last_reading(persistence_rmse, run):
    """persistence_rmse is the error of repeating the last reading"""
    test = run.data.iloc[run.partition("test").positions]
    # Shifting the test targets by one loses the first row.
    accepted = [rmse(rows["temperature"], rows["temperature_1"]) for rows in (test, test[1:])]
    assert any(agrees(persistence_rmse, error) for error in accepted), (
        "On the test rows, predict each reading by the one before it."
    )
