"""Which fits are one fitted state, and which tables a fit is seen to use."""

import pytest

from tests.support.recording import record

SETUP = """
import copy, io, pickle, cloudpickle, joblib, numpy as np, pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.ensemble import *
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR
from lightgbm import LGBMRegressor
from xgboost import XGBRegressor
import lightgbm, xgboost
X = np.random.default_rng(0).normal(size=(60, 3))
y = X[:, 0] + X[:, 1] ** 2
QUICK = dict(n_estimators=3, n_jobs=1)
LIGHT = dict(verbose=-1, min_child_samples=3, **QUICK)

class Line:
    def fit(self, X, y):
        self.w = np.linalg.lstsq(X, y)[0]
        return self
    def predict(self, X):
        self.last = X
        return X @ self.w

def through_joblib(value):
    joblib.dump(value, file := io.BytesIO())
    return joblib.load(io.BytesIO(file.getvalue()))
"""

pytest.importorskip("xgboost")
pytest.importorskip("lightgbm")


def events(code, kind, **namespace):
    found = record(SETUP, code, namespace=namespace).log.events
    assert not [event for event in found if event.kind == "gap"]
    return [event for event in found if event.kind == kind and not event.within]


@pytest.mark.parametrize(
    "model",
    [
        *("Ridge()", "RandomForestRegressor(20)", "GradientBoostingRegressor(n_estimators=3)", "SVR()"),
        *("HistGradientBoostingRegressor(max_iter=3)", "KNeighborsRegressor()", "GaussianProcessRegressor()"),
        *("MLPRegressor(hidden_layer_sizes=2, tol=9)", "XGBRegressor(**QUICK)", "LGBMRegressor(**LIGHT)"),
        "GridSearchCV(make_pipeline(StandardScaler(), SGDRegressor()), {}, cv=2)",
        "StackingRegressor([('a', Ridge()), ('b', XGBRegressor(**QUICK))], cv=2)",
        "make_pipeline(make_column_transformer((StandardScaler(), [0, 1])), Ridge())",
        "IsotonicRegression(out_of_bounds='clip'); X = X[:, :1]",
    ],
)
def test_a_model_saved_and_loaded_is_the_same_state(model):
    predictions = events(
        f"""
        model = {model}
        model.fit(X[:30], y[:30]).predict(X)
        copies = [copy.deepcopy(model), copy.deepcopy(copy.copy(model)), through_joblib(model)]
        saved = [pickle.dumps(model), cloudpickle.dumps(model)]
        model.fit(X[30:], y[30:]).predict(X)
        pickle.dumps(model)
        del model
        for model in [*copies, *map(pickle.loads, saved)]:
            model.predict(X)
        """,
        "predict",
    )
    first, refitted, *loaded = [(event.fit, event.via) for event in predictions]
    assert first[0] and first != refitted and loaded == [first] * 5


@pytest.mark.parametrize(
    ("model", "again"),
    [
        ("Line()", "model.note = 1; loaded = copy.deepcopy(model); loaded.other = 2"),
        ("RandomForestRegressor(2)", "loaded = through_joblib(model).set_params(n_jobs=2)"),
        ("XGBRegressor(**QUICK)", "model.save_model(path); loaded = XGBRegressor(); loaded.load_model(path)"),
        (
            "XGBRegressor(**QUICK)",
            "model.save_model(path); loaded = XGBRegressor(**QUICK).fit(X, -y); loaded.load_model(path)",
        ),
        (
            "XGBRegressor(**QUICK)",
            "model.get_booster().save_model(path); loaded = xgboost.Booster(model_file=path)"
            "; X = xgboost.DMatrix(X)",
        ),
        (
            "LGBMRegressor(**LIGHT)",
            "model.booster_.save_model(path); loaded = lightgbm.Booster(model_file=path)",
        ),
        ("LGBMRegressor(**LIGHT)", "loaded = copy.deepcopy(model.booster_)"),
    ],
)
def test_other_ways_to_save_keep_the_state(model, again, tmp_path):
    code = f"model = {model}.fit(X, y); model.predict(X)\n{again}\nloaded.predict(X)"
    first, second = events(code, "predict", path=tmp_path / "model.json")
    assert first.fit and second.fit == first.fit


@pytest.mark.parametrize(
    ("model", "states"),
    [
        ("RandomForestRegressor(2)", 3),
        ("RandomForestRegressor(2, random_state=shared)", 3),
        ("BaggingRegressor(SGDRegressor(), 2)", 3),
        ("make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=2, tol=9))", 3),
        ("RandomForestRegressor(2, random_state=0)", 1),
        ("np.random.seed(1) or RandomForestRegressor(2)", 1),
        ("SVR()", 1),
        ("XGBRegressor(subsample=0.5, **QUICK)", 1),
        ("Line()", 1),
    ],
)
def test_only_a_fit_that_can_differ_is_another_state(model, states):
    code = f"""
        shared = np.random.RandomState(0)
        for model in [({model}).fit(X, y) for _ in range(3)]:
            copy.deepcopy(model).predict(X)
    """
    assert len({event.fit for event in events(code, "predict")} - {None}) == states


@pytest.mark.parametrize(
    "arguments",
    [
        "X_val=X[40:], y_val=y[40:]",
        "validation_data=(pd.DataFrame(X[40:]), pd.Series(y[40:]))",
        "watch={'held': [(X[40:].tolist(), y[40:].tolist())]}",
        "np.ones(40), X[40:], y[40:]",
        "sample_weight=np.ones(40), held=[X[40:]], answers=[y[40:]], names=['a', 'b']",
    ],
)
def test_every_table_given_to_a_fit_is_reported_whatever_its_name(arguments):
    code = f"""
        class Any(BaseEstimator):
            def fit(self, X, y, *more, **named): pass
            def predict(self, X): pass
        Any().fit(X[:40], y[:40], {arguments})
        Ridge().fit(X, y).score(X[40:], y[40:])
    """
    watched, scored = events(code, "predict")
    assert (watched.method, watched.rows, watched.target) == ("eval_set", scored.rows, scored.target)


@pytest.mark.parametrize(
    ("model", "own"),
    [
        ("make_pipeline(FunctionTransformer(np.abs), Ridge())", [False, False]),
        ("make_pipeline(FunctionTransformer(lambda X: X), Ridge())", [True, False]),
        (
            "make_pipeline(make_column_transformer((FunctionTransformer(lambda X: X), [0])), Line())",
            [True, True],
        ),
    ],
)
def test_a_fit_that_runs_the_students_code_says_so(model, own):
    assert [fit.own for fit in events(f"{model}.fit(X, y)", "fit")] == own


def test_students_may_change_and_copy_their_own_classes():
    code = """
        class Mine(BaseEstimator):
            def fit(self, X, y): return self
        Mine(); Mine.fit = lambda self, X, y: self
        pickle.loads(cloudpickle.dumps(Line())).fit(X, y)
    """
    assert len(events(code, "fit")) == 1
