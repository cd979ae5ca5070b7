"""Graded checks. After task 2 they work from the student's own split, models and folds."""

import itertools

import numpy as np
import pandas as pd

from autograder.checks import (
    agrees,
    ask,
    close,
    configuration,
    errors_of,
    graded,
    is_cross_validation,
    numbers,
    predicted_by,
    rmse,
    same_folds,
    same_numbers,
    settings,
    shuffled_folds,
    trained_on,
)

MODELS = ["mean", "line", "line + features", "tree", "MLP", "GP"]
DEPTHS = [1, 2, 3, 4, 6, 8, 10, 12, 16, 20]
SIZES = [50, 100, 200, 400, 600]
NEW_MIXES = {
    "cement": [212.0, 391.5, 460.0],
    "blast_furnace_slag": [0.0, 88.0, 12.5],
    "fly_ash": [101.0, 0.0, 33.0],
    "water": [171.0, 150.5, 207.0],
    "superplasticizer": [7.5, 11.0, 0.0],
    "coarse_aggregate": [1011.0, 902.0, 955.0],
    "fine_aggregate": [799.0, 851.0, 690.0],
    "age": [2, 45, 200],
}
ON_NEW_MIXES = ask(
    "[(add_features(table), table) for table in [__import__('pandas').DataFrame(mixes)]][0]", mixes=NEW_MIXES
)


def labels(groups):
    """Equal for two namings of the same groups."""
    return pd.factorize(np.array([str(group) for group in np.asarray(groups).tolist()], dtype=object))[0]


def true_mixes(run):
    return run.data.groupby(list(NEW_MIXES)[:7]).ngroup().to_numpy()


def fits_of(model, run):
    """The fits of this pipeline or, if its steps were applied by hand, of its last step."""
    wanted = configuration([model])
    alike = [
        fit for fit in run.fits() if fit.name == model.final.kind and fit.configuration[-1] == wanted[-1]
    ]
    return [fit for fit in alike if fit.configuration == wanted] or alike


def folds_used(declared, y_dev, run, task):
    """The declared folds or, where those are unusable and have been charged for, the task's own."""
    recorded = [split.indices for split in run.splits(task)]
    options = [declared, *(recorded[start : start + 5] for start in range(len(recorded)))]
    folds = next((folds for folds in options if is_cross_validation(folds, len(y_dev))), None)
    assert folds is not None, "No folds of the development rows were found."
    truth = numbers(y_dev)
    return [(truth[np.asarray(train)], truth[np.asarray(validation)]) for train, validation in folds]


def assert_fold_errors(table, names, models, folds, run):
    for name in names:
        fits, reported = fits_of(models[name], run), numbers(table[name])
        assert len(reported) == len(folds), "The table needs a row for each fold."
        for value, (train, validation) in zip(reported, folds, strict=True):
            assert any(agrees(value, error) for error in errors_of(trained_on(fits, train), validation)), (
                f"The column '{name}' should hold that model's RMSE on each fold, as a positive number."
            )


def is_mean_of(value, options):
    """Whether one of each fold's options, averaged, gives the value."""
    choices = itertools.islice(itertools.product(*map(set, options)), 5000)
    return any(agrees(value, sum(choice) / len(choice)) for choice in choices)


def assert_curve(curve, step, wanted_steps, fits_at, folds):
    """`fits_at(value, train)` gives the fits for one point of the curve, on one fold."""
    assert same_numbers(curve[step], wanted_steps), f"The column `{step}` should hold the values given."
    for value, *reported in curve[[step, "validation", "train"]].to_numpy(dtype=float):
        held_out, on_own_rows = [], []
        for train, validation in folds:
            errors = {fit: errors_of([fit], validation) for fit in fits_at(value, train)}
            held_out.append([error for found in errors.values() for error in found])
            on_own_rows.append([error for fit in errors if errors[fit] for error in errors_of([fit], fit.y)])
        for column, error, options in zip(
            ("validation", "train"), reported, (held_out, on_own_rows), strict=True
        ):
            assert is_mean_of(error, options), (
                f"At {step} = {value:g}, `{column}` is not this model's mean RMSE over `grouped_folds`."
            )


