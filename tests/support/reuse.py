"""Runs cells in this process as the solution, as a student with its fits, and as one without."""

import io
import random
import warnings
import zipfile
from dataclasses import dataclass

import numpy as np

from autograder.execute.fit_cache.cache import FitCacheBuilder
from autograder.execute.fit_cache.server import FitCacheServer
from autograder.kernel import fit_cache
from autograder.kernel.fit_cache_entries import KEY_BYTES
from autograder.model import evidence_file
from autograder.model.questions import TaskQuestions
from tests.support.recording import record

SETUP = """\
# Task 1
import numpy as np, pandas as pd, sklearn, warnings
from sklearn.ensemble import *
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor
X = np.random.default_rng(0).normal(size=(40, 3))
y = X[:, 0] * 2 + X[:, 1] ** 2
labels = (y > 1).astype(int)
frame = pd.DataFrame(X, columns=list("abc"))
"""


@dataclass
class DirectChannel:
    server: FitCacheServer

    def ask(self, key):
        return self.server.answer(key)[KEY_BYTES:]

    def offer(self, key, entry):
        self.server.answer(key + entry)


def run(source, fits=None):
    """The server's counts, and all that could tell a run with reuse from one without."""
    server = FitCacheServer(fits)
    fit_cache.start(DirectChannel(server) if fits else None, server.settings["offers"])
    random.seed(1)
    np.random.seed(1)
    later = "later = np.random.random(), __import__('random').random()"
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        evidence = record(
            f"{SETUP}{source}\n{later}", questions={"1": TaskQuestions(names=["model", "result", "later"])}
        )
    assert not [event for event in evidence.log.events if event.kind == "gap"]
    return server.counts, (evidence_file.dumps(evidence), [str(warning.message) for warning in warned])


def solved(source):
    builder = FitCacheBuilder()
    run(source, builder)
    return builder.finish()


def reused(solution, student=None):
    """What the student's code reuses, having shown that this changes nothing."""
    counts, outcome = run(student or solution, solved(solution))
    assert outcome == run(student or solution)[1]
    return counts


def keys_in(fits):
    return [bytes.fromhex(name) for name in zipfile.ZipFile(io.BytesIO(fits.to_bytes())).namelist()]
