"""The solutions give the figures that their model answers quote."""

import os
import re

import numpy as np
import pytest

from autograder.execute import Executor
from autograder.model.events import FigureEvent, Snapshot
from autograder.model.values import Bunch, Values
from autograder.workflows.grading.course_grader import CourseGrader

pytestmark = pytest.mark.slow


@pytest.fixture
def solved(course, available):
    """The variables that the checks read, from a solution that passes all of them."""

    def run(name):
        with Executor() as executor:
            grader = CourseGrader(course, available(name), executor)
            grader.prepare()
        found = Bunch(panel_text={})
        for event in grader.solution.log.events:
            if isinstance(event, Snapshot):
                found.update(Values(event.values, grader.solution.arrays))
            elif isinstance(event, FigureEvent):
                found.panel_text[event.task] = " ".join(
                    text for panel in event.panels for text in panel.texts
                )
        return found

    return run


def assert_near(values, figures, margin):
    np.testing.assert_allclose(np.asarray(values, dtype=float), figures, rtol=0, atol=margin)


def test_model_selection(solved):
    got = solved("model-selection")
    assert (len(got.X_dev), len(got.X_test)) == (902, 226)
    assert_near(got.outer_results["outer RMSE"], [0.906, 0.890, 0.847], 0.001)
    assert list(got.outer_results["selected family"]) == ["HistGradientBoostingRegressor", "SVR", "SVR"]
    assert_near(got.summary, [[0.881, 2.079], [0.030, 0.080]], 0.001)
    assert_near(got.importance.importances_mean[[0, 4]], [1.263, 1.103], 0.001)
    assert (got.selected_family, got.best_model.final.C, got.best_model.final.gamma) == ("SVR", 10, 0.3)
    assert_near(got.final_search.best_score_, -0.880, 0.001)
    assert_near(got.test_results.loc["frozen candidate"], [0.634, 0.908, 0.826], 0.001)
    assert_near(got.test_results.loc["mean baseline", "RMSE"], 2.174, 0.001)
    assert_near([*got.cancer_outer, got.cancer_test], [0.965, 0.967, 0.981, 0.955], 0.001)


def test_grouped_cv(solved):
    got = solved("grouped-cv")
    assert (len(set(got.groups)), len(got.X_dev), len(got.X_test)) == (427, 838, 192)
    assert_near(got.comparison.iloc[:3], [[17.0, 16.9], [10.6, 10.6], [7.1, 7.3]], 0.1)
    assert_near(got.comparison.loc["tree", "random"], 6.9, 0.1)
    # GroupKFold's order of equal-sized mixes moves this figure.
    assert_near(got.comparison.loc["tree", "grouped"], 8.4, 1)
    assert (got.comparison["random"].idxmin(), got.winner) == ("GP", "MLP")
    assert_near([got.test_rmse, got.baseline_rmse], [5.67, 15.66], 0.1)


@pytest.mark.skipif(os.environ.get("AUTOGRADER_FULL") != "1", reason="Four minutes: set AUTOGRADER_FULL=1.")
def test_ensembles(solved):
    got = solved("ensembles")
    means = [got.parts[degree][["bias2", "variance"]].mean() for degree in (1, 3, 9)]
    assert_near(means, [[0.200, 0.022], [0.005, 0.020], [0.502, 16.465]], 0.001)
    assert_near(got.cv_summary["mean"], [7.60, 7.55, 7.25], 0.01)
    assert_near(got.cv_summary["sd"], [0.272, 0.212, 0.049], 0.001)
    assert_near([got.forest_mse.loc[500, 4], *got.xgb_mse.loc[[50, 500], 8]], [9.1, 8.9, 11.6], 0.05)


def test_learning_curves(solved):
    got = solved("learning-curves")
    assert list(np.bincount(got.dataset.y)) == [30, 513, 364, 31]
    assert [len(part.target) for part in (got.train_set, got.val_set, got.test_set)] == [750, 93, 95]
    assert (got.n_parameters, got.best_hidden) == (228, 32)
    assert_near(got.learning_curve["val_loss"].iloc[[4, 7]], [0.772, 0.719], 0.005)
    assert_near(
        [got.baseline_accuracy, got.knn_accuracy, got.hidden_accuracy[32]], [0.548, 0.645, 0.624], 0.001
    )
    assert_near([got.test_accuracy, got.test_baseline, got.standard_error], [0.54, 0.55, 0.05], 0.005)


def test_bias_variance(solved):
    texts = solved("bias-variance").panel_text
    # The rows are e_in, e_out, bias² and variance; the columns are the constant and the line.
    shown = {
        task: np.array(re.findall(r"\d\.\d+", text), float).reshape(-1, 2) for task, text in texts.items()
    }
    assert_near(shown["1"], [[0.50, 0.20]], 0.005)
    assert_near(shown["3"][2:], [[0.50, 0.21], [0.25, 1.68]], 0.015)
    for task, noise in [("3", 0), ("4", 0), ("5", 0.5), ("6", 0.5)]:
        _, e_out, bias2, variance = shown[task][:4]
        assert_near(e_out, bias2 + variance + noise**2, 0.005)


def test_model_families(solved):
    got = solved("model-families")
    assert_near(list(got.polynomial_rmse.values()), [7.282, 0.921, 0.077], 0.001)
    assert (np.count_nonzero(got.lasso_weights), len(got.tree_levels)) == (3, 4)
    assert got.scaled_rmse < 1 < 28 < got.raw_rmse
    assert_near([curve[-1] for curve in got.physics_curves], [436] * 3, 10)
    assert_near(list(got.mean_std.values()), [0.606, 0.281, 0.011], 0.001)
    assert_near(got.best_length_scale, 1.51, 0.01)
    cubic, tree, network, process = got.pressure_at_300.values()
    assert_near([cubic, tree, process], [192, 88, 36], 5)
    assert_near(network, 115, 25)  # Where L-BFGS stops depends on the processor.
    assert_near(list(got.forecast_cv.values()), [0.233, 0.168, 0.167], 0.001)
    assert_near([got.forecast_rmse, got.persistence_rmse], [0.176, 1.243], 0.001)
