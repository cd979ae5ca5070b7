"""The rules of method on models that students write themselves."""

import sys

import pytest

from tests.support.method import SPLIT, faults

CLASSES = """
import copy
from dataclasses import dataclass

class Scratch:
    def __init__(self, alpha=1.0):
        self.penalty, self.bias, self.history = alpha, np.random.randn(), []
    def fit(self, X, y, X_val=None, y_val=None):
        A = np.c_[np.ones(len(X)), X]
        self.w = np.linalg.solve(A.T @ A + self.penalty * np.eye(A.shape[1]), A.T @ np.asarray(y))
        self.history.append(np.mean((self.predict(X) - y) ** 2))
        return self
    def predict(self, X):
        return self.w[0] + np.asarray(X) @ self.w[1:]

@dataclass
class Decaying:
    rate: float = 1.0
    def fit(self, features, labels):
        self.rate *= 0.9
        self.inner = np.linalg.lstsq(features, labels)[0]
        return self
    def predict(self, features):
        return np.asarray(features) @ self.inner

class Tree:
    __slots__ = ("depth", "value", "column", "cut", "sides")
    def __init__(self, depth=2):
        self.depth = depth
    def fit(self, X, y):
        X, y = np.asarray(X), np.asarray(y)
        self.value, self.column, self.sides = y.mean(), self.depth % X.shape[1], None
        self.cut = X[:, self.column].mean()
        low = X[:, self.column] < self.cut
        if self.depth and low.any():
            self.sides = [Tree(self.depth - 1).fit(X[side], y[side]) for side in (low, ~low)]
        return self
    def predict(self, X):
        if np.ndim(X) == 2:
            return np.array([self.predict(row) for row in np.asarray(X)])
        return self.sides[int(X[self.column] >= self.cut)].predict(X) if self.sides else self.value

class Bagged:
    def __init__(self, make):
        self.make = make
    def fit(self, X, y):
        draws = np.random.default_rng(0).integers(len(X), size=(6, len(X)))
        self.members = [self.make(n + 1).fit(X.iloc[rows], y.iloc[rows]) for n, rows in enumerate(draws)]
        return self
    def predict(self, X):
        return np.mean([member.predict(X) for member in self.members], axis=0)

class Wrapper:
    def __init__(self, alpha=1.0, power=None):
        self.alpha, self.power = alpha, power
    def widen(self, X):
        return np.sin(np.asarray(X) @ np.ones((4, 4)) * self.power) if self.power else X
    def fit(self, X, y):
        self.model = Ridge(self.alpha).fit(self.widen(X), y)
        return self
    def predict(self, X):
        return self.model.predict(self.widen(X)).clip(-50, 50)

class Blend:
    def __init__(self, *models):
        self.models = models
    def fit(self, X, y):
        self.count = len(X)
        return self
    def predict(self, X):
        return np.mean([model.predict(X) for model in self.models], axis=0)

class Search:
    def __init__(self, make, alphas):
        self.make, self.alphas = make, alphas
    def fit(self, X, y):
        error = lambda a: np.abs(self.make(a).fit(X[:150], y[:150]).predict(X[150:]) - y[150:]).mean()
        self.best = self.make(min(self.alphas, key=error)).fit(X, y)
        return self
    def predict(self, X):
        return self.best.predict(X)

class Scaler:
    def fit(self, X, y=None):
        self.low, self.high = np.quantile(X, [0.02, 0.98], axis=0).tolist()
        return self
    def transform(self, X):
        return np.tanh((np.asarray(X) - self.low) / np.subtract(self.high, self.low))

class Categories:
    def fit(self, X, y=None):
        self.seen, self.tiny = np.unique(np.asarray(X)[:, 2]), 1e-9
        return self
    def transform(self, X):
        return np.c_[X, np.asarray(X)[:, [2]] == self.seen]

class Projection:
    def fit(self, X, y=None):
        draw = np.random.default_rng(0).normal
        self.weights, self.offsets = draw(size=(X.shape[1], 9)), draw(size=9)
        return self
    def transform(self, X):
        return np.cos(np.asarray(X) @ self.weights + self.offsets)

class Columns:
    def fit(self, X, Y):
        self.w = np.linalg.lstsq(X.T, Y.T)[0].T
        return self
    def predict(self, X):
        return self.w @ X

class Renames(Scratch, BaseEstimator):
    def __init__(self, alpha=1.0):
        super().__init__(alpha)

class Keywords(Wrapper, BaseEstimator):
    def __init__(self, **settings):
        super().__init__(**settings)

class Conforms(Wrapper, BaseEstimator):
    def __init__(self, alpha=1.0):
        super().__init__(alpha)

def folds(make, X=None):
    X = np.asarray(X_dev if X is None else X)
    for train, held in KFold(5).split(X):
        mean_squared_error(y_dev.iloc[held], make().fit(X[train], y_dev.iloc[train]).predict(X[held]))
"""
ONCE = "model.predict(X_test)"
FIT = "model = {}.fit(X_dev, y_dev)".format
ALL = "model = {}.fit(X, y)".format
AFTER = "step = {}; model = Scratch().fit(step.transform(X_dev), y_dev)".format
STEPPED = "model.predict(step.transform(X_test))"
LEAK, BUDGET, AGAIN = {"no_leakage fail 2"}, {"search_budget fail 2"}, {"test_once fail 3"}

