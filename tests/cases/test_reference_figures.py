"""The solutions give the figures that their model answers quote."""

import os

import numpy as np
import pytest

from autograder.evidence.events import Snapshot
from autograder.evidence.values import Bunch, Values
from autograder.execute import Executor
from autograder.grading.grader import Grader

pytestmark = pytest.mark.slow


@pytest.fixture
def solved(course, available):
    """The variables that the checks read, from a solution that passes all of them."""

    def run(name):
        with Executor() as executor:
            grader = Grader(course, available(name), executor)
            grader.prepare()
        found = Bunch()
        for event in grader.solution.log.events:
            if isinstance(event, Snapshot):
                found.update(Values(event.values, grader.solution.arrays))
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