def assert_learning_curve(curve, model, folds, run):
    seen = {fit: set(fit.y.tolist()) for fit in fits_of(model, run) if fit.size in SIZES}

    def fits_at(size, train):
        allowed = set(train.astype(np.float32).tolist())
        return [fit for fit, strengths in seen.items() if fit.size == size and strengths <= allowed]

    assert_curve(curve, "rows", SIZES, fits_at, folds)


@graded(1, weight=3)
def rows_grouped_by_mix(groups, run):
    """Rows share a group exactly when their seven ingredients agree"""
    assert len(groups) == len(run.data), "`groups` needs an entry for each row of the table."
    right = np.array_equal(labels(groups), labels(true_mixes(run)))
    assert right or run.broke("split_disjoint"), "Group by the seven ingredients, and by nothing else."


@graded(1, weight=3)
def inputs_and_strength(X_dev, X_test, y_dev, y_test, run):
    """Both parts have the eight inputs, each row with its own strength"""
    for part, truth in ((X_dev, y_dev), (X_test, y_test)):
        columns = set(part.columns) - {"log_age", "water_cement"} if hasattr(part, "columns") else None
        assert columns == set(NEW_MIXES) or (columns is None and np.shape(part)[1] == 8), (
            "The inputs are the seven ingredients and `age`."
        )
        measured = run.truth(run.rows(part, truth))
        assert len(part) == len(truth) and (
            measured is None or np.isclose(measured, numbers(truth)).mean() > 0.5
        ), "The target should be each row's own `compressive_strength`."


@graded(1, weight=4)
def fifth_of_the_mixes(groups, y_test, run, solution):
    """The test rows are the fifth of the mixes that seed 42 draws"""
    if run.broke("split_disjoint") or same_numbers(y_test, solution.y_test):
        return
    # Another numbering of the same mixes makes GroupShuffleSplit draw others.
    names, mix = np.unique(np.asarray(groups), return_inverse=True)
    drawn = np.random.RandomState(42).permutation(len(names))[: int(np.ceil(0.2 * len(names)))]
    assert same_numbers(y_test, run.data["compressive_strength"][np.isin(mix, drawn)]), (
        "Take the first split of a GroupShuffleSplit with `test_size=0.2` and seed 42."
    )


@graded(1, weight=2)
def development_groups(groups, groups_dev, X_dev, y_dev, run):
    """groups_dev follows the rows of X_dev"""
    rows = run.rows(X_dev, y_dev)
    assert len(groups_dev) == len(X_dev), "`groups_dev` needs an entry for each development row."
    if rows is not None:
        namings = (labels(mixes[rows.positions]) for mixes in (true_mixes(run), labels(groups)))
        assert any(np.array_equal(labels(groups_dev), naming) for naming in namings), (
            "Select `groups_dev` with the same positions as `X_dev`."
        )


@graded(2, weight=2, called=ON_NEW_MIXES)
def log_age(called):
    """add_features gives log_age for new mixes"""
    assert isinstance(called[0], pd.DataFrame), "`add_features` should return a DataFrame."
    assert close(called[0]["log_age"], np.log(NEW_MIXES["age"])), "Take the natural logarithm of `age`."


@graded(2, weight=2, called=ON_NEW_MIXES)
def water_to_cement(called):
    """add_features gives water_cement for new mixes"""
    assert isinstance(called[0], pd.DataFrame), "`add_features` should return a DataFrame."
    wanted = np.divide(NEW_MIXES["water"], NEW_MIXES["cement"])
    assert close(called[0]["water_cement"], wanted), "Divide `water` by `cement`."


@graded(2, weight=2, called=ON_NEW_MIXES)
def table_is_kept(called):
    """add_features keeps the eight columns, and leaves its argument alone"""
    extended, given = called
    assert isinstance(extended, pd.DataFrame), "`add_features` should return a DataFrame."
    assert all(close(extended.get(name), values) for name, values in NEW_MIXES.items()), (
        "Keep all eight columns."
    )
    assert given.shape[1] == 8, "`add_features` changed the table that it was given. Work on a copy."


