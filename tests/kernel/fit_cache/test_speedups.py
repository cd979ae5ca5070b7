"""scikit-learn gives the same with the shortcuts as in an interpreter that has none of the grader."""

import subprocess
import sys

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
HASTENED = """
from autograder.kernel import recorder
from autograder.kernel import fit_cache as kernel
recorder.prepare()
kernel.prepare()
from sklearn.utils import check_random_state
assert hasattr(check_random_state, "__wrapped__")
"""


def test_seeds_predictions_and_warnings_are_the_librarys_own():
    plain, hastened = (
        subprocess.run(
            [sys.executable, "-c", start + SCRIPT], check=True, capture_output=True, text=True
        ).stdout
        for start in ("", HASTENED)
    )
    assert hastened == plain
    assert "ConvergenceWarning" in plain
