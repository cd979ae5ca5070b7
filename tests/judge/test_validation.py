import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold

from autograder.analysis.flow import Flow
from autograder.judge import validation
from autograder.model.values import Described
from tests.support.recording import record

ROOT = Path(__file__).parents[2]
DATA = """
import numpy as np
from sklearn.linear_model import Ridge
X = np.random.default_rng(0).normal(size=(30, 2))
y = X[:, 0] + X[:, 1] ** 2
model = Ridge().fit(X[:20], y[:20])
"""


def fitted(code):
    """The one fit that the code makes, with its target and its predictions for the last ten rows."""
    (fit,) = Flow(record(DATA + code), None).replay().fits
    names = {}
    exec(DATA, names)
    return fit, names["y"], names["model"].predict(names["X"][20:])


@given(st.integers(5, 60), st.integers(2, 5), st.integers(0, 1000))
def test_shuffled_folds_are_scikit_learns(size, count, seed):
    ours = validation.shuffled_folds(size, count, seed)
    assert validation.same_folds(ours, list(KFold(count, shuffle=True, random_state=seed).split(range(size))))
    assert validation.is_cross_validation(ours, size)


@pytest.mark.parametrize(
    "folds",
    [
        None,
        [],
        3,
        Described(["generator"]),
        [([0, 1], [2, 3])],
        [([0, 1, 2], [2, 3]), ([2, 3], [0, 1])],
        [([0, 1], [2, 3])] * 2,
    ],
)
def test_not_a_cross_validation(folds):
    assert not validation.is_cross_validation(folds, 4)


def test_agreement_allows_rounding_and_nothing_coarser():
    assert validation.agrees(pd.Series([0.91, 2.08]), [0.9061, 2.0794])
    assert not validation.agrees([0.9, 2.1], [0.9061, 2.0794])
    assert not validation.agrees(0.904, 0.9061)
    assert not validation.agrees([1.0, 1.0], 1.0)
    assert not validation.agrees(np.nan, 1.0)


@pytest.mark.parametrize("code", ["model.predict(X[20:])", "model.score(X[:19:-1], y[:19:-1])"])
def test_errors_by_hand_or_by_scorer_in_any_order(code):
    fit, y, predicted = fitted(code)
    assert validation.trained_on([fit, None], y[19::-1]) == [fit]
    assert validation.trained_on([fit], y[1:21]) == []
    assert validation.errors_of([fit], y[20:]) == [pytest.approx(np.mean((y[20:] - predicted) ** 2) ** 0.5)]


def test_a_score_on_other_rows_is_no_error_on_these():
    fit, y, _ = fitted("model.score(X[:10], y[:10])")
    assert validation.errors_of([fit], y[20:]) == []


def test_predictions_in_batches_are_the_models_and_altered_ones_are_not():
    fit, y, predicted = fitted("model.predict(X[:5]), model.predict(X[20:24]), model.predict(X[24:])")
    assert validation.predicted_by(fit, predicted, None)
    assert not validation.predicted_by(fit, np.r_[predicted[:9], y[29]], None)
    assert not validation.predicted_by(None, predicted, None)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("solutions/*/checks.py")), ids=lambda path: path.parent.name
)
def test_shipped_checks_import_only_what_is_documented(path):
    imports = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
    ours = [node for node in imports if node.module.startswith("autograder")]
    assert {node.module for node in ours} == {"autograder.checks"}
    documented = re.findall(r"`(\w+)\(|@(\w+)\(", (ROOT / "docs/checks.md").read_text("utf-8"))
    assert {alias.name for node in ours for alias in node.names} <= set(map("".join, documented))
