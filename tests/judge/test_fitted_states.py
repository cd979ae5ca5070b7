"""Which fits count as one model on the test rows."""

import pytest

from tests.support.method import faults, judge_for, lab, run_lab

FOREST = "forest = lambda **settings: RandomForestRegressor(3, **settings).fit(X_dev, y_dev)\n"
NET = """
import torch
A, a, B = (torch.tensor(t.to_numpy('float32')) / 100 for t in (X_dev, y_dev, X_test))
def net(seed):
    torch.manual_seed(seed)
    model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Dropout(0.2), torch.nn.Linear(8, 1))
    optimiser = torch.optim.SGD(model.parameters(), 0.01)
    for _ in range(3):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(model(A)[:, 0], a).backward()
        optimiser.step()
    return model
"""
CLASSES = """
from sklearn.linear_model import LogisticRegression
from sklearn.ensemble import RandomForestClassifier
high = y_dev > y_dev.median()
"""
DIFFERENT = {
    "the best of unseeded forests": FOREST + "max(forest().score(X_test, y_test) for _ in range(20))",
    "all fitted first": FOREST + "[m.predict(X_test) for m in [forest() for _ in range(3)]]",
    "one object fitted again": FOREST + "m = forest()\n[m.fit(X_dev, y_dev).predict(X_test) for _ in 'ab']",
    "the global generator seeded": FOREST + "for s in (0, 1): np.random.seed(s); forest().predict(X_test)",
    "each on half of the rows": FOREST + "forest().predict(X_test[:30]), forest().predict(X_test[30:])",
    "one seed on shuffled rows": FOREST + "forest(random_state=0).predict(X_test)\n"
    "RandomForestRegressor(3, random_state=0).fit(X_dev[::-1], y_dev[::-1]).predict(X_test)",
    "labels of one and probabilities of another": CLASSES + "for ask in ('predict', 'predict_proba'):\n "
    "getattr(RandomForestClassifier(3).fit(X_dev, high), ask)(X_test)",
    "an unseeded step before the model": "from sklearn.kernel_approximation import RBFSampler as R\n"
    "[make_pipeline(R(gamma=1e-4), Ridge()).fit(X_dev, y_dev).predict(X_test) for _ in 'ab']",
    "settings changed after the fit": "from sklearn.neighbors import KNeighborsRegressor as K\n"
    "m = K().fit(X_dev, y_dev); [m.set_params(n_neighbors=k).score(X_test, y_test) for k in (1, 3, 9)]",
    "networks of two seeds": pytest.param(NET + "[net(s).eval()(B) for s in (0, 1)]", marks=pytest.mark.slow),
}
SAME = {
    "a seeded cell copied": FOREST + "[forest(random_state=1).predict(X_test) for _ in 'ab']",
    "a cell that seeds NumPy copied": FOREST + "for _ in 'ab': np.random.seed(1); forest().predict(X_test)",
    "an unseeded forest, saved, loaded and batched": FOREST
    + "import pickle; m = forest(); m.predict(X_test)\n"
    "[pickle.loads(pickle.dumps(m)).predict(X_test[at : at + 7]) for at in range(0, 60, 7)]",
    "each tree of the frozen forest": FOREST + "[t.predict(X_test.values) for t in forest().estimators_]",
    "float noise from shuffled rows": "Ridge().fit(X_dev, y_dev).predict(X_test)\n"
    "Ridge().fit(X_dev[::-1].astype('float32'), y_dev[::-1]).predict(X_test[::-1])",
    "an idle seed": "[Ridge(random_state=s).fit(X_dev, y_dev).predict(X_test) for s in (0, 1)]",
    "labels, probabilities and a score": CLASSES + "m = RandomForestClassifier(3).fit(X_dev, high)\n"
    "m.predict(X_test), m.predict_proba(X_test), m.score(X_test, y_test > 0), m.predict(X_test)",
    "labels and probabilities of a repeated fit": CLASSES + "for ask in ('predict', 'predict_proba'):\n "
    "getattr(LogisticRegression().fit(X_dev, high), ask)(X_test)",
    "a network asked with dropout on, then off": pytest.param(
        NET + "m = net(0); [m(B) for _ in range(4)]; m.eval()(B); net(0).eval()(B)", marks=pytest.mark.slow
    ),
}


@pytest.mark.parametrize("test", DIFFERENT.values(), ids=DIFFERENT)
def test_fits_that_predict_differently_are_different_states(tmp_path, test):
    assert faults(tmp_path, test=test) == {"test_once fail 3"}


@pytest.mark.parametrize("test", SAME.values(), ids=SAME)
def test_one_fit_asked_again_or_repeated_is_one_state(tmp_path, test):
    assert faults(tmp_path, test=test) == set()


def test_a_mean_written_by_hand_is_the_baseline(tmp_path):
    after = """
    class Mean(BaseEstimator):
        def fit(self, X, y):
            self.mean_ = y.mean()
            return self
        def predict(self, X):
            return np.full(len(X), self.mean_)
    Mean().fit(X_dev, y_dev).predict(X_test)
    """
    assert faults(tmp_path, after=after) == set()


@pytest.mark.parametrize(
    ("use", "status"), [("predict(X_test)", "review"), ("score(X_test, y_test)", "fail")]
)
def test_bagging_by_hand_goes_to_a_person_unless_its_members_are_scored(tmp_path, use, status):
    test = f"""
    draws = np.random.default_rng(0).integers(0, 240, (5, 240))
    trees = [DecisionTreeRegressor().fit(X_dev.iloc[rows], y_dev.iloc[rows]) for rows in draws]
    np.mean([tree.{use} for tree in trees], axis=0)
    """
    assert faults(tmp_path, test=test) == {f"test_once {status} 3"}


@pytest.mark.parametrize(("use", "is_told"), [("predict(X_test)", True), ("score(X_test, y_test)", False)])
def test_a_blend_by_hand_is_told_to_make_one_model(tmp_path, use, is_told):
    test = f"sum(model.fit(X_dev, y_dev).{use} for model in (Ridge(), DecisionTreeRegressor())) / 2"
    result = judge_for(tmp_path, lab())(run_lab(lab(), test=test))
    (finding,) = (found for found in result.invariants if found.status == "fail")
    assert ("a class of your own" in finding.advice) == is_told


def test_a_blend_inside_an_own_class_is_one_state(tmp_path):
    test = """
    class Blend:
        def fit(self, X, y):
            self.members = [model.fit(X, y) for model in (Ridge(), DecisionTreeRegressor())]
            return self
        def predict(self, X):
            return sum(model.predict(X) for model in self.members) / 2
    Blend().fit(X_dev, y_dev).predict(X_test)
    """
    assert faults(tmp_path, test=test) == set()


@pytest.mark.parametrize(
    ("library", "wanted"), [("LinearRegression()", set()), ("Ridge(999)", {"test_once fail 3"})]
)
def test_a_model_from_scratch_may_be_checked_against_the_librarys(tmp_path, library, wanted):
    test = f"""
    class Line:
        def fit(self, X, y):
            self.w = np.linalg.lstsq(np.c_[X, np.ones(len(X))], y, rcond=None)[0]
            return self
        def predict(self, X):
            return np.c_[X, np.ones(len(X))] @ self.w
    Line().fit(X_dev, y_dev).predict(X_test), {library}.fit(X_dev, y_dev).predict(X_test)
    """
    assert faults(tmp_path, test=test) == wanted
