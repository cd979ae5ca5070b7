"""Notebooks that are sound or leak by construction: every mix of a split, a model and a way of working.

There are four assignments on made-up data: `prices` (regression), `sites` (the same, split by group),
`faults` (two classes, one rare) and `demand` (a series, split by time).
"""

import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

from autograder.course.loader import load_course
from autograder.execute import Executor
from autograder.model.probe import Probe
from autograder.model.results import Result
from autograder.workflows.grading.course_grader import CourseGrader

ASSIGNMENT = """
  - id: {id}
    title: {id}
    data: [{id}.csv]
    dataset: {{file: {id}.csv, target: y{more}}}
    partitions: {{task: 1, train: [X_train, y_train], test: [X_test, y_test]}}
    invariants: {{split_disjoint: {{complete: false}}, no_leakage: {{}}, test_once: {{opens: 3}}}}
    tasks: [{{id: 1, title: Split, points: 2}}, {{id: 2, title: Fit, points: 4}}, {{id: 3, title: Test, points: 4}}]
"""
CHECKS = '''\
import numpy as np

from autograder.checks import close, graded


@graded(1)
def held_out(y_train, y_test):
    """Fewer rows are held out than trained on"""
    assert 0 < len(y_test) < len(y_train)


@graded(2)
def covers_the_training_rows(fitted, y_train):
    """There is a fitted value for each training row"""
    assert len(fitted) == len(y_train)


@graded(3)
def error(test_error, predictions, y_test):
    """test_error is the mean absolute error"""
    assert close(test_error, np.abs(np.ravel(predictions) - np.ravel(y_test)).mean())
'''
SETUP = """\
import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, train_test_split

table = pd.read_csv("data/{id}.csv")
"""
LAGS = """\
table["before"] = table.y.shift(1)
table["recent"] = table.y.shift(1).rolling(3).mean()
table = table.iloc[3:]
"""
COLUMNS = 'X, y = table.drop(columns=["y", "site", "day"]), table["y"]\n'
TAKE = "\nX_train, X_test, y_train, y_test = X.iloc[train], X.iloc[test], y.iloc[train], y.iloc[test]"
SPLITS = {
    "random": "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)",
    "unseeded": "test, train = np.split(np.random.default_rng().permutation(len(X)), [80])" + TAKE,
    "grouped": "train, test = next(GroupShuffleSplit(1, test_size=0.25, random_state=0).split(X, y, table.site))"
    + TAKE,
    "stratified": "X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)",
    "stratified-by-hand": "rng = np.random.default_rng(0)\n"
    "parts = [rng.permutation(np.flatnonzero(y == label)) for label in (0, 1)]\n"
    "test = np.concatenate([part[: len(part) // 4] for part in parts])\n"
    "train = np.setdiff1d(np.arange(len(y)), test)" + TAKE,
    "without-outliers": "low, high = X.a.quantile([0.25, 0.75])\nkept = X.a < high + 1.5 * (high - low)\n"
    "X, y = X[kept], y[kept]\nX_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)",
    "time": "train, test = np.split(np.arange(len(X)), [240])" + TAKE,
}
SPLITS_OF = {
    "prices": ("random", "unseeded", "without-outliers"),
    "sites": ("grouped",),
    "faults": ("random", "stratified", "stratified-by-hand"),
    "demand": ("time",),
}

# Each defines `learn(A, t, k)`, which gives a function from rows to numbers. A larger `k` gives a simpler model.
MODELS = {
    "ridge": """
def learn(A, t, k):
    w = np.linalg.solve(A.T @ A + k * np.eye(A.shape[1]), A.T @ (t - t.mean()))
    return lambda B: B @ w + t.mean()
""",
    "neighbours": """
def learn(A, t, k):
    return lambda B: t[np.argsort(((B[:, None] - A) ** 2).sum(axis=2), axis=1)[:, :k]].mean(axis=1)
""",
    "descent": """
def learn(A, t, k):
    w = np.random.randn(A.shape[1]) / 10
    for _ in range(150):
        batch = np.random.choice(len(A), 32)
        w -= 0.05 * (A[batch].T @ (A[batch] @ w + t.mean() - t[batch]) / 32 + k * w / 100)
    return lambda B: B @ w + t.mean()
""",
    "own-class": """
class Kernel:
    def __init__(self, width):
        self.width = width
    def fit(self, A, t):
        self.A, self.t = A, t
        return self
    def predict(self, B):
        weights = np.exp(-((B[:, None] - self.A) ** 2).sum(axis=2) / self.width) + 1e-12
        return weights @ self.t / weights.sum(axis=1)
def learn(A, t, k):
    return Kernel(k / 4).fit(A, t).predict
""",
    "tensors": """
import torch
def learn(A, t, k):
    rows, target = torch.tensor(A).float(), torch.tensor(t - t.mean()).float()
    w = (torch.randn(A.shape[1]) / 10).requires_grad_()
    for _ in range(40):
        loss = ((rows @ w - target) ** 2).mean() + k * (w**2).sum() / 100
        w.data -= 0.1 * torch.autograd.grad(loss, w)[0]
    return lambda B: (torch.tensor(B).float() @ w).detach().numpy() + t.mean()
""",
    "scikit-learn": """
from sklearn.linear_model import Ridge
def learn(A, t, k):
    return Ridge(k).fit(A, t).predict
""",
    "statsmodels": """
import statsmodels.api as sm
def learn(A, t, k):
    result = sm.OLS(t - t.mean(), A).fit_regularized(alpha=k / len(A), L1_wt=0)
    return lambda B: result.predict(B) + t.mean()
""",
    "lightgbm": """
import lightgbm
def learn(A, t, k):
    settings = {"verbose": -1, "num_threads": 1, "min_data_in_leaf": k}
    return lightgbm.train(settings, lightgbm.Dataset(A, t), 15).predict
""",
}

