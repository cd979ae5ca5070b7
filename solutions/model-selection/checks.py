"""Graded checks. After task 2 they work from the student's own split, folds and search."""

import itertools
import re

import numpy as np

from autograder.checks import (
    Described,
    agrees,
    close,
    errors_of,
    graded,
    is_cross_validation,
    numbers,
    predicted_by,
    rmse,
    same_folds,
    same_numbers,
    shuffled_folds,
    trained_on,
)

SEARCHED = {
    "Ridge": ["alpha"],
    "RandomForestRegressor": ["min_samples_leaf"],
    "HistGradientBoostingRegressor": ["learning_rate"],
    "SVR": ["C", "gamma"],
}
FIXED = {
    "RandomForestRegressor": ["n_estimators", "max_features", "max_depth", "random_state"],
    "HistGradientBoostingRegressor": ["max_iter", "max_leaf_nodes", "early_stopping", "random_state"],
    "SVR": ["kernel", "epsilon"],
}


def candidates(pipeline, grids):
    """The steps of each configuration, less `passthrough`, with the grid's settings applied."""
    for grid in [grids] if isinstance(grids, dict) else grids:
        for values in itertools.product(*grid.values()):
            chosen = dict(zip(grid, values, strict=True))
            steps = {name: chosen.get(name, step) for name, step in pipeline.steps}
            yield [
                Described(step.classes, step.params | settings_for(name, chosen))
                for name, step in steps.items()
                if isinstance(step, Described)
            ]


def settings_for(step, chosen):
    return {key.partition("__")[2]: value for key, value in chosen.items() if key.startswith(f"{step}__")}


def outline(pipeline, grids, settings=SEARCHED):
    models = (steps[-1] for steps in candidates(pipeline, grids))
    return {(model.kind, *(model.params[name] for name in settings.get(model.kind, []))) for model in models}


def names_family(text, model):
    """The class's name, or a part of it that fits no other family, such as `random forest`."""
    letters = re.sub("[^a-z]", "", str(text).lower())
    return text == model.kind or [family for family in SEARCHED if letters in family.lower()] == [model.kind]


def standardised(table):
    columns = np.asarray(table, dtype=float)
    return np.sort((columns - columns.mean(axis=0)) / columns.std(axis=0), axis=0).T


def has_three_shuffled_folds(splitter):
    return splitter.is_a("KFold") and (splitter.n_splits, splitter.shuffle, splitter.random_state) == (
        3,
        True,
        42,
    )


def possible_folds(run, y_dev, outer_splits):
    """`outer_splits`, and then the folds that task 3 really used, in case those differ."""
    used = [split.indices for split in run.splits(3) if split.search is None]
    runs = (used[start : start + count] for count in range(2, 11) for start in range(len(used) - count + 1))
    return (
        folds for folds in itertools.chain([outer_splits], runs) if is_cross_validation(folds, len(y_dev))
    )


def fold_errors(fits, y_dev, folds):
    """For each fold, the validation RMSEs of those fits that were trained on it."""
    truth = numbers(y_dev)
    return [errors_of(trained_on(fits, truth[train]), truth[validation]) for train, validation in folds]


def each_among(values, choices):
    return 0 < len(values) == len(choices) and all(
        any(agrees(value, option) for option in options)
        for value, options in zip(values, choices, strict=True)
    )


def by_fold(outer_results):
    return outer_results.sort_values("fold") if "fold" in outer_results.columns else outer_results


def scores(truth, predicted):
    error = numbers(truth) - numbers(predicted)
    return [np.abs(error).mean(), rmse(truth, predicted), 1 - np.mean(error**2) / numbers(truth).var()]


def leaked(run, fit):
    """Whether `no_leakage` has already charged for the rows of this fit."""
    test = run.partition("test")
    return run.broke("no_leakage") and bool(fit and fit.rows and test and fit.rows.shared_with(test))


def leaked_errors(run, task):
    """The RMSEs from folds of the whole table, which `no_leakage` has already charged for."""
    scored = [made for made in run.predictions(task) if made.search is None and made.y is not None]
    charged = any(leaked(run, made.fit) for made in scored)
    return [rmse(made.y, made.output) for made in scored if charged]


