"""Graded checks. Each seed is charged for once, and the other checks work from the student's own run."""

import numpy as np

from autograder.checks import agrees, ask, close, errors_of, graded, numbers, same_numbers, trained_on

DEGREES = [1, 3, 9]
GRID = np.linspace(0, 1, 200)
TREES = [1, 5, 10, 50, 100, 500]
DEPTHS = [2, 4, 8]
ROWS = 350

FRESH_PREDICTIONS = np.random.default_rng(731).normal(1.0, 2.0, (7, 11))
FRESH_TRUTH = np.linspace(-2.0, 3.0, 11)
ON_FRESH_INPUTS = ask("decompose(predicted, truth)", predicted=FRESH_PREDICTIONS, truth=FRESH_TRUTH)
ON_OWN_PREDICTIONS = ask(
    "{degree: decompose(np.asarray(predictions[degree]), truth) for degree in (1, 3, 9)}",
    truth=np.sin(2 * np.pi * GRID),
)


def decomposed(predicted, truth):
    return (predicted.mean(axis=0) - truth) ** 2, predicted.var(axis=0)


def fits_polynomial(curves, degree):
    basis = np.polynomial.legendre.legvander(2 * GRID - 1, degree)
    residuals = curves.T - basis @ np.linalg.lstsq(basis, curves.T)[0]
    return np.abs(residuals).max() < 1e-4


def forests(run, task):
    return [fit for fit in run.fits(task) if fit.model.is_a("RandomForestRegressor")]


def boosters(run):
    return [fit for fit in run.fits("C") if fit.name.startswith("XGB") or fit.name == "Booster"]


def fold_errors(fits, run):
    """The MSE of each prediction that these fits made for the rows left out of them, in order."""
    strain, stress = run.data.sort_values("strain")[["strain", "stress"]].to_numpy(np.float32).T
    made = dict.fromkeys(p for fit in fits for p in fit.predictions if fit.size + p.size == ROWS)
    for prediction in sorted(made, key=lambda prediction: prediction.order):
        truth = prediction.y
        if truth is None:
            truth = stress[np.searchsorted(strain, prediction.X[:, 0]).clip(max=ROWS - 1)]
        yield np.mean((numbers(truth) - numbers(prediction.output)) ** 2)