FIT = """
{before}
numbers = X.columns.drop("kind")
fill, encode = {fill}[numbers].mean(), {encode}
centre, spread = {scale}[numbers].mean(), {scale}[numbers].std()
def design(rows):
    return np.c_[((rows[numbers].fillna(fill) - centre) / spread), encode(rows.kind)].astype(float)
def error(k, rows, labels, on, truth):
    return np.mean((learn(design(rows), labels.to_numpy(float), k)(design(on)) - truth) ** 2)
k = {k}
model = learn(design({rows}), {labels}.to_numpy(float), k)
fitted = model(design(X_train))
"""
TEST = """\
scores = model(design(X_test))
{correct}
predictions = {decide}
test_error = float(np.abs(predictions - y_test.to_numpy()).mean())
{after}
"""
PLAIN = {
    "before": "",
    "fill": "X_train",
    "scale": "X_train",
    "encode": "lambda kinds: kinds == 'oak'",
    "k": "9",
    "rows": "X_train",
    "labels": "y_train",
    "correct": "",
    "limit": "0.4",
    "after": "",
}
SETTINGS = "[3, 5, 9, 15, 25, 50, 90]"
MEANS = "lambda kinds: (kinds.map({0}.groupby({1}.kind).mean()) - y_train.mean()) / y_train.std()"
BEST_LIMIT = "max(np.linspace(0.05, 0.95, 37), key=lambda limit: np.mean(({0} > limit) == {1}))"
SOUND = {
    "plain": {},
    "categories-of-all-rows": {
        "encode": "lambda kinds: kinds.to_numpy()[:, None] == np.array(X.kind.unique())"
    },
    "target-means-of-training-rows": {"encode": MEANS.format("y_train", "X_train")},
    "tuned-on-validation-rows": {
        "k": f"min({SETTINGS}, key=lambda k: error(k, X_train[:150], y_train[:150], X_train[150:], y_train[150:]))"
    },
    "samples-rows-to-look-at": {
        "before": "print(table[table.y > table.y.mean()].sample(5), table.describe())"
    },
    "studies-its-errors": {
        "after": "residuals = y_test - scores\nranked = np.sort(scores)\nscaled = (residuals - residuals.mean()) / residuals.std()"
    },
    "refits-on-everything-at-the-end": {"after": "final = learn(design(X), y.to_numpy(float), k)"},
    "limit-from-training-rows": {"limit": BEST_LIMIT.format("fitted", "y_train")},
}
LEAKS = {
    "fitted-on-everything": {"rows": "X", "labels": "y"},
    "scaled-with-everything": {"scale": "X"},
    "filled-with-everything": {"fill": "X"},
    "target-means-of-all-rows": {"encode": MEANS.format("y", "X")},
    "tuned-on-test-rows": {"k": f"min({SETTINGS}, key=lambda k: error(k, X_train, y_train, X_test, y_test))"},
    "corrected-with-test-labels": {"correct": "scores = 0.7 * scores + 0.3 * y_test.to_numpy()"},
    "shifted-to-the-test-mean": {"correct": "scores = scores - scores.mean() + y_test.mean()"},
    "limit-from-test-labels": {"limit": BEST_LIMIT.format("scores", "y_test")},
}


@dataclass(frozen=True)
class Case:
    assignment: str
    split: str
    model: str
    way: str

    @property
    def name(self):
        return f"{self.assignment}/{self.split}/{self.model}/{self.way}"

    @property
    def leaks(self):
        return self.way in LEAKS

    def sources(self):
        parts = PLAIN | (SOUND | LEAKS)[self.way]
        parts["decide"] = (
            f"(scores > {parts['limit']}).astype(int)" if self.assignment == "faults" else "scores"
        )
        setup = SETUP.format(id=self.assignment) + LAGS * (self.assignment == "demand") + COLUMNS
        tasks = [SPLITS[self.split], MODELS[self.model] + FIT.format(**parts), TEST.format(**parts)]
        return [setup, *(f"# Task {number}\n{code}" for number, code in enumerate(tasks, 1))]

    def notebook(self):
        return nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(source) for source in self.sources()]
        )


