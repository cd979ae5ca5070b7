"""scikit-learn gives the same with the speed-ups as in an interpreter that has none of the grader."""

import subprocess
import sys
from importlib.metadata import distributions

import pytest

from autograder.kernel.fit_cache.speedups import TESTED_VERSIONS

SCRIPT = """
import pickle, warnings
import numpy as np, pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.utils import check_random_state

for seed in (0, 2**32 - 1, np.int64(7), True, -1, 2**32):
    try:
        print(pickle.dumps(check_random_state(seed)).hex())
    except ValueError as error:
        print(error)
X = np.random.default_rng(0).normal(size=(30, 3))
for rows in X, pd.DataFrame(X, columns=list("abc")):
    for model in RandomForestClassifier(4, random_state=0), LogisticRegression(max_iter=1):
        for action in "always", "ignore":
            with warnings.catch_warnings(record=True) as warned:
                warnings.simplefilter(action)
                chances = cross_val_predict(model, rows, X[:, 0] > 0, cv=2, method="predict_proba")
            print(model, chances.tobytes().hex(), [warning.category.__name__ for warning in warned])
for columns in "abc", "aab", [0, 1, 2], ["a", "b", 0]:
    try:
        model = LogisticRegression().fit(pd.DataFrame(X, columns=list(columns)), X[:, 0] > 0)
        print(repr(vars(model).get("feature_names_in_")))
    except (TypeError, ValueError) as error:
        print(error)
"""
PREPARED = """
from unittest.mock import Mock
from autograder.kernel import fit_cache, recorder
fit_cache.speedups.TESTED_VERSIONS.update({versions})
recorder.prepare()
fit_cache.start(Mock(ask=lambda key: b"") if {reuse} else None)
"""
WHICH_ACT = """
import sys, warnings, numpy as np
from narwhals.stable.v2.dependencies import is_into_series
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

def acts(work, in_file):
    work()
    files = []
    sys.setprofile(lambda frame, event, _: event == "call" and files.append(frame.f_code.co_filename))
    work()
    sys.setprofile(None)
    return not any(in_file in file for file in files)

warnings.resetwarnings = lambda: resets.append(1)
resets = []
Parallel()([delayed(abs)(1)])
print([
    acts(BaseEstimator._get_param_names, "sklearn/base"),
    acts(lambda: check_random_state(1), "sklearn/utils/validation"),
    not resets,
    acts(lambda: is_into_series(np.ones(1)), "narwhals"),
])
"""


def printed(script):
    return subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout


INSTALLED = {(found.name, found.version) for found in distributions()}
pytestmark = pytest.mark.skipif(
    not all(INSTALLED & {(name, one) for one in tested} for name, tested in TESTED_VERSIONS.items()),
    reason="The speed-ups are off here. To try them, add the installed versions to TESTED_VERSIONS.",
)


def test_seeds_predictions_and_warnings_are_the_librarys_own():
    plain = printed(SCRIPT)
    assert printed(PREPARED.format(versions={}, reuse=True) + SCRIPT) == plain
    assert "ConvergenceWarning" in plain


@pytest.mark.parametrize(
    ("versions", "reuse", "acting"),
    [
        ({}, True, [True] * 4),
        ({}, False, [False] * 4),
        ({"scikit-learn": {"0"}}, True, [False] * 4),
        ({"numpy": {"0"}, "narwhals": {"0"}}, True, [True, False, True, False]),
    ],
)
def test_each_acts_only_with_reuse_and_on_its_tested_versions(versions, reuse, acting):
    assert printed(PREPARED.format(versions=versions, reuse=reuse) + WHICH_ACT).strip() == str(acting)