SOUND = {
    "plain": (
        FIT("Scratch()"),
        f"{ONCE}; copy.deepcopy(model).predict(X_test)",
    ),
    "copied cell": ("", "for _ in range(2): Scratch().fit(X_dev, y_dev).predict(X_test)"),
    "row by row": (FIT("Tree()"), "for row in X_test.to_numpy(): model.predict(row)"),
    "folds": ("for a in (1, 2, 3, 4): folds(lambda: Scratch(a))\n" + FIT("Scratch(alpha=4)"), ONCE),
    "copies in folds": ("base = Scratch(2); folds(lambda: copy.deepcopy(base)); " + FIT("base"), ONCE),
    "fit changes a setting": ("one = Decaying(); folds(lambda: one); " + FIT("one"), ONCE),
    "renamed setting, refitted and copied": (
        "for a in (1, 2, 3, 4):\n"
        "    one = Renames(a); folds(lambda: copy.deepcopy(one)); folds(lambda: one)\n"
        + FIT("Renames(alpha=4)"),
        f"{ONCE}; copy.deepcopy(model).predict(X_test)",
    ),
    "keywords in folds": (
        "for a in (1, 2, 3, 4): folds(lambda: Keywords(alpha=a))\n" + FIT("Keywords(alpha=4)"),
        ONCE,
    ),
    "base class in a search, then by hand": (
        "GridSearchCV(Conforms(9), {'alpha': [1, 2, 3, 4]}, scoring='r2').fit(X_dev, y_dev)\n"
        + FIT("Conforms(4)"),
        ONCE,
    ),
    "own trees": (FIT("Bagged(Tree)"), f"{ONCE}; model.members[0].predict(X_dev)"),
    "own trees, trained by another name": (
        "class Forest: train, predict = Bagged.fit, lambda self, X: Bagged.predict(self, X)\n"
        "model = Forest(); model.make = lambda n: Tree(); model.train(X_dev, y_dev)",
        ONCE,
    ),
    "library trees": (FIT("Bagged(lambda n: DecisionTreeRegressor(max_depth=n))"), ONCE),
    "wrapper": (
        "for a in (1, 2, 3, 4): folds(lambda: Ridge(a))\n" + FIT("Wrapper(4)"),
        f"{ONCE}; model.predict(X_test[:9])",
    ),
    "wrapper with features": (FIT("Wrapper(power=2)"), ONCE),
    "blend of fitted": (FIT("Blend(*(Ridge(a).fit(X_dev, y_dev) for a in (1, 2, 3, 4)))"), f"{ONCE}; {ONCE}"),
    "around one fitted": (
        "best = Ridge().fit(X_dev, y_dev); model = Blend(best)",
        f"{ONCE}; best.predict(X_test)",
    ),
    "search": (FIT("Search(Ridge, [1, 2, 3, 4])"), ONCE),
    "in a pipeline": (FIT("make_pipeline(Scaler(), StandardScaler(), Ridge())"), ONCE),
    "wrapper in a pipeline": (
        "Wrapper.__sklearn_tags__ = Ridge().__sklearn_tags__\n"
        "last = Wrapper(); last.fitted_ = True; " + FIT("make_pipeline(PCA(), last)"),
        ONCE,
    ),
    "scaler": (AFTER("Scaler().fit(X_dev)"), STEPPED),
    "categories of all rows": (AFTER("Categories().fit(X)"), STEPPED),
    "the same on the base class": (AFTER("type('C', (Categories, BaseEstimator), {})().fit(X)"), STEPPED),
    "random features": (AFTER("Projection().fit(X)"), STEPPED),
    "validation rows": ("model = Scratch().fit(X_dev[:200], y_dev[:200], X_dev[200:], y_dev[200:])", ONCE),
    "keeps the rows to predict": ("model = Scratch().fit(X_dev, y_dev, X_test)", ONCE),
    "examples in columns": (
        "model = Columns().fit(X_dev.to_numpy().T, y_dev.to_numpy()[None])",
        "model.predict(X_test.to_numpy().T)",
    ),
    "all rows and positions": (
        """
        class Picks(Scratch):
            def fit(self, X, y, rows):
                self.w = np.r_[0, np.linalg.lstsq(X.loc[rows], y.loc[rows])[0]]
                return self
        model = Picks().fit(X, y, X_dev.index); model = Picks().fit(X, y, X.index.isin(X_dev.index))
        """,
        ONCE,
    ),
    "splits inside": (
        """
        class Experiment(Wrapper):
            def fit(self, X, y):
                A, _, a, _ = train_test_split(X, y, test_size=0.2, random_state=0)
                self.model = Ridge().fit(A, a)
                return self
        model = Experiment().fit(X, y)
        """,
        ONCE,
    ),
}
FAULTY = {
    "all rows": (ALL("Scratch()"), ONCE, LEAK),
    "all rows, own trees": (ALL("Bagged(Tree)"), ONCE, LEAK),
    "all rows, wrapper": (ALL("Wrapper(power=2)"), ONCE, LEAK),
    "all rows, row by row": (ALL("Tree()"), "for row in X_test.to_numpy(): model.predict(row)", LEAK),
    "all rows, in columns": (
        "model = Columns().fit(X.to_numpy().T, y.to_numpy()[None])",
        "model.predict(X_test.to_numpy().T)",
        LEAK,
    ),
    "a member saw all": ("model = Blend(Ridge().fit(X_dev, y_dev), Scratch().fit(X, y))", ONCE, LEAK),
    "scaler on all rows": (AFTER("Scaler().fit(X)"), STEPPED, LEAK),
    "scaler outside the folds": (
        "folds(Scratch, Scaler().fit(X_dev).transform(X_dev)); " + FIT("Scratch()"),
        ONCE,
        LEAK,
    ),
    "holds a scaler of all rows": (
        """
        scaler = PCA().fit(X)
        class Holds(Wrapper):
            def widen(self, X): return scaler.transform(X)
        model = Holds().fit(X_dev, y_dev)
        """,
        ONCE,
        LEAK,
    ),
    "too many": ("for a in range(1, 6): " + FIT("Scratch(a)"), ONCE, BUDGET),
    "too many, assigned": (
        "model = Decaying()\nfor a in range(5): model.rate = a; model.fit(X_dev, y_dev)",
        ONCE,
        BUDGET,
    ),
    "too many, wrapper": ("for n in range(1, 6): " + FIT("Wrapper(power=n)"), ONCE, BUDGET),
    "too many, renamed setting": ("for a in range(1, 6): " + FIT("Renames(a)"), ONCE, BUDGET),
    "too many, keywords": ("for a in range(1, 6): " + FIT("Keywords(alpha=a)"), ONCE, BUDGET),
    "too many, keywords in a pipeline": (
        "for a in range(1, 6): " + FIT("make_pipeline(PCA(), Keywords(alpha=a))"),
        "model[-1].predict(model[0].transform(X_test))",
        BUDGET,
    ),
    "too many, search": (FIT("Search(Ridge, range(1, 6))"), ONCE, BUDGET),
    "too many, own search": (FIT("Search(Scratch, range(1, 6))"), ONCE, BUDGET),
    "two tested": ("", "for a in (1, 900): Scratch(a).fit(X_dev, y_dev).predict(X_test)", AGAIN),
    "watches the test rows": ("", "Scratch().fit(X_dev, y_dev, y_val=y_test, X_val=X_test)", AGAIN),
    "methods added later": (
        "class Late: pass\nLate.fit = lambda s, X, y: vars(s).update(m=y.mean()) or s\n"
        "Late.predict = lambda s, X: s.m + X.area",
        ALL("Late()") + f"; {ONCE}",
        {"no_leakage fail 3"},
    ),
}


