"""What works without the recorder works with it, and gives the same."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import copy, hashlib, inspect, io, pickle, sys, warnings
import cloudpickle, joblib, numpy as np, pandas as pd, sklearn.datasets, sklearn.inspection, xgboost
from sklearn import metrics, model_selection
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, StandardScaler
from sklearn.svm import SVC
warnings.simplefilter("ignore")
X = np.random.default_rng(0).normal(size=(30, 3))
y = X[:, 0] * 2 + 9
labels = (X[:, 1] > 0).astype(int)

def through_joblib(value):
    joblib.dump(value, file := io.BytesIO())
    return joblib.load(io.BytesIO(file.getvalue()))

WAYS = [copy.copy, copy.deepcopy, through_joblib, lambda v: pickle.loads(cloudpickle.dumps(v))]
WAYS += [lambda v, p=p: pickle.loads(pickle.dumps(v, p)) for p in (2, 4, 5)]

for name in metrics.get_scorer_names():
    search = model_selection.GridSearchCV(LogisticRegression(), {}, scoring=name, cv=2).fit(X, labels)
    print(name, search.best_score_, [way(search).scorer_._score_func.__name__ for way in WAYS])

class Line:
    "A line."
    def __init__(self, shrink: float = 0.0):
        self.shrink = shrink
    def fit(self, X, y):
        self.slope = X[:, 0] @ y / (X[:, 0] @ X[:, 0] + self.shrink)
        return self
    def predict(self, X, depth=0):
        return self.predict(X, depth - 1) if depth else self.slope * X[:, 0]

class Mean(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.mean_ = y.mean()
        return self
    def predict(self, X):
        return np.full(len(X), self.mean_)

print(Line().fit(X, y).predict(X, depth=900).sum(), sys.getrecursionlimit(), sorted(vars(Line)))
models = [Line(2), Mean(), Ridge(), RidgeCV(), make_pipeline(StandardScaler(), Ridge())]
models += [RandomForestRegressor(2, random_state=0), xgboost.XGBRegressor(n_estimators=2, n_jobs=1)]
for model in models:
    model.fit(X, y)
    print(sorted(vars(model)), [way(model).predict(X).sum() for way in WAYS])
    print(inspect.signature(type(model)), inspect.signature(model.fit), inspect.ismethod(model.predict))
    print(isinstance(model, BaseEstimator), repr(model).partition(" at ")[0])
for model in models[:5]:
    print(hashlib.sha256(pickle.dumps(model)).hexdigest(), joblib.hash(model))
print(sorted(vars(models[5].estimators_[0])), sorted(vars(models[6].get_booster())))
print(sorted(vars(xgboost.DMatrix(X))))
print(inspect.signature(LabelEncoder), RandomForestRegressor.feature_importances_.fget.__name__)
for model in SVC(), make_pipeline(StandardScaler()), model_selection.GridSearchCV(Ridge(), {}):
    print([hasattr(model, name) for name in ("predict", "predict_proba", "transform", "coef_")])

for library in metrics, model_selection, sklearn.datasets, sklearn.inspection, xgboost, pd:
    for name in sorted(set(library.__all__) & set(vars(library))):
        if inspect.isfunction(function := getattr(library, name)):
            print(name, pickle.loads(pickle.dumps(function)) is function, joblib.hash(function.__doc__))
            print(list(inspect.signature(function).parameters), joblib.hash(inspect.getsource(function)))
for function in np.load, Ridge.fit, model_selection.KFold.split, model_selection.StratifiedKFold.split:
    print(pickle.loads(pickle.dumps(function)) is function, inspect.isgeneratorfunction(function))
    print(inspect.getsource(function)[:200])
"""
NETWORK = """
import io, torch
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
search = GridSearchCV(Ridge(), {}, scoring="r2", cv=2).fit(torch.eye(4), range(4))
from torch import nn
torch.manual_seed(0)
net, loss = nn.Sequential(nn.Linear(3, 2), nn.ReLU()), nn.functional.mse_loss
loss(net(torch.ones(4, 3)), torch.zeros(4, 2)).backward()
torch.optim.SGD(net.parameters(), lr=1).step()
torch.save({"net": net, "loss": loss, "search": search}, file := io.BytesIO())
loaded = torch.load(io.BytesIO(file.getvalue()), weights_only=False)
print(loaded["net"](torch.ones(1, 3)), loaded["loss"] is loss, sorted(vars(net)))
print(loaded["search"].score(torch.eye(4), range(4)))
"""
START = """
from autograder.execute.collector import Collector
from autograder.kernel import recorder
recorder.start((_collector := Collector()).feed)
"""
END = """
recorder.end_cell()
assert {event.kind for event in _collector.evidence.log.events} >= {"fit", "predict"}
assert not (gaps := [event for event in _collector.evidence.log.events if event.kind == "gap"]), gaps
"""
PLUGIN = """
import pytest
from autograder.kernel import recorder
recorder.prepare()

@pytest.fixture(autouse=True)
def recorded():
    sent = []
    recorder.start(sent.append)
    yield
    recorder.start(None)
    FITS.extend(frames for frames in sent if b'"kind":"fit"' in frames)

FITS = []
def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"recorded fits: {bool(FITS)}")
"""
SCIKIT_LEARNS_TESTS = [
    *("tests.test_base", "tests.test_pipeline", "tests.test_metaestimators", "tests.test_dummy"),
    *("metrics.tests.test_score_objects", "model_selection.tests.test_split", "frozen.tests.test_frozen"),
    *("compose.tests.test_target", "ensemble.tests.test_voting", "utils.tests.test_metaestimators"),
    *("model_selection.tests.test_search", "inspection.tests.test_permutation_importance"),
]


def printed(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert not done.returncode, done.stdout[-4000:] + done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    "script", [SCRIPT, pytest.param(NETWORK, marks=pytest.mark.slow)], ids=["models", "torch"]
)
def test_a_notebook_cannot_tell_the_difference(script):
    pytest.importorskip("xgboost")
    assert printed("-c", START + script + END) == printed("-c", script)


@pytest.mark.slow
def test_scikit_learns_own_tests_pass_under_the_recorder(tmp_path):
    (tmp_path / "under_the_recorder.py").write_text(PLUGIN)
    modules = [f"sklearn.{name}" for name in SCIKIT_LEARNS_TESTS]
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", "-p", "under_the_recorder", "--pyargs"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    assert "recorded fits: True" in printed("-m", "pytest", *options, *modules, cwd=tmp_path, env=environment)