def assert_cv_errors(cv_mse, folds, run, solution):
    reported = numbers(cv_mse[folds])
    fits = [fit for fit in forests(run, "B") if fit.size == ROWS - ROWS // folds]
    assert len(reported) and len(fits) >= folds * len(reported), (
        f"With K = {folds}, each shuffle needs {folds} fitted forests."
    )
    if agrees(reported, solution.cv_mse[folds]):
        return
    totals = np.cumsum([0, *fold_errors(fits, run)])
    means = (totals[folds:] - totals[:-folds]) / folds
    assert len(means) and all(agrees(value, means[np.abs(means - value).argmin()]) for value in reported), (
        f"The column {folds} is not the mean of your folds' squared errors, as a positive number."
    )


def assert_sweep(table, wanted, fits, y_test):
    """One large model may stand for the smaller ones, through its first trees."""
    reported = table.loc[TREES, DEPTHS].to_numpy(dtype=float)
    assert {fit.model.params.get("max_depth") for fit in fits} >= set(DEPTHS), "Fit models of each depth."
    if agrees(reported, wanted.loc[TREES, DEPTHS]):
        return
    for (row, column), value in np.ndenumerate(reported):
        trees, depth = TREES[row], DEPTHS[column]
        deep_enough = [fit for fit in fits if fit.model.params.get("max_depth") == depth]
        sized = [fit for fit in deep_enough if fit.model.params.get("n_estimators") == trees]
        assert any(agrees(value, error**2) for error in errors_of(sized or deep_enough, y_test)), (
            f"The entry for {trees} trees of depth {depth} is not that model's MSE on the held-out rows."
        )


@graded("A", weight=5, result=ON_FRESH_INPUTS)
def bias_on_fresh_inputs(result):
    """decompose gives bias² on inputs that you have not seen"""
    assert close(result[0], decomposed(FRESH_PREDICTIONS, FRESH_TRUTH)[0]), (
        "Average the predictions over the training sets first. Then subtract the truth, and square."
    )


@graded("A", weight=5, result=ON_FRESH_INPUTS)
def variance_on_fresh_inputs(result):
    """decompose gives the variance on inputs that you have not seen"""
    assert close(result[1], decomposed(FRESH_PREDICTIONS, FRESH_TRUTH)[1]), (
        "At each point, take the mean squared distance of the predictions from their own mean."
    )


@graded("A", weight=6)
def fifty_polynomials(predictions):
    """Each degree has 50 different polynomials of that degree on the grid"""
    for degree in DEGREES:
        curves = np.asarray(predictions[degree], dtype=float)
        assert curves.shape == (50, 200), f"`predictions[{degree}]` needs a row for each training set."
        assert len({curve.tobytes() for curve in curves}) == 50, "Draw a new training set for each fit."
        assert fits_polynomial(curves, degree) and not fits_polynomial(curves, degree - 1), (
            f"`predictions[{degree}]` does not hold polynomials of degree {degree} on `GRID`."
        )


@graded("A", weight=4)
def seeded_training_sets(predictions, solution):
    """The training sets are drawn in the order given"""
    # Degree 9 is so ill-conditioned that correct solvers differ on it.
    for degree in DEGREES[:2]:
        assert close(predictions[degree], solution.predictions[degree], margin=1e-3), (
            "Use the one `rng` throughout, and draw 50 new sets for each degree in turn."
        )


@graded("A", weight=5, own=ON_OWN_PREDICTIONS)
def parts_of_own_predictions(parts, predictions, own=None):
    """parts holds the bias² and variance of your predictions"""
    for degree in DEGREES:
        right = decomposed(np.asarray(predictions[degree], dtype=float), np.sin(2 * np.pi * GRID))
        # A fault in `decompose` has been charged for above.
        options = [right, *([own[degree]] if own and own[degree] is not None else [])]
        assert any(
            close(parts[degree]["bias2"], bias2) and close(parts[degree]["variance"], variance)
            for bias2, variance in options
        ), f"`parts[{degree}]` should decompose `predictions[{degree}]` against the noiseless curve."


@graded("A", weight=3)
def noise_and_total(parts):
    """The noise is σ², and the total is the sum of the three parts"""
    for degree in DEGREES:
        bias2, variance, noise, total = (
            numbers(parts[degree][c]) for c in ("bias2", "variance", "noise", "total")
        )
        assert close(noise, np.full(200, 0.3**2)), "The noise term is a variance, not a standard deviation."
        assert close(total, bias2 + variance + noise), "`total` should be bias² + variance + noise."


@graded("B", weight=3)
def forest_as_given(run, solution):
    """The forest has 50 trees of depth 4, and seed 0"""
    wanted = forests(solution.run, "B")[0].model
    used = {fit.model for fit in forests(run, "B")}
    names = ("n_estimators", "max_depth", "random_state", "bootstrap", "min_samples_leaf")
    assert any(all(model.params[name] == wanted.params[name] for name in names) for model in used), (
        "Cross-validate a RandomForestRegressor with the settings that the task gives."
    )


@graded("B", weight=4)
def ten_seeded_shuffles(cv_mse, run):
    """There are at least ten shuffles, drawn with the seeds given"""
    assert len(cv_mse) >= 10, "Use at least ten shuffles."
    fits, stress = [fit for fit in forests(run, "B") if fit.size == 280], numbers(run.data["stress"])
    for seed in range(10):
        first_fold = stress[np.random.default_rng(seed).permutation(ROWS)[70:]]
        assert trained_on(fits, first_fold), (
            f"No fold came from shuffle {seed}. Reorder the rows yourself, then cut consecutive folds."
        )


@graded("B", weight=7)
def five_and_ten_folds(cv_mse, run, solution):
    """The errors for K = 5 and 10 come from your folds"""
    for folds in (5, 10):
        assert_cv_errors(cv_mse, folds, run, solution)


@graded("B", weight=6)
def leave_one_out(cv_mse, run, solution):
    """The leave-one-out errors come from your folds"""
    assert_cv_errors(cv_mse, ROWS, run, solution)


@graded("B", weight=4)
def spread_across_shuffles(cv_mse, cv_summary):
    """cv_summary holds the mean and SD of each K's errors"""
    assert len(cv_summary) and same_numbers(cv_summary["K"], cv_mse.columns), "Give a row for each K."
    for folds, mean, sd in cv_summary[["K", "mean", "sd"]].to_numpy(dtype=float):
        errors = numbers(cv_mse[int(folds)])
        assert agrees(mean, errors.mean()), f"The mean for K = {folds:g} is not that of `cv_mse`."
        assert any(agrees(sd, errors.std(ddof=ddof)) for ddof in (0, 1)), (
            f"The `sd` for K = {folds:g} is not the standard deviation of that column of `cv_mse`."
        )


@graded("C", weight=5)
def seeded_split(y_train, y_test, run, solution):
    """The split is the 280 and 70 rows that seed 1 gives"""
    right = same_numbers(y_train, solution.y_train) and same_numbers(y_test, solution.y_test)
    assert right or run.broke("split_disjoint"), (
        "Train on the first 280 rows of the permutation, with seed 1."
    )


@graded("C", weight=9)
def forest_sweep(forest_mse, y_test, run, solution):
    """forest_mse holds each forest's held-out MSE"""
    assert_sweep(forest_mse, solution.forest_mse, forests(run, "C"), y_test)


@graded("C", weight=9)
def boosting_sweep(xgb_mse, y_test, run, solution):
    """xgb_mse holds each boosted model's held-out MSE"""
    assert_sweep(xgb_mse, solution.xgb_mse, boosters(run), y_test)


@graded("C", weight=5)
def sweep_settings(y_train, run):
    """The models have the settings given, and learn from the training rows"""
    grown, boosted = forests(run, "C"), boosters(run)
    if not run.broke("no_leakage"):
        grown, boosted = trained_on(grown, y_train), trained_on(boosted, y_train)
    assert grown and boosted, "Fit both kinds of model on `X_train` and `y_train`."
    assert any(fit.model.random_state == 0 for fit in grown), "Seed the forests with 0."
    rates = [fit.model.params.get("learning_rate") or fit.model.params.get("eta") for fit in boosted]
    assert 0.1 in rates, "Give XGBoost `learning_rate=0.1`."


@graded("F", weight=2)
def error_when_hotter(shift_rmse, run, solution):
    """shift_rmse holds the 0 °C forest's error at 400 and 600 °C"""
    assert any(made.size >= ROWS for made in run.predictions("F")), "No model predicted the hotter rows."
    for temperature in (400, 600):
        assert close(shift_rmse[temperature], solution.shift_rmse[temperature], rel=0.01), (
            f"The RMSE at {temperature} °C is off. Fit task B's forest on all of `X` and `y`."
        )


@graded("F", weight=3)
def two_kinds_of_fold(fold_rmse, run, solution):
    """fold_rmse compares random folds with folds by temperature"""
    for name, training_rows in (("random", 840), ("by temperature", 700)):
        fitted = any(fit.size == training_rows for fit in forests(run, "F"))
        assert fitted and close(fold_rmse[name], solution.fold_rmse[name], rel=0.01), (
            f"The entry '{name}' is not the forest's mean RMSE over those folds of all 1,050 rows."
        )
