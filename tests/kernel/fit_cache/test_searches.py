"""A search that is reused whole tells the recorder, and leaves behind, what a computed one would."""

import pytest

from autograder.kernel.recorder import core
from tests.support.reuse import reused

GRID = """\
from sklearn.model_selection import KFold, RandomizedSearchCV, cross_validate
forest = RandomForestRegressor(2, random_state=0)
grid = [{"ridge": [forest], "ridge__max_depth": [1, 2]}, {"ridge": [SVR(), Ridge()]}]
pipeline = make_pipeline(StandardScaler(), Ridge())
search = GridSearchCV(pipeline, grid, cv=KFold(2, shuffle=True, random_state=0), scoring="r2")
"""
SEARCH = f"""{GRID}
search.fit(frame, y)
model, scores = search.best_estimator_, search.cv_results_["split0_test_score"]
result = scores, scores.strides, search.cv_results_["params"][0]["ridge"] is forest, search.scorer_
result += search.score(frame, y), search.cv_results_["param_ridge"][0] is forest
"""
NESTED = f"""{GRID}
found = cross_validate(search, X, y, cv=2, return_estimator=True)
model, result = found["estimator"][0].best_estimator_, found["test_score"]
model.predict(X)
"""


@pytest.mark.parametrize(
    "source",
    [
        SEARCH,
        NESTED,
        SEARCH.replace(
            "GridSearchCV(pipeline, grid,", "RandomizedSearchCV(pipeline, grid, n_iter=4, random_state=1,"
        ).replace('["params"][0]["ridge"]', '["params"]'),
        "result = cross_val_score(XGBRegressor(n_estimators=2), frame, y, cv=2)",
    ],
    ids=["search", "nested", "randomized", "xgboost"],
)
def test_it_is_reused_whole(source):
    counts = reused(source)
    assert counts["searches_asked"] == counts["searches_reused"] == 1
    assert counts["fits_asked"] == counts["fits_reused"] > 0


def test_rows_that_the_student_has_used_before_are_recorded_alike():
    assert reused(SEARCH, f"Ridge().fit(X[::-1], y[::-1]).predict(X[:20])\n{SEARCH}")["searches_reused"] == 1


@pytest.mark.parametrize(
    ("source", "change", "whole"),
    [
        (
            SEARCH,
            (
                '"ridge": [forest], "ridge__max_depth": [1, 2]',
                '"ridge__max_depth": [1, 2], "ridge": [forest]',
            ),
            1,
        ),
        (SEARCH, ('scoring="r2"', 'scoring="r2", n_jobs=2'), 1),
        (SEARCH, ("fit(frame,", "fit(frame.set_axis(range(80, 0, -2)),"), 1),
        (SEARCH, ("fit(frame,", "fit(frame.set_axis([0, 1] * 20),"), 0),
        (NESTED, ("cv=2, return_estimator=True", "return_estimator=True, cv=2"), 1),
        (NESTED, ('scoring="r2"', 'scoring="r2", n_jobs=2'), 2),
    ],
    ids=["grid's order", "jobs", "index", "repeated labels", "arguments' order", "jobs inside"],
)
def test_the_same_search_in_another_style(source, change, whole):
    assert reused(source, source.replace(*change))["searches_reused"] == whole


def test_a_search_with_one_more_candidate_still_reuses_the_other_fits():
    counts = reused(SEARCH, SEARCH.replace("[1, 2]", "[1, 2, 3]"))
    assert not counts["searches_reused"]
    assert counts["fits_reused"] >= 6


@pytest.mark.parametrize(
    "change",
    [
        ("True, random_state=0", "True"),
        ("(2, random_state=0)", "(2)"),
        ("SVR(), ", "DecisionTreeRegressor(), "),
        ('scoring="r2"', "scoring=lambda *_: 0"),
        ('scoring="r2"', 'scoring="r2", verbose=1'),
        ("SVR(), ", "SVR(C=-1), "),
    ],
)
def test_one_that_is_unseeded_noisy_or_calls_the_student_runs(change):
    assert not reused(SEARCH.replace(*change).replace(", search.scorer_", ""))["searches_reused"]


def test_at_the_recorders_limit_the_same_is_dropped(monkeypatch):
    source = f"Ridge().fit(X, y).predict(np.arange(3e3).reshape(-1, 3))\n{SEARCH}"
    monkeypatch.setattr(core, "MAX_OUTPUT_BYTES_A_CELL", 4200)
    monkeypatch.setattr("autograder.kernel.recorder.integrity.inspect_recorder", lambda: None)
    assert reused(SEARCH, source)["searches_asked"] == 1


@pytest.mark.parametrize(
    ("change", "seed", "whole"),
    [("", 0, 1), ("", None, 0), ("model[0].mean_ += 1", 0, 0), ("model[0].transform = lambda X: X", 0, 0)],
)
def test_importances_are_reused_for_an_unchanged_model(change, seed, whole):
    source = f"""\
from sklearn.inspection import permutation_importance
model = make_pipeline(StandardScaler(), SVR()).fit(X, y)
{{}}
result = permutation_importance(model, X, y, scoring="r2", n_repeats=2, random_state={seed})
"""
    assert reused(source.format(""), source.format(change))["searches_reused"] == whole