def cases(models_each=2, seed=0):
    """Every split with every way, each with a few of the models in turn."""
    found, shuffle = [], random.Random(seed)
    for assignment, splits in SPLITS_OF.items():
        for split, way in itertools.product(splits, SOUND | LEAKS):
            if assignment == "faults" or not way.startswith("limit"):
                found += [
                    Case(assignment, split, model, way) for model in shuffle.sample([*MODELS], models_each)
                ]
    return found


def _table(name, seed, size=320):
    rng = np.random.default_rng([seed, len(name), ord(name[0])])
    table = pd.DataFrame(
        {
            "day": pd.date_range("2024-01-01", periods=size).strftime("%d/%m/%Y"),
            "site": rng.integers(0, 32, size),
            "a": rng.lognormal(3, 0.5, size).round(2),
            "b": rng.normal(0, 4, size).round(3),
            "rooms": rng.integers(1, 6, size),
            "gappy": np.where(rng.random(size) < 0.2, np.nan, rng.normal(10, 2, size).round(2)),
            "kind": rng.choice(["oak", "elm", "ash", "fir", "yew"], size),
        }
    )
    signal = table.a / 10 + table.b / 4 + table.rooms / 3 + table.gappy.fillna(10) / 3 + (table.kind == "oak")
    signal += rng.normal(0, 1, size) + (3 * np.sin(np.arange(size) / 9) if name == "demand" else 0)
    return table.assign(
        y=(signal > signal.quantile(0.7)).astype(int) if name == "faults" else (20 * signal).round(2)
    )


def make_course(root: Path, seed=0):
    """The solutions of `prices` and `demand` use NumPy alone, and the others' scikit-learn."""
    more = {"sites": ", groups: [site]", "demand": ", time: day"}
    files = ", ".join(f"{name}.csv: {{path: data/{name}.csv}}" for name in SPLITS_OF)
    assignments = "".join(ASSIGNMENT.format(id=name, more=more.get(name, "")) for name in SPLITS_OF)
    (root / "data").mkdir(parents=True)
    (root / "grading_config.yml").write_text(
        f"course: Generated\ndata: {{{files}}}\nassignments:{assignments}"
    )
    for name, splits in SPLITS_OF.items():
        _table(name, seed).to_csv(root / "data" / f"{name}.csv", index=False)
        model = "ridge" if name in ("prices", "demand") else "scikit-learn"
        setup, *tasks = Case(name, splits[0], model, "plain").sources()
        cells = [
            f"# %% [markdown]\n# ## Task {number}\n\n# %%\n# BEGIN SOLUTION\n{code.partition(chr(10))[2]}\n# END SOLUTION\n"
            for number, code in enumerate(tasks, 1)
        ]
        (folder := root / "solutions" / name).mkdir(parents=True)
        (folder / "solution.py").write_text("\n".join([f"# %%\n{setup}", *cells]))
        (folder / "checks.py").write_text(CHECKS)
    return load_course(root)


@dataclass
class Graded:
    case: Case
    result: Result
    probe: Probe
    seconds: float
    first_run_seconds: float

    @property
    def verdict(self):
        statuses = {finding.status for finding in self.result.invariants}
        return next((status for status in ("fail", "review", "not_run") if status in statuses), "pass")

    @property
    def message(self):
        return " ".join(f.message for f in self.result.invariants if f.status == self.verdict != "pass")


class _Timed:
    """Notes how long each thread's runs take."""

    def __init__(self, executor):
        self._executor, self.thread = executor, threading.local()

    def run(self, job):
        started = time.monotonic()
        evidence = self._executor.run(job)
        vars(self.thread).setdefault("seconds", []).append(time.monotonic() - started)
        return evidence


def grade_cases(root, chosen, seed=0, workers=2):
    course = make_course(root, seed)
    libraries = ["numpy", "pandas", "sklearn", "torch", "statsmodels", "lightgbm"]
    with Executor(preload=libraries) as executor, ThreadPoolExecutor(workers) as pool:
        timed = _Timed(executor)
        names = {case.assignment for case in chosen}
        graders = {name: CourseGrader(course, course.assignment(name), timed, reuse=False) for name in names}
        list(pool.map(lambda grader: grader.prepare(), graders.values()))

        def grade(case):
            timed.thread.seconds, started = [], time.monotonic()
            result, evidence = graders[case.assignment].grade(case.notebook(), "student")
            assert not any(cell.error for cell in evidence.log.cells), (case.name, result.causes)
            return Graded(
                case, result, evidence.log.probe, time.monotonic() - started, timed.thread.seconds[0]
            )

        yield from pool.map(grade, chosen)
