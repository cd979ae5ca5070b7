"""The rules of method through LightGBM, statsmodels, imbalanced-learn, Keras and Polars."""

# ruff: noqa: E501

import os

import numpy as np
import pandas as pd
import pytest

from autograder.model.questions import TaskQuestions
from autograder.model.values import Values
from tests.support.method import SPLIT, faults
from tests.support.recording import record

os.environ["KERAS_BACKEND"] = "torch"

SETUP = {
    "sklearn": "from sklearn.ensemble import HistGradientBoostingRegressor as Boosted",
    "lightgbm": """
import lightgbm as lgb
params = {"verbose": -1, "num_threads": 1}
rows = lambda X, y: lgb.Dataset(X, y)
stop = [lgb.early_stopping(2, verbose=False)]
""",
    "statsmodels": """
import pickle, statsmodels.api as sm, statsmodels.formula.api as smf
from statsmodels.stats.outliers_influence import variance_inflation_factor
def halved(values): return values / 2
""",
    "imblearn": """
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.tree import DecisionTreeClassifier as Tree
high = lambda y: y > -0.5
""",
    "keras": """
import keras
def network(width=3, first=()):
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((4,)), *first, keras.layers.Dense(width), keras.layers.Dense(1)])
    model.compile(keras.optimizers.Adam(0.01), "mse")
    return model
def trained(model, X, y, **more):
    model.fit(X, y, batch_size=200, verbose=0, **more)
    return model
def scaler(rows):
    layer = keras.layers.Normalization(); layer.adapt(rows.to_numpy())
    return layer
""",
    "polars": """
import polars as pl
table = pl.DataFrame({name: column.to_list() for name, column in table.items()})
X, y = table.select(features), table["target"]
""",
}
ONCE = "model.predict(X_test)"
FRAME = "model.predict(table.loc[X_test.index])"
CONSTANT = "model.predict(sm.add_constant(X_test))"
DEV = "table.loc[X_dev.index]"
SOUND, LEAK, BUDGET = set(), {"no_leakage fail 2"}, {"search_budget fail 2"}
EARLY, AGAIN = {"test_once fail 2"}, {"test_once fail 3"}