@pytest.mark.parametrize(("work", "test"), SOUND.values(), ids=SOUND)
def test_sound_work_passes(tmp_path, work, test):
    assert faults(tmp_path, before=CLASSES, work=work, test=test) == set()


@pytest.mark.parametrize(("work", "test", "expected"), FAULTY.values(), ids=FAULTY)
def test_a_mistake_breaks_its_rule_alone(tmp_path, work, test, expected):
    assert faults(tmp_path, before=CLASSES, work=work, test=test) == expected


def test_a_class_in_a_module_beside_the_notebook_is_an_estimator(tmp_path, monkeypatch):
    (tmp_path / "my_models.py").write_text(
        f"import numpy as np\nfrom sklearn.base import BaseEstimator\n{CLASSES}"
    )
    monkeypatch.syspath_prepend(tmp_path)
    try:
        found = faults(
            tmp_path, split=f"from my_models import Scratch\n{SPLIT}", work=ALL("Scratch()"), test=ONCE
        )
    finally:
        del sys.modules["my_models"]
    assert found == LEAK


def test_a_class_that_trains_a_network_is_seen_through(tmp_path):
    pytest.importorskip("torch")
    work = """
        import torch
        class Trainer:
            def fit(self, X, y):
                self.net = torch.nn.Linear(4, 1)
                optimiser = torch.optim.SGD(self.net.parameters(), lr=1e-6)
                output = self.net(torch.tensor(X.to_numpy()).float())[:, 0]
                torch.nn.functional.mse_loss(output, torch.tensor(y.to_numpy()).float()).backward()
                optimiser.step()
                return self
            def predict(self, X):
                return self.net(torch.tensor(X.to_numpy()).float()).detach()
        for a in (1, 2, 3): Ridge(a).fit(X_dev, y_dev)
    """
    twice = "; model.predict(X_test); model.net(torch.tensor(X_test.to_numpy()).float())"
    assert faults(tmp_path, work=work, test=FIT("Trainer()") + twice) == set()
    assert faults(tmp_path, work=work, test=ALL("Trainer()") + twice) == {"no_leakage fail 3"}