@graded(1, weight=2)
def five_descriptors(features, solution):
    """features names the five descriptors"""
    assert sorted(features) == sorted(solution.features), "Use the five columns that the task lists."


@graded(1, weight=2)
def descriptors_and_solubility(features, X, y, run, solution):
    """X and y hold the descriptors and the measured solubility"""
    assert same_numbers(y, solution.y), "`y` should be the measured solubility of every compound."
    # Scaled or transformed columns pass: `no_leakage` charges for that.
    if run.broke("no_leakage") and run.fits(1, role="transformer"):
        return
    have, wanted = standardised(X), standardised(run.data[list(features)])
    assert len(have) == len(wanted) and all(
        any(close(column, other, margin=1e-3) for other in have) for column in wanted
    ), "`X` should hold the columns in `features`, for every compound."


@graded(1, weight=4)
def fifth_held_out(X_dev, X_test, y_dev, y_test, run):
    """A fifth of the compounds is held out, each with its own solubility"""
    share = len(y_test) / (len(y_dev) + len(y_test))
    assert close(share, 0.2, margin=0.002) or run.broke("split_disjoint"), "Hold out 20% of the rows."
    for part, truth in ((X_dev, y_dev), (X_test, y_test)):
        assert len(part) == len(truth), "Each part needs a solubility for each of its rows."
        measured = run.truth(run.rows(part, truth))
        assert measured is None or np.isclose(measured, numbers(truth)).mean() > 0.5, (
            "The solubilities are not those of their rows. Split `X` and `y` in one call."
        )


@graded(1, weight=2)
def split_seed(y_test, run, solution):
    """The split is the one that seed 42 gives"""
    if same_numbers(y_test, solution.y_test) or run.broke("split_disjoint"):
        return
    # With the right seed and another share, one set of test rows lies inside the other.
    own, wanted = run.partition("test"), solution.run.partition("test")
    assert own and (own.within(wanted) or wanted.within(own)), (
        "These are other test rows. Give `train_test_split` the rows in their own order, and seed 42."
    )


@graded(2)
def two_steps(pipeline):
    """The pipeline has the steps scale and model"""
    assert list(pipeline.named_steps) == ["scale", "model"], (
        "Name the steps `scale` and `model`, in that order."
    )


@graded(2, weight=3)
def ten_configurations(pipeline, grids, run, solution):
    """The grids hold the ten configurations"""
    have, wanted = outline(pipeline, grids), outline(solution.pipeline, solution.grids)
    missing = sorted({family for family, *_ in wanted - have})
    assert not missing, f"Compare your grid for {' and '.join(missing)} with the task's table."
    assert have == wanted or run.broke("search_budget"), (
        "The grids hold settings that the task does not list."
    )


@graded(2, weight=2)
def scaling_where_needed(pipeline, grids, X_dev, run):
    """Ridge and SVR are scaled, and the trees are not"""
    scaled_early = run.broke("no_leakage") and np.abs(numbers(X_dev)).max() < 50
    found = list(candidates(pipeline, grids))
    assert found, "`grids` is empty."
    for *before, model in found:
        if model.is_a("Ridge", "SVR"):
            scaled = any(step.is_a("StandardScaler") for step in before)
            assert scaled or scaled_early, f"{model.kind} needs a StandardScaler in the pipeline."
        elif model.kind in SEARCHED:
            assert not before, f"{model.kind} needs no scaling. Use 'passthrough'."


@graded(2)
def fixed_settings(pipeline, grids, solution):
    """The models have the fixed settings and seeds given"""
    have, wanted = outline(pipeline, grids, FIXED), outline(solution.pipeline, solution.grids, FIXED)
    assert have, "`grids` is empty."
    wrong = sorted({family for family, *_ in have - wanted} & set(FIXED))
    assert not wrong, f"Compare the fixed settings of {' and '.join(wrong)} with the task."


@graded(2, weight=3)
def seeded_folds(inner, outer, outer_splits, y_dev):
    """Both loops have three shuffled folds of the development rows"""
    for name, splitter in (("inner", inner), ("outer", outer)):
        assert has_three_shuffled_folds(splitter), f"`{name}` should be a shuffled KFold of 3, with seed 42."
    assert is_cross_validation(outer_splits, len(y_dev)) and same_folds(
        outer_splits, shuffled_folds(len(y_dev), 3, 42)
    ), "`outer_splits` should be the list of `outer`'s folds of `X_dev`."


