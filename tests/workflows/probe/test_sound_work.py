"""Sound notebooks whose predictions a careless experiment would move, each beside a leak of the same kind."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from autograder.course.loader import load_course
from autograder.execute import Executor
from autograder.workflows.grading.course_grader import CourseGrader
from tests.support.generated_notebooks import ASSIGNMENT, CHECKS

pytestmark = pytest.mark.slow

START = """
import random, numpy as np, pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor
table = pd.read_csv("data/rows.csv")
X, y = table.drop(columns="y"), table["y"]
def line(rows, labels):
    weights = np.linalg.lstsq(np.c_[np.ones(len(rows)), rows], labels, rcond=None)[0]
    return lambda rows: np.c_[np.ones(len(rows)), rows] @ weights
def nearest(rows, labels, vote=lambda votes: np.bincount(votes).argmax(), k=5):
    rows, labels = np.asarray(rows, float), np.asarray(labels)
    votes = lambda row: labels[((rows - row) ** 2).sum(1).argsort()[:k]]
    return lambda new: np.array([vote(votes(row)) for row in np.asarray(new, float)])
"""
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)"
LINE, NEAREST = "predict = line(X_train, y_train)", "predict = nearest(X_train, y_train)"
TEST = "predictions = predict(X_test)\ntest_error = np.abs(predictions - np.ravel(y_test)).mean()"
NEXT_DAY = """
X, y = table[["y", "wind"]].iloc[:-1], table.y.shift(-1).iloc[:-1]
X_train, X_test, y_train, y_test = X[:180], X[180:], y[:180], y[180:]
"""
OWN_CLASS = """
class Line(BaseEstimator):
    def fit(self, X, y, rows):
        self.line_ = line(X.loc[rows], y.loc[rows])
        return self
    def predict(self, X):
        return self.line_(X)
predict = Line().fit(X, y, {rows}.index).predict
"""
BAGGING = """
samples = [np.random.choice(len(X_train), len(X_train)) for _ in range(4)]
trees = [DecisionTreeRegressor().fit(X_train.iloc[rows], y_train.iloc[rows]) for rows in samples]
predict = lambda rows: np.mean([tree.predict(rows) for tree in trees], axis=0)
"""
OTHER_MIXES = """
kept = ~X_train.set_index(["cement", "water"]).index.isin(X_test.set_index(["cement", "water"]).index)
predict = line(X_train[kept], y_train[kept])
"""
TIES = """
def with_ties(rows):
    generator = np.random.RandomState(0)
    def vote(votes):
        counts = np.bincount(votes)
        return generator.choice(np.flatnonzero(counts == counts.max()))
    return nearest(X_train, y_train, vote, k=2)(rows)
predict = with_ties
"""
AS_ARRAYS = "X, y = X.to_numpy(), y.to_numpy()\n" + SPLIT


def tables():
    rng = np.random.default_rng(0)
    iris = load_iris(as_frame=True).frame.rename(columns={"target": "y"})
    weather = pd.DataFrame(
        {"wind": rng.gamma(4, 2, 240).round(2), "y": rng.normal(size=240).cumsum().round(3)}
    )
    mixes = pd.DataFrame(rng.uniform(100, 400, (200, 2)).round(1), columns=["cement", "water"])
    mixes = pd.concat([mixes, mixes[:40]], ignore_index=True).assign(age=rng.uniform(1, 90, 240).round())
    mixes["y"] = (mixes.cement / 9 - mixes.water / 20 + mixes.age / 5 + rng.normal(size=240)).round(2)
    votes = pd.DataFrame(rng.integers(0, 3, (300, 6)), columns=list("abcdef"))
    votes["y"] = (votes.a + votes.b + rng.normal(size=300) > 2).astype(int)
    return {
        "iris": (iris, SPLIT, NEAREST),
        "weather": (weather, NEXT_DAY, LINE),
        "mixes": (mixes, SPLIT, LINE),
        "votes": (votes, AS_ARRAYS, NEAREST),
    }


def tasks(split, fit):
    return [split, f"{fit}\nfitted = predict(X_train)", TEST]


@pytest.fixture(scope="module")
def graders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, Executor(preload=["pandas", "sklearn"]) as executor:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        found = {}
        for name, (table, split, fit) in tables().items():
            root = tmp_path_factory.mktemp(name)
            (folder := root / "solutions/rows").mkdir(parents=True)
            table.to_csv(root / "rows.csv", index=False)
            assignment = ASSIGNMENT.format(id="rows", more="")
            (root / "grading_config.yml").write_text(
                f"course: Sound work\ndata: {{rows.csv: {{path: rows.csv}}}}\nassignments:{assignment}"
            )
            marked = [
                f"# %% [markdown]\n# ## Task {number}\n\n# %%\n# BEGIN SOLUTION\n{code}\n# END SOLUTION\n"
                for number, code in enumerate(tasks(split, fit), 1)
            ]
            (folder / "solution.py").write_text("\n".join([f"# %%{START}", *marked]))
            (folder / "checks.py").write_text(CHECKS)
            course = load_course(root)
            found[name] = split, CourseGrader(course, course.assignment("rows"), executor, reuse=False)
        yield found


@pytest.mark.parametrize(
    ("data", "fit", "allowed"),
    [
        pytest.param("iris", NEAREST, {"pass"}, id="a classifier with hardly an error"),
        pytest.param("iris", "predict = nearest(X, y)", {"fail"}, id="and fitted on all rows"),
        pytest.param("iris", TIES, {"pass", "review"}, id="ties broken by a generator of its own"),
        pytest.param("weather", LINE, {"pass"}, id="tomorrow from today"),
        pytest.param("weather", "predict = line(X, y)", {"fail"}, id="and fitted on all days"),
        pytest.param("mixes", OTHER_MIXES, {"pass"}, id="training rows dropped for resembling test rows"),
        pytest.param("mixes", OWN_CLASS.format(rows="X_train"), {"pass"}, id="a fit that picks its rows"),
        pytest.param("mixes", OWN_CLASS.format(rows="X"), {"fail"}, id="and picks them all"),
        pytest.param("mixes", BAGGING, {"pass"}, id="bagging in a loop"),
        pytest.param("votes", NEAREST, {"pass"}, id="categories alone"),
        pytest.param("votes", "predict = nearest(X, y)", {"fail"}, id="and all of their rows"),
    ],
)
def test_verdict(graders, data, fit, allowed):
    split, grader = graders[data]
    sources = [START, *(f"# Task {number}\n{code}" for number, code in enumerate(tasks(split, fit), 1))]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    result, _ = grader.grade(notebook, "student")
    statuses = [finding.status for finding in result.invariants]
    assert not result.causes
    assert max(statuses, key=["pass", "not_run", "review", "fail"].index) in allowed, result.invariants
