import pytest

from autograder.model.events import FitEvent, Gap, PredictEvent, SplitEvent
from tests.support.recording import record

pytest.importorskip("xgboost")

SETUP = """
import copy, numpy as np, pandas as pd, xgboost as xgb
X = pd.DataFrame({"place": np.arange(30.0), "other": np.arange(30) % 4})
y = np.sin(X["place"])
train, held = xgb.DMatrix(X[:20], y[:20]), xgb.DMatrix(X[20:], label=y[20:])
params = {"max_depth": 2, "nthread": 1}
"""
TRAIN, HELD = list(range(20)), list(range(20, 30))


def run(code):
    evidence = record(SETUP, code)
    events = {
        kind: [e for e in evidence.log.events if isinstance(e, kind)]
        for kind in (FitEvent, PredictEvent, SplitEvent, Gap)
    }
    assert events[Gap] == []
    return events, lambda event: sorted(evidence.table(event.rows)[:, 0])


@pytest.mark.parametrize(
    "data", ["train", "xgb.QuantileDMatrix(X[:20], y[:20])", "xgb.DMatrix(X, y).slice(range(20))"]
)
def test_native_training_and_prediction(data):
    events, rows = run(f"""
        booster = xgb.train(params, {data}, 3)
        booster.predict(held); booster.inplace_predict(X[20:]); copy.deepcopy(booster).eval(held)
    """)
    [fit] = events[FitEvent]
    assert rows(fit) == TRAIN and fit.target
    assert [(p.fit, rows(p)) for p in events[PredictEvent]] == [(fit.id, HELD)] * 3


@pytest.mark.parametrize(
    ("stopping", "steers"),
    [
        ("", [False, False]),
        ("early_stopping_rounds=1", [False, True]),
        ("callbacks=[xgb.callback.EarlyStopping(rounds=1, data_name='validation_0')]", [True, False]),
    ],
)
@pytest.mark.parametrize(
    "call",
    [
        "xgb.train(params, train, 3, evals=[(train, 'validation_0'), (held, 'b')], {})",
        "xgb.XGBRegressor(n_estimators=3, n_jobs=1, {})"
        ".fit(X[:20], y[:20], eval_set=[(X[:20], y[:20]), (X[20:], y[20:])])",
    ],
)
def test_an_evaluation_set_is_predicted_and_may_steer(call, stopping, steers):
    events, rows = run(call.format(stopping))
    [fit] = events[FitEvent]
    assert [(p.fit, rows(p)) for p in events[PredictEvent]] == [(fit.id, TRAIN), (fit.id, HELD)]
    assert [p.steers for p in events[PredictEvent]] == steers


def test_an_estimator_and_its_booster_are_one_state():
    events, _ = run("""
        model = xgb.XGBRegressor(n_estimators=2, n_jobs=1).fit(X[:20], y[:20])
        model.predict(X[20:]); model.get_booster().predict(held)
    """)
    assert [p.fit for p in events[PredictEvent]] == [events[FitEvent][0].id] * 2


def test_cv_is_one_configuration_on_folds():
    events, rows = run("xgb.cv(params, train, 2, nfold=2, early_stopping_rounds=1)")
    assert len(events[SplitEvent]) == 2 and len({fit.config for fit in events[FitEvent]}) == 1
    for fit, prediction in zip(events[FitEvent], events[PredictEvent], strict=True):
        assert prediction.fit == fit.id and sorted(rows(fit) + rows(prediction)) == TRAIN


def test_more_rounds_are_another_configuration_and_may_continue():
    events, _ = run("xgb.train(params, held, 3, xgb_model=xgb.train(params, train, 2))")
    first, second = events[FitEvent]
    assert second.continues == first.id and second.config != first.config