@graded(2, weight=4)
def six_models(models, solution):
    """Each key holds the model given for it"""
    for name in MODELS:
        own, wanted = models[name].final, solution.models[name].final
        assert settings(own) == settings(wanted), f"Compare the model under '{name}' with the task's table."
        seed = wanted.params.get("random_state")
        assert seed is None or own.random_state == seed, f"Seed the model under '{name}' with 0."


@graded(2, weight=4)
def steps_inside_pipelines(models, run):
    """The added features and the scaling are steps of the pipelines"""
    for name in MODELS[1:]:
        before = models[name].chain[:-1]
        scalers = [step for step in before if step.is_a("StandardScaler")]
        if name in ("line", "tree"):
            assert before == scalers, f"'{name}' should see the eight raw columns only."
        else:
            assert before != scalers, f"'{name}' needs `add_features` as a step."
        # Scaling does not change a least-squares line, and `no_leakage` charges for scaling done outside.
        if name in ("MLP", "GP") and not run.broke("no_leakage"):
            assert before[-1] in scalers, f"'{name}' needs a StandardScaler, after `add_features`."


@graded(3, weight=3)
def five_random_folds(random_folds, y_dev):
    """random_folds are five shuffled folds of the development rows"""
    assert is_cross_validation(random_folds, len(y_dev)), (
        "`random_folds` should be a list of folds of `X_dev`."
    )
    assert same_folds(random_folds, shuffled_folds(len(y_dev), 5, 0)), (
        "Use a shuffled KFold of 5, with seed 0."
    )


@graded(3, weight=4)
def simple_models_on_random_folds(random_rmse, models, y_dev, run, random_folds=None):
    """The mean's and the lines' RMSEs come from the random folds"""
    assert_fold_errors(random_rmse, MODELS[:3], models, folds_used(random_folds, y_dev, run, 3), run)


@graded(3, weight=5)
def flexible_models_on_random_folds(random_rmse, models, y_dev, run, random_folds=None):
    """The tree's, the MLP's and the GP's RMSEs come from the random folds"""
    assert_fold_errors(random_rmse, MODELS[3:], models, folds_used(random_folds, y_dev, run, 3), run)


@graded(4, weight=5)
def folds_keep_mixes_whole(grouped_folds, groups_dev, y_dev, run):
    """grouped_folds are five folds that keep each mix together"""
    assert is_cross_validation(grouped_folds, len(y_dev)), (
        "`grouped_folds` should be a list of folds of `X_dev`."
    )
    assert len(grouped_folds) == 5, "Use five folds."
    development = run.partition("train")
    namings = [labels(groups_dev), *([true_mixes(run)[development.positions]] if development else [])]
    assert any(
        len(mixes) == len(y_dev)
        and not any(np.isin(mixes[held], mixes[train]).any() for train, held in grouped_folds)
        for mixes in namings
    ), "Some mix is in both the training and the validation rows of a fold. Give GroupKFold `groups_dev`."


@graded(4, weight=3)
def simple_models_on_grouped_folds(grouped_rmse, models, y_dev, run, grouped_folds=None):
    """The mean's and the lines' RMSEs come from the grouped folds"""
    assert_fold_errors(grouped_rmse, MODELS[:3], models, folds_used(grouped_folds, y_dev, run, 4), run)


@graded(4, weight=3)
def flexible_models_on_grouped_folds(grouped_rmse, models, y_dev, run, grouped_folds=None):
    """The tree's, the MLP's and the GP's RMSEs come from the grouped folds"""
    assert_fold_errors(grouped_rmse, MODELS[3:], models, folds_used(grouped_folds, y_dev, run, 4), run)


@graded(4, weight=3)
def comparison_of_means(comparison, random_rmse, grouped_rmse):
    """comparison holds each model's mean RMSE under both kinds of fold"""
    for column, table in (("random", random_rmse), ("grouped", grouped_rmse)):
        names = [name for name in MODELS if name in table]
        assert names and agrees(
            np.abs(comparison.loc[names, column]), np.abs([np.mean(table[name]) for name in names])
        ), f"The column `{column}` should hold the mean of each column of `{column}_rmse`."