CASES = {
    "sklearn": [
        ("model = Boosted(max_iter=3, early_stopping=True).fit(X_dev[:200], y_dev[:200], X_val=X_dev[200:], y_val=y_dev[200:])", ONCE, SOUND),
        ("model = Boosted(max_iter=3, early_stopping=True).fit(X_dev, y_dev, X_val=X_test, y_val=y_test)", ONCE, EARLY),
        ("model = Pipeline([('m', Boosted(max_iter=3, early_stopping=True))]).fit(X_dev, y_dev, m__X_val=X_test, m__y_val=y_test)", ONCE, EARLY),
    ],
    "lightgbm": [
        ("model = lgb.train(params, rows(X_dev[:200], y_dev[:200]), 5, [rows(X_dev[200:], y_dev[200:])], callbacks=stop)", ONCE, SOUND),
        ("for n in (2, 3, 4, 5): lgb.cv(params, rows(X_dev, y_dev), n, nfold=2, stratified=False)\nmodel = lgb.train(params, rows(X_dev, y_dev), 5)", ONCE, SOUND),
        ("model = lgb.train(params, rows(X, y).subset(X_dev.index.tolist()), 3)", f"{ONCE}; lgb.Booster(model_str=model.model_to_string()).predict(X_test)", SOUND),
        ("model = lgb.LGBMRegressor(n_estimators=3, **params).fit(X_dev, y_dev)", f"{ONCE}; model.booster_.predict(X_test)", SOUND),
        ("model = lgb.train(params, rows(X, y), 3)", ONCE, LEAK),
        ("model = lgb.train(params, rows(X_dev, y_dev), 3).refit(X_test, y_test)", ONCE, LEAK),
        ("model = lgb.train(params, rows(X_dev, y_dev), 2, init_model=lgb.train(params, rows(X, y), 2))", ONCE, LEAK),
        ("model = lgb.train(params, rows(X_dev, y_dev), 5, rows(X_test, y_test), callbacks=stop)", ONCE, EARLY),
        ("model = lgb.LGBMRegressor(n_estimators=3, **params).fit(X_dev, y_dev, eval_set=[(X_test, y_test)], callbacks=stop)", ONCE, EARLY),
        ("for n in range(2, 7): model = lgb.train(params | {'num_leaves': n}, rows(X_dev, y_dev), 2)", ONCE, BUDGET),
    ],
    "statsmodels": [
        ("model = sm.OLS(y_dev, sm.add_constant(X_dev)).fit(); model.summary()", f"{CONSTANT}; pickle.loads(pickle.dumps(model)).predict(sm.add_constant(X_test))", SOUND),
        (f"model = smf.ols('target ~ halved(area) + np.log(weight) + C(kind) + patchy', {DEV}).fit()", f"{FRAME}; model.get_prediction(table.loc[X_test.index]).summary_frame()", SOUND),
        (f"table['unused'] = scale(table.area); model = smf.ols('target ~ area + weight', {DEV}).fit()", FRAME, SOUND),
        ("sm.OLS(y, X).fit().summary(); [variance_inflation_factor(X.to_numpy(), n) for n in range(4)]; model = sm.GLM(y_dev, X_dev).fit()", ONCE, SOUND),
        ("for a in (1, 2, 3): Ridge(a).fit(X_dev, y_dev)\nmodel = sm.Logit(y_dev > -1, X_dev).fit(disp=0); model.summary()", ONCE, SOUND),
        ("model = sm.OLS(y, sm.add_constant(X)).fit()", CONSTANT, LEAK),
        ("model = smf.ols('target ~ area + weight + C(kind)', table).fit()", "model.get_prediction(table.loc[X_test.index])", LEAK),
        ("step = PCA().fit(X); model = sm.RLM(y_dev, step.transform(X_dev)).fit()", "model.predict(step.transform(X_test))", LEAK),
        ("for a in range(1, 6): model = sm.OLS(y_dev, X_dev).fit_regularized(alpha=a, L1_wt=0)", ONCE, BUDGET),
        ("", f"for f in 'area + weight', 'area * weight': model = smf.ols('target ~ ' + f, {DEV}).fit(); {FRAME}", AGAIN),
    ],
    "imblearn": [
        ("model = make_pipeline(StandardScaler(), SMOTE(), Tree()); cross_val_score(model, X_dev, high(y_dev)); model.fit(X_dev, high(y_dev))", f"geometric_mean_score(high(y_test), {ONCE})", SOUND),
        ("model = Tree().fit(*SMOTE().fit_resample(X_dev, high(y_dev)))", ONCE, SOUND),
        ("model = Tree().fit(*RandomUnderSampler().fit_resample(X_dev, high(y_dev)))", ONCE, SOUND),
        ("model = BalancedRandomForestClassifier(6).fit(X_dev, high(y_dev))", ONCE, SOUND),
        ("model = Tree().fit(*SMOTE().fit_resample(X, high(y)))", ONCE, LEAK),
        ("model = make_pipeline(SMOTE(), Tree()).fit(X, high(y))", ONCE, LEAK),
        ("cross_val_score(Tree(), *SMOTE().fit_resample(X_dev, high(y_dev))); model = Tree().fit(X_dev, high(y_dev))", ONCE, LEAK),
        ("for k in range(1, 6): model = make_pipeline(SMOTE(k_neighbors=k), Tree()).fit(X_dev, high(y_dev))", ONCE, BUDGET),
    ],
    "keras": [
        ("model = trained(network(first=[scaler(X_dev)]), X_dev, y_dev, validation_split=0.2)", f"{ONCE}; model.evaluate(X_test, y_test); model(X_test.to_numpy())", SOUND),
        ("for width in (1, 2, 3, 4, 4): model = trained(network(width), X_dev[:200], y_dev[:200], validation_data=(X_dev[200:], y_dev[200:]))", ONCE, SOUND),
        ("trained(network(), X_dev, y_dev, epochs=2, callbacks=[keras.callbacks.ModelCheckpoint(FOLDER + '/{epoch}.keras')]); model = keras.models.load_model(FOLDER + '/1.keras')", ONCE, SOUND),
        ("a = keras.Input((4,)); model = keras.Model(a, keras.layers.Dense(1)(a)); model.compile('sgd', 'mae'); model.predict(X_dev); trained(model, X_dev, y_dev)", ONCE, SOUND),
        ("class Own:\n def fit(s, X, y): s.net = trained(network(), X, y)\n def predict(s, X): return s.net.predict(X)\nmodel = Own(); model.fit(X_dev, y_dev)", f"{ONCE}; model.net.predict(X_test)", SOUND),
        ("import pickle; model = pickle.loads(pickle.dumps(trained(network(), X_dev, y_dev))); keras.models.clone_model(model).summary()", ONCE, SOUND),
        ("class Net(keras.Model):\n def __init__(s): super().__init__(); s.out = keras.layers.Dense(1)\n def call(s, x): return s.out(x)\nmodel = Net(); model.compile('adam', 'mse'); trained(model, X, y)", ONCE, LEAK),
        ("trained(network(), X, y).save(FOLDER + '/m.keras'); model = keras.models.load_model(FOLDER + '/m.keras')", ONCE, LEAK),
        ("model = trained(trained(network(), X_test, y_test), X_dev, y_dev)", "model(X_test.to_numpy())", LEAK),
        ("model = trained(network(first=[scaler(X)]), X_dev, y_dev)", ONCE, LEAK),
        ("model = trained(network(), X_dev, y_dev, validation_data=(X_test, y_test))", ONCE, EARLY),
        ("for width in range(1, 6): model = trained(network(width), X_dev, y_dev)", ONCE, BUDGET),
        ("model = network()", "for _ in range(2): trained(model, X_dev, y_dev).evaluate(X_test, y_test)", AGAIN),
    ],
    "polars": [
        ("model = make_pipeline(StandardScaler().set_output(transform='polars'), Ridge()).fit(X_dev, y_dev)", ONCE, SOUND),
        ("model = Ridge().fit(X, y)", ONCE, LEAK),
        ("scaled = lambda rows: rows.select((pl.col(c) - X[c].mean()) / X[c].std() for c in features); model = Ridge().fit(scaled(X_dev), y_dev)", "model.predict(scaled(X_test))", LEAK),
    ],
}  # fmt: skip


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("library", "work", "test", "expected"),
    [
        pytest.param(library, *case, id=f"{library} {number}")
        for library, cases in CASES.items()
        for number, case in enumerate(cases, 1)
    ],
)
def test_sound_work_passes_and_a_mistake_breaks_its_rule_alone(tmp_path, library, work, test, expected):
    pytest.importorskip(library)
    before = f"FOLDER = {str(tmp_path)!r}\n{SETUP[library]}"
    assert faults(tmp_path, before=before, work=work, test=test) == expected