@graded(2, weight=2)
def search_settings(search, pipeline, grids, inner):
    """The search tries the grids on the inner folds, by RMSE"""
    assert search.is_a("GridSearchCV"), "`search` should be a GridSearchCV."
    assert outline(search.estimator, search.param_grid) == outline(pipeline, grids), "Search over `grids`."
    assert isinstance(search.cv, Described) and search.cv.attributes == inner.attributes, "Pass `cv=inner`."
    # A scorer object does not show its metric.
    by_rmse = isinstance(search.scoring, Described) or search.scoring == "neg_root_mean_squared_error"
    assert by_rmse, "Pass `scoring=SCORING`, or the search ranks by another measure."


@graded(3, weight=5)
def search_in_each_fold(nested, y_dev, run, outer_splits=None):
    """The whole search is repeated inside each outer fold"""
    searches = list(nested["estimator"])
    assert searches and all(fitted.is_a("BaseSearchCV") for fitted in searches), (
        "Cross-validate `search` itself, not a model that it has already chosen."
    )
    winners, truth = [run.fit_of(fitted) for fitted in searches], numbers(y_dev)
    usable = is_cross_validation(outer_splits, len(y_dev))
    for folds in [outer_splits] if usable else possible_folds(run, y_dev, outer_splits):
        pairs = zip(winners, folds, strict=False)
        if len(folds) == len(winners) and all(trained_on([fit], truth[train]) for fit, (train, _) in pairs):
            return
    assert any(leaked(run, winner) for winner in winners), (
        "Fit a fresh copy of the search on the training rows of each of `outer_splits`."
    )


@graded(3, weight=5)
def outer_scores(outer_results, y_dev, run, outer_splits=None):
    """outer RMSE is each fold's error on its validation rows"""
    reported = list(by_fold(outer_results)["outer RMSE"])
    fits = [fit for fit in run.fits() if not fit.model.is_a("DummyRegressor")]
    for folds in possible_folds(run, y_dev, outer_splits):
        if each_among(reported, fold_errors(fits, y_dev, folds)):
            return
    assert each_among(reported, [leaked_errors(run, 3)] * len(reported)), (
        "These are not the RMSEs of your outer folds. Take them from `nested`, as positive numbers."
    )


@graded(3, weight=2)
def inner_scores(nested, outer_results):
    """selected inner RMSE is each winner's score in the inner folds"""
    best = np.array([fitted.best_score_ for fitted in nested["estimator"]])
    reported = by_fold(outer_results)["selected inner RMSE"]
    # A search that ranks by another measure has already cost points in task 2.
    assert any(agrees(reported, form) for form in (-best, abs(best), np.sqrt(abs(best)))), (
        "Take each fitted search's `best_score_`, as a positive number."
    )


@graded(3, weight=2)
def fold_families(nested, outer_results):
    """selected family names each fold's winner"""
    named = by_fold(outer_results)["selected family"]
    assert len(named) and all(
        names_family(text, fitted.final) for text, fitted in zip(named, nested["estimator"], strict=True)
    ), "Give the class name of the `model` step of each fitted search's `best_estimator_`."


@graded(4, weight=5)
def baseline_on_same_folds(outer_results, y_dev, run, outer_splits=None):
    """baseline RMSE is the error of the training mean, on the same folds"""
    reported, truth = list(by_fold(outer_results)["baseline RMSE"]), numbers(y_dev)
    dummies = [fit for fit in run.fits() if fit.model.params.get("strategy") == "mean"]
    for folds in possible_folds(run, y_dev, outer_splits):
        wanted = [rmse(truth[validation], truth[train].mean()) for train, validation in folds]
        # Worked out without a DummyRegressor, it leaves no record, and only its digits show that it was.
        if close(reported, wanted, rel=5e-6) or each_among(reported, fold_errors(dummies, y_dev, folds)):
            return
    assert each_among(reported, [leaked_errors(run, 4)] * len(reported)), (
        "Cross-validate a DummyRegressor on `outer_splits`, and report its RMSEs as positive numbers."
    )