@graded(5, weight=3)
def boosted_reference(boosted_rmse, y_dev, run, grouped_folds=None):
    """boosted_rmse is the mean RMSE of boosted trees on the grouped folds"""
    fits = [fit for fit in run.fits() if fit.model.is_a("HistGradientBoostingRegressor")]
    folds = folds_used(grouped_folds, y_dev, run, 5)
    assert is_mean_of(boosted_rmse, [errors_of(trained_on(fits, train), held) for train, held in folds]), (
        "Cross-validate HistGradientBoostingRegressor on `grouped_folds`, and take the mean RMSE."
    )


@graded(5, weight=5)
def curve_over_depth(depth_curve, y_dev, run, grouped_folds=None):
    """depth_curve holds the tree's training and validation RMSE at each depth"""
    trees = {fit: fit.model.max_depth for fit in run.fits() if fit.name == "DecisionTreeRegressor"}

    def fits_at(depth, train):
        return trained_on([fit for fit, limit in trees.items() if limit == depth], train)

    assert_curve(depth_curve, "depth", DEPTHS, fits_at, folds_used(grouped_folds, y_dev, run, 5))


@graded(5, weight=3)
def line_learning_curve(line_curve, models, y_dev, run, grouped_folds=None):
    """line_curve holds the line's training and validation RMSE at each size"""
    assert_learning_curve(line_curve, models["line"], folds_used(grouped_folds, y_dev, run, 5), run)


@graded(5, weight=3)
def tree_learning_curve(tree_curve, models, y_dev, run, grouped_folds=None):
    """tree_curve holds the tree's training and validation RMSE at each size"""
    assert_learning_curve(tree_curve, models["tree"], folds_used(grouped_folds, y_dev, run, 5), run)


@graded(5, weight=2)
def subsets_drawn_at_random(y_dev, run, grouped_folds=None):
    """The learning curves train on random subsets of each fold"""
    small = [fit for fit in run.fits(5) if fit.size <= 400]
    assert small, "No model was fitted on a part of a fold's training rows."
    folds = folds_used(grouped_folds, y_dev, run, 5)
    assert not all(any(close(fit.y, train[: fit.size]) for train, _ in folds) for fit in small), (
        "These are the first rows of each fold, which are not typical of it. Pass `shuffle=True`."
    )


@graded(6, weight=3)
def winner_on_grouped_folds(winner, grouped_rmse):
    """winner has the lowest mean RMSE on the grouped folds"""
    means = {name: abs(np.mean(grouped_rmse[name])) for name in MODELS if name in grouped_rmse}
    assert winner == min(means, key=means.get), "Choose by the folds that keep each mix together."


@graded(6, weight=3)
def winner_refitted(final_model, winner, models, y_dev, run):
    """final_model is that model, fitted on all the development rows"""
    fit = run.fit_of(final_model)
    assert fit and configuration([final_model]) == configuration([models[winner]]), "Fit `models[winner]`."
    charged = run.broke("no_leakage") and fit.size > len(y_dev)
    assert trained_on([fit], y_dev) or charged, "Fit it on all of `X_dev` and `y_dev`."


@graded(6, weight=3)
def frozen_predictions(pred_test, final_model, y_test, run):
    """pred_test comes from final_model"""
    made = predicted_by(run.fit_of(final_model), pred_test, run.partition("test"))
    assert made and len(pred_test) == len(y_test), (
        "`pred_test` is not what `final_model` predicted for `X_test`."
    )


@graded(6, weight=2)
def error_on_test_rows(test_rmse, pred_test, y_test):
    """test_rmse is the RMSE of pred_test"""
    assert agrees(test_rmse, rmse(y_test, pred_test)), "This is not the RMSE of `pred_test` against `y_test`."


@graded(6)
def error_of_the_mean(baseline_rmse, y_dev, y_test):
    """baseline_rmse is the test RMSE of the development mean"""
    wanted = rmse(y_test, numbers(y_dev).mean())
    assert agrees(baseline_rmse, wanted), "Predict the mean of `y_dev`, not of `y_test`, for every test row."
