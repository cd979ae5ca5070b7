"""A small lab on made-up data, for judging a few lines of method in this process."""

import textwrap
from functools import cache

import numpy as np
import pandas as pd

from autograder.course.checks import questions_for
from autograder.course.config import Assignment
from autograder.judge.judge import Judge
from tests.support.recording import record

IMPORTS = """
import numpy as np, pandas as pd, matplotlib.pyplot as plt
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV, SGDRegressor
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import GridSearchCV, GroupShuffleSplit, KFold, LeaveOneOut, RandomizedSearchCV
from sklearn.model_selection import TimeSeriesSplit, cross_val_predict, cross_val_score
from sklearn.model_selection import train_test_split, validation_curve
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import *
from sklearn.tree import DecisionTreeRegressor
features = ["weight", "area", "rings", "donors"]
X, y = table[features], table["target"]
"""
SPLIT = "X_dev, X_test, y_dev, y_test = train_test_split(X, y, test_size=0.2, random_state=0)"
TEST = "model = Ridge().fit(X_dev, y_dev)\npred = model.predict(X_test)"


@cache
def made_up_table(seed=0, size=300):
    """A fifth of the rows repeat another's features, and some of those its target too."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "weight": rng.lognormal(5, 0.4, size).round(3),
            "area": rng.gamma(2, 15, size).round(2),
            "rings": rng.integers(0, 5, size),
            "donors": rng.poisson(1, size),
        }
    )
    repeats = size // 5
    table.iloc[-repeats:] = table.iloc[:repeats].to_numpy()
    table["target"] = (table.area / 20 - table.weight / 60 + rng.normal(0, 0.5, size)).round(2)
    table.loc[size - 8 :, "target"] = table.target.iloc[repeats - 8 : repeats].to_numpy()
    table["kind"] = rng.choice(["acid", "base", "salt"], size)
    table["patchy"] = np.where(rng.random(size) < 0.2, np.nan, rng.normal(3, 1, size).round(3))
    table["batch"] = np.arange(size) // 6
    return table


def lab(dataset=None, **invariants):
    rules = {"split_disjoint": {}, "no_leakage": {}, "search_budget": {"limit": 4}, "test_once": {"opens": 3}}
    return Assignment.model_validate(
        {
            "id": "lab",
            "title": "Lab",
            "data": ["table.csv"],
            "tasks": [{"id": n, "title": f"Step {n}", "points": 10} for n in (1, 2, 3, 4)],
            "dataset": {"file": "table.csv", "target": "target", **(dataset or {})},
            "partitions": {"task": 1, "train": ["X_dev", "y_dev"], "test": ["X_test", "y_test"]},
            "baseline": ["DummyRegressor"],
            "invariants": {**rules, **invariants},
        }
    )


def run_lab(assignment, checks=(), before="", split=SPLIT, work="", test=TEST, after="", table=None):
    """Cell 2 is task 1 (`before`, `split`), then come `work`, `test` and `after`."""
    tasks = [f"{textwrap.dedent(before)}\n{textwrap.dedent(split)}", work, test, after]
    cells = [f"# Task {n}\n{textwrap.dedent(code)}" for n, code in enumerate(tasks, 1)]
    namespace = {"table": (made_up_table() if table is None else table).copy()}
    return record(
        IMPORTS, *cells, "plt.close('all')", questions=questions_for(assignment, checks), namespace=namespace
    )


def judge_for(folder, assignment, checks=(), solution=None, table=None):
    (made_up_table() if table is None else table).to_csv(folder / "table.csv", index=False)
    return Judge(assignment, {"table.csv": folder / "table.csv"}, checks, solution)


def faults(folder, assignment=None, table=None, **code):
    """The findings that are not a pass, as `id status task`."""
    assignment = assignment or lab()
    result = judge_for(folder, assignment, table=table)(run_lab(assignment, table=table, **code))
    return {f"{f.id} {f.status} {f.task}" for f in result.invariants if f.status in ("fail", "review")}
