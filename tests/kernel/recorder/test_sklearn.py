import inspect

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from autograder.kernel.recorder import core
from tests.support.recording import record

WORK = """
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
np.random.seed(0)
X = np.random.rand(40, 3); y = X.sum(axis=1)
A, B, a, b = train_test_split(X, y)
pipeline = make_pipeline(StandardScaler(), RandomForestRegressor(3))
search = GridSearchCV(pipeline, {"randomforestregressor__max_depth": [1, 3]}, cv=2).fit(A, a)
results.extend([search.predict(B), permutation_importance(search, B, b).importances, np.random.rand(1)])
"""


def kinds(evidence, kind):
    return [event for event in evidence.log.events if event.kind == kind]


def test_recording_changes_no_result():
    plain, recorded = [], []
    exec(WORK, {"results": plain})
    record(WORK, namespace={"results": recorded})
    assert all(np.array_equal(one, other) for one, other in zip(plain, recorded, strict=True))


def test_a_search_is_seen_through_and_a_forest_is_not():
    evidence = record(WORK, namespace={"results": []})
    search, *fits = kinds(evidence, "fit")
    assert [fit.role for fit in fits] == ["transformer", "model"] * 5
    assert all(fit.within == search.id for fit in fits) and fits[-1].via == [fits[-2].id]
    outside = [(event.method, event.fit) for event in kinds(evidence, "predict") if not event.within]
    assert outside == [("predict", fits[-1].id), ("permutation_importance", fits[-1].id)]


def test_a_pipeline_is_scored_on_the_rows_that_it_was_given():
    evidence = record(WORK, "search.best_estimator_.score(B, b)", namespace={"results": []})
    asked, *_, scored = [event for event in kinds(evidence, "predict") if not event.within]
    assert (scored.rows, scored.via, kinds(evidence, "transform")) == (asked.rows, asked.via, [])


def test_signatures_and_errors_stay_the_librarys_own():
    assert list(inspect.signature(Ridge().fit).parameters) == ["X", "y", "sample_weight"]
    with pytest.raises(ValueError, match=r"\[3, 2\]$"):
        record("from sklearn.model_selection import train_test_split; train_test_split([1, 2, 3], [1, 2])")


def test_a_flood_of_rows_is_a_gap_and_not_a_crash(monkeypatch):
    monkeypatch.setattr(core, "MAX_TABLE_BYTES", -1)
    evidence = record("from sklearn.linear_model import Ridge; Ridge().fit([[1, 2], [3, 5]], [1, 2])")
    assert [gap.tampering for gap in kinds(evidence, "gap")][:1] == [False]
    assert kinds(evidence, "fit")[0].rows is None


@pytest.mark.parametrize(
    "code",
    [
        "fit = Ridge.fit; Ridge.fit = print\n# %%\nRidge.fit = fit",
        "import sys; sys.modules['autograder.kernel.recorder.core'].RECORDER.pauses = 1\n# %%\n",
        "import autograder.kernel.recorder as r\nwith r.paused(): pass",
    ],
)
def test_interfering_is_noticed(code):
    Ridge()
    assert any(gap.tampering for gap in kinds(record(code, namespace={"Ridge": Ridge}), "gap"))