@graded(4, weight=3)
def summary_of_folds(outer_results, summary):
    """summary holds the mean and standard deviation of both columns"""
    for column in ("outer RMSE", "baseline RMSE"):
        values = numbers(outer_results[column])
        assert agrees(summary.loc["mean", column], values.mean()), f"The mean of `{column}` is off."
        assert close(summary.loc["std", column], values.std(ddof=1), margin=1e-3) or agrees(
            summary.loc["std", column], values.std(ddof=1)
        ), f"The `std` of `{column}` should be the sample standard deviation, as pandas gives it."


def inspections(run):
    """Task 5's calls of `permutation_importance`, or the predictions of a loop that does its work."""
    made = run.predictions(5)
    return [p for p in made if p.method == "permutation_importance"] or (made if len(made) >= 50 else [])


def shuffled_errors(run):
    """The RMSEs that task 5 worked out. The first is that of the rows as they are."""
    return [abs(s.value) for s in run.scores(5) if s.metric.endswith("root_mean_squared_error") and s.value]


@graded(5, weight=2)
def first_folds_winner(importance, nested, run):
    """The model inspected is the first outer fold's winner"""
    winner = run.fit_of(nested["estimator"][0])
    assert winner and any(made.fit and made.fit.state == winner.state for made in inspections(run)), (
        "Inspect the model that the first outer fold's search chose, as it was fitted there."
    )


@graded(5, weight=2)
def rows_unseen_by_winner(importance, y_dev, run, outer_splits=None):
    """The rows shuffled are that fold's validation rows"""
    development, test = run.partition("train"), run.partition("test")
    held = [folds[0][1] for folds in possible_folds(run, y_dev, outer_splits)]
    for made in inspections(run):
        if made.rows and development and len(development) == len(y_dev):
            right = any(made.rows.same_as(development.take(np.asarray(part))) for part in held)
        else:
            right = any(made.size == len(part) for part in held)
        charged = run.broke("test_once") and made.rows and test.within(made.rows)
        if right or charged or (run.broke("no_leakage") and made.held_out):
            return
    raise AssertionError(
        "Use the rows of `X_dev` at the validation positions of the first of `outer_splits`."
    )


@graded(5, weight=2)
def rises_in_rmse(importance, run, solution):
    """importance holds the rise in RMSE over ten seeded shuffles"""
    rises, made = np.asarray(importance.importances), inspections(run)
    assert made and rises.shape[1] == 10, "Shuffle each descriptor 10 times, and keep the whole result."
    assert close(importance.importances_mean, rises.mean(axis=1)), (
        "Keep `importances_mean` as it was computed."
    )
    if made[0].method != "permutation_importance":
        return  # a loop of the student's own draws other shuffles
    errors = shuffled_errors(run)[:400]
    gaps = np.subtract.outer(errors, errors).ravel()
    assert all(np.isclose(gaps, rise, atol=1e-5).any() for rise in rises.ravel()), (
        "These are not rises in RMSE from your own call. Pass `scoring=SCORING`."
    )
    # Only the very same model on the very same columns can be held to the solution's shuffles. Float32
    # inputs can still move a row across a split, so the typical difference decides.
    (inspected,) = inspections(solution.run)
    same_model = abs(errors[0] - shuffled_errors(solution.run)[0]) < 1e-9
    if same_model and all(prediction.table == inspected.table for prediction in made):
        assert np.median(np.abs(rises - solution.importance.importances)) < 1e-3, "Seed the shuffles with 42."


@graded(6, weight=5)
def final_search_on_development_rows(final_search, y_dev, run, search=None):
    """The same search is run on all the development rows"""
    winner = run.fit_of(final_search)
    assert winner and final_search.is_a("BaseSearchCV"), "`final_search` should be a fitted search."
    assert trained_on([winner], y_dev) or leaked(run, winner), "Fit it on all of `X_dev` and `y_dev`."
    if isinstance(search, Described) and search.is_a("GridSearchCV") and not run.broke("search_budget"):
        tried = outline(final_search.estimator, final_search.param_grid)
        assert tried == outline(search.estimator, search.param_grid), (
            "Search all the configurations of task 2 again: the outer scores measured that procedure."
        )