def test_a_split_of_polars_frames_is_read(tmp_path):
    pytest.importorskip("polars")
    split = f"{SPLIT}; X_dev, y_dev = pl.concat([X_dev, X_test[:20]]), pl.concat([y_dev, y_test[:20]])"
    assert "split_disjoint fail 1" in faults(tmp_path, before=SETUP["polars"], split=split)


def test_polars_values_arrive_as_pandas_values_and_are_the_same_rows():
    pytest.importorskip("polars")
    columns = {"n": [1, None, 3], "word": ["a", None, "c"], "flag": [True, False, True], "x": [0.5, 1.5, 2.5]}
    code = """
        # Task 1
        import datetime, pandas as pd, polars as pl
        from sklearn.model_selection import train_test_split
        frame = pl.DataFrame(columns); column = frame["x"]
        days = {"day": [datetime.datetime(2020, 1, n) for n in (1, 2, 3)]}
        for table in pl.DataFrame(columns | days), pd.DataFrame(columns | days):
            train_test_split(table)
    """
    questions = {"1": TaskQuestions(names=["frame", "column"])}
    evidence = record(code, questions=questions, namespace={"columns": columns})
    first, second, snapshot = evidence.log.events
    values = Values(snapshot.values, evidence.arrays)
    pd.testing.assert_frame_equal(values["frame"], pd.DataFrame(columns))
    pd.testing.assert_series_equal(values["column"], pd.Series(np.array(columns["x"]), name="x"))
    assert first.rows == second.rows