@graded(6, weight=3)
def winner_is_kept(final_search, best_model, run):
    """best_model is that search's refitted winner"""
    kept, winner = run.fit_of(best_model), run.fit_of(final_search)
    assert kept and winner and kept.state == winner.state, "Keep `final_search.best_estimator_`."
    assert len(best_model.chain) == len(final_search.chain), "Keep the whole pipeline, with its scaler."


@graded(6, weight=2)
def family_is_named(selected_family, best_model):
    """selected_family names its model"""
    assert names_family(selected_family, best_model.final), (
        "Give the class name of `best_model`'s `model` step."
    )


@graded(7, weight=7)
def frozen_predictions(pred_test, best_model, y_test, run):
    """pred_test comes from the frozen model"""
    fit = run.fit_of(best_model)
    assert len(pred_test) == len(y_test) and predicted_by(fit, pred_test, run.partition("test")), (
        "`pred_test` is not what `best_model` predicted for the test rows."
    )
    frozen = any(
        other.state == fit.state for other in run.fits() if other.task != "7" and other.size == fit.size
    )
    assert frozen or leaked(run, fit) or run.broke("test_once"), "Use the model as task 6 left it."


@graded(7, weight=4)
def candidate_scores(test_results, pred_test, y_test):
    """The frozen candidate's MAE, RMSE and R2 are those of pred_test"""
    for column, wanted in zip(("MAE", "RMSE", "R2"), scores(y_test, pred_test), strict=True):
        assert agrees(test_results.loc["frozen candidate", column], wanted), (
            f"{column} is not that of `pred_test` against `y_test`. The true values go first in a metric."
        )


@graded(7, weight=3)
def baseline_scores(test_results, baseline, y_dev, y_test, run):
    """The baseline predicts the development mean, and is scored on the test rows"""
    assert baseline.is_a("DummyRegressor"), "`baseline` should be a DummyRegressor."
    assert close(baseline.constant_, numbers(y_dev).mean()) or leaked(run, run.fit_of(baseline)), (
        "Fit `baseline` on the development rows, to predict their mean."
    )
    for column, wanted in zip(("MAE", "RMSE", "R2"), scores(y_test, baseline.constant_), strict=True):
        assert agrees(test_results.loc["mean baseline", column], wanted), (
            f"The baseline's {column} is not that of its predictions for the test rows."
        )


def balanced_accuracies(predictions):
    scored = [made for made in predictions if made.method == "predict" and made.y is not None]
    return [np.mean([np.mean(made.output[made.y == c] == c) for c in np.unique(made.y)]) for made in scored]


@graded(9, weight=2)
def classifier_search(cancer_search, run):
    """The search holds the four classifiers, with stratified folds and balanced accuracy"""
    found = {
        (*(step.kind for step in steps), steps[-2].n_components if steps[1:] else steps[0].min_samples_leaf)
        for steps in candidates(cancer_search.estimator, cancer_search.param_grid)
    }
    wanted = {("StandardScaler", "PCA", "LogisticRegression", count) for count in (5, 15)}
    wanted |= {("RandomForestClassifier", leaf) for leaf in (2, 8)}
    assert found == wanted or (found > wanted and run.broke("search_budget")), (
        "Compare with the task's table."
    )
    assert cancer_search.scoring == "balanced_accuracy", "Score the search by balanced accuracy."
    assert cancer_search.cv.is_a("StratifiedKFold"), "Use a StratifiedKFold."


@graded(9, weight=2)
def classifier_outer_scores(cancer_outer, run):
    """cancer_outer holds the outer folds' balanced accuracies"""
    outer = [made for made in run.predictions(9) if made.search is None and made.fit and made.fit.search]
    assert each_among(list(cancer_outer), [balanced_accuracies(outer)] * 3), (
        "Cross-validate the whole search on three folds, by balanced accuracy."
    )


@graded(9)
def classifier_test_score(cancer_search, cancer_test, run):
    """cancer_test is the winner's balanced accuracy on rows that it never saw"""
    winner = run.fit_of(cancer_search)
    unseen = [made for made in winner.predictions if made.size + winner.size == 569]
    assert each_among([cancer_test], [balanced_accuracies(unseen)]), (
        "Fit the search on the development rows, and score it on the rest."
    )
