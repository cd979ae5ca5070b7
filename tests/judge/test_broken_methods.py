"""Each mistake in several styles, with the one rule and the one task that must pay."""

import numpy as np
import pandas as pd
import pytest

from tests.support.method import SPLIT, faults, judge_for, lab, made_up_table, run_lab

SCALED = "\nmodel = Ridge().fit(Z_dev, y_dev)\npred = model.predict(Z_test)"
FOLDS = "\ncross_val_score(Ridge(), Z, y_dev, cv=3)"

LEAKS_BEFORE_THE_SPLIT = {
    "scaler": "X = StandardScaler().fit_transform(X)",
    "scaler on two columns": "X = X.copy(); X[['weight', 'area']] = RobustScaler().fit_transform(X[['weight', 'area']])",
    "PCA": "X = PCA(3).fit_transform(X)",
    "pipeline": "X = make_pipeline(PolynomialFeatures(2), StandardScaler(), PCA(5)).fit_transform(X)",
    "scaler, then polynomials": "X = PolynomialFeatures(2).fit_transform(StandardScaler().fit_transform(X))",
    "column transformer": "X = make_column_transformer((StandardScaler(), features), (OneHotEncoder(), ['kind'])).fit_transform(table)",
    "quantiles": "X = QuantileTransformer(n_quantiles=20).fit_transform(X)",
    "feature selection": "X = SelectKBest(f_regression, k=2).fit_transform(X, y)",
    "median imputer": "X = SimpleImputer(strategy='median').fit_transform(X.assign(patchy=table.patchy))",
    "scale function": "X = scale(X)",
    "standardised by hand": "X = (X - X.mean()) / X.std()",
    "standardised in NumPy": "X = X.to_numpy('float32'); X = (X - X.mean(0)) / X.std(0)",
    "centred by hand": "X = X - X.mean()",
    "one column by hand": "X = X.assign(area=(X.area - X.area.mean()) / X.area.std())",
    "logs standardised by hand": "X = np.log1p(X); X = (X - X.mean()) / X.std()",
    "a ratio standardised by hand": "r = X.area / X.weight; X = X.assign(r=(r - r.mean()) / r.std())",
    "one mean for all columns": "X = (X.values - X.values.mean()) / X.values.std()",
    "filled with the mean": "X = X.assign(patchy=table.patchy.fillna(table.patchy.mean()))",
    "target means": "X = X.assign(kind=y.groupby(table.kind).transform('mean'))",
}

BROKEN = {
    "test rows among the development rows": (
        {"split": SPLIT + "\nX_dev, y_dev = pd.concat([X_dev, X_test[:5]]), pd.concat([y_dev, y_test[:5]])"},
        {"split_disjoint fail 1"},
    ),
    "two separate samples": (
        {
            "split": "X_dev, X_test = X.sample(240, random_state=0), X.sample(60, random_state=1)\ny_dev, y_test = y[X_dev.index], y[X_test.index]"
        },
        {"split_disjoint fail 1"},
    ),
    "rows left out": (
        {"split": SPLIT + "\nX_dev, y_dev = X_dev[:200], y_dev[:200]"},
        {"split_disjoint fail 1"},
    ),
    "the model on all rows": ({"test": "Ridge().fit(X, y).predict(X_test)"}, {"no_leakage fail 3"}),
    "a few test rows in the fit": (
        {
            "test": "Ridge().fit(np.vstack([X_dev, X_test[:4]]), np.r_[y_dev, y_test[:4]]).predict(X_test.values)"
        },
        {"no_leakage fail 3"},
    ),
    "trained on in batches": (
        {
            "test": "m = SGDRegressor()\nfor A, a in ((X_test, y_test), (X_dev, y_dev)): m.partial_fit(A / 1e3, a)\nm.predict(X_test / 1e3)"
        },
        {"no_leakage fail 3"},
    ),
    "found by the target alone": (
        {"test": "Z = np.sin(X @ np.ones((4, 2)) * [1, 2]); Ridge().fit(Z, y).predict(Z.loc[X_test.index])"},
        {"no_leakage fail 3"},
    ),
    "statistics of all rows after the split": (
        {"test": "Z_dev, Z_test = ((part - X.mean()) / X.std() for part in (X_dev, X_test))" + SCALED},
        {"no_leakage fail 3"},
    ),
    "a scaler fitted again on the test rows": (
        {
            "test": "s = StandardScaler(); Z_dev, Z_test = s.fit_transform(X_dev), s.fit_transform(X_test)"
            + SCALED
        },
        {"no_leakage fail 3"},
    ),
    "a scaler outside the folds": (
        {"work": "Z = StandardScaler().fit_transform(X_dev)" + FOLDS},
        {"no_leakage fail 2"},
    ),
    "arithmetic outside the folds": (
        {"work": "Z = (X_dev - X_dev.mean()) / X_dev.std()" + FOLDS},
        {"no_leakage fail 2"},
    ),
    "development rows scaled by hand in the splitting task": (
        {
            "split": SPLIT + "\nX_dev, X_test = ((p - X_dev.mean()) / X_dev.std() for p in (X_dev, X_test))",
            "work": "Z = X_dev" + FOLDS,
        },
        {"no_leakage fail 1"},
    ),
    "a search behind a scaler": (
        {
            "work": "make_pipeline(StandardScaler(), GridSearchCV(Ridge(), {'alpha': [1, 2]})).fit(X_dev, y_dev)"
        },
        {"no_leakage fail 2"},
    ),
    "folds over all rows": (
        {"work": "cross_val_score(Ridge(), X, y)"},
        {"no_leakage fail 2", "test_once fail 2"},
    ),
    "a loop of settings": (
        {"work": "[Ridge(a).fit(X_dev, y_dev) for a in range(2, 7)]"},
        {"search_budget fail 2"},
    ),
    "a loop over a transformer's settings": (
        {"work": "[Ridge().fit(PolynomialFeatures(d).fit_transform(X_dev / 100), y_dev) for d in range(5)]"},
        {"search_budget fail 2"},
    ),
    "a search in one estimator": (
        {"work": "RidgeCV(np.arange(1, 9)).fit(X_dev, y_dev)"},
        {"search_budget fail 2"},
    ),
    "a search inside another estimator": (
        {
            "work": "from sklearn.compose import TransformedTargetRegressor as Wrapped\n"
            "Wrapped(GridSearchCV(Ridge(), {'alpha': range(2, 7)}, cv=2)).fit(X_dev, y_dev)"
        },
        {"search_budget fail 2"},
    ),
    "a search in threads": (
        {
            "work": "RandomizedSearchCV(Ridge(), {'alpha': range(2, 99)}, n_iter=5, cv=2, n_jobs=2).fit(X_dev[features[:2]], y_dev)"
        },
        {"search_budget fail 2"},
    ),
    "an early look": ({"work": "Ridge().fit(X_dev, y_dev).score(X_test, y_test)"}, {"test_once fail 2"}),
    "an early look at ten rows": (
        {"work": "Ridge().fit(X_dev, y_dev).predict(X_test[:10])"},
        {"test_once fail 2"},
    ),
    "an early look, scaled by hand": (
        {"work": "Z_dev, Z_test = ((p - X_dev.mean()) / X_dev.std() for p in (X_dev, X_test))" + SCALED},
        {"test_once fail 2"},
    ),
    "an early look through PCA": (
        {
            "work": "p = PCA(2).fit(X_dev); Z_dev, Z_test = p.transform(X_dev), p.transform(X_test)[::-1]"
            + SCALED
        },
        {"test_once fail 2"},
    ),
    "an early look with one feature": (
        {"work": "Z_dev, Z_test = X_dev[['weight']], X_test[['weight']]" + SCALED},
        {"test_once fail 2"},
    ),
    "a prediction of every row": ({"work": "Ridge().fit(X_dev, y_dev).predict(X)"}, {"test_once fail 2"}),
    "importance on the test rows": (
        {"work": "permutation_importance(Ridge().fit(X_dev, y_dev), X_test, y_test, n_repeats=1)"},
        {"test_once fail 2"},
    ),
    "a refit with other settings": (
        {"after": "model.set_params(alpha=9).fit(X_dev, y_dev).predict(X_test)"},
        {"test_once fail 4"},
    ),
    "a refit on other rows": (
        {"after": "model.fit(X_dev[:99], y_dev[:99]).predict(X_test)"},
        {"test_once fail 4"},
    ),
    "a refit on other columns": (
        {"after": "model.fit(X_dev[features[:3]], y_dev).predict(X_test[features[:3]])"},
        {"test_once fail 4"},
    ),
    "the best of several seeds": (
        {
            "test": "[RandomForestRegressor(2, random_state=s).fit(X_dev, y_dev).score(X_test, y_test) for s in (0, 1)]"
        },
        {"test_once fail 3"},
    ),
    "rows that cannot be traced": (
        {
            "work": "t = table[[*features, 'target']].sample(frac=1, random_state=0) + np.random.default_rng(0).normal(0, 0.1, (300, 5)); Ridge().fit(t[features], t.target).predict(X_dev)"
        },
        {"no_leakage review 2"},
    ),
    "a model with hand-made weights": (
        {"work": "m = Ridge(); m.coef_, m.intercept_ = np.ones(4), 0; m.predict(X_dev.values)"},
        {"no_leakage review 2"},
    ),
}


@pytest.mark.parametrize("before", LEAKS_BEFORE_THE_SPLIT.values(), ids=LEAKS_BEFORE_THE_SPLIT)
def test_preprocessing_before_the_split_leaks(tmp_path, before):
    assert faults(tmp_path, before=before) == {"no_leakage fail 1"}


@pytest.mark.parametrize(("code", "wanted"), BROKEN.values(), ids=BROKEN)
def test_a_mistake_is_found_where_it_was_made(tmp_path, code, wanted):
    assert faults(tmp_path, **code) == wanted


def test_min_max_by_hand_leaks_when_a_test_row_holds_an_extreme(tmp_path):
    split = "order = X.weight.argsort(); X_dev, X_test, y_dev, y_test = train_test_split(X.iloc[order], y.iloc[order], shuffle=False)"
    assert faults(tmp_path, before="X = (X - X.min()) / (X.max() - X.min())", split=split) == {
        "no_leakage fail 1"
    }


def test_counts_show_a_leak_where_no_single_row_can(tmp_path):
    table = made_up_table().assign(
        target=lambda t: (t.target > -1).astype(int), donors=lambda t: t.rings % 2 + (t.donors > 0)
    )
    code = {"before": "X = table[['rings', 'donors']]", "test": "Ridge().fit(X, y).score(X_test, y_test)"}
    assert faults(tmp_path, table=table, **code) == {"no_leakage fail 3"}


def test_dummies_of_text_columns_are_followed_from_the_whole_table(tmp_path):
    words = np.random.default_rng(0).choice(["low", "fair", "high"], (300, 7))
    table = pd.DataFrame(words, columns=["weight", "area", "rings", "donors", *"abc"]).assign(
        target=np.arange(300) % 2
    )
    code = {"table": table, "before": "X = pd.get_dummies(table.drop(columns='target'))"}
    assert faults(tmp_path, **code) == set()
    assert faults(tmp_path, **code, work="Ridge().fit(X_dev, y_dev).predict(X_test)") == {"test_once fail 2"}


def test_a_random_split_of_groups_fails(tmp_path):
    assert faults(tmp_path, lab({"groups": ["batch"]})) == {"split_disjoint fail 1"}


def test_a_shuffled_split_or_plain_folds_break_time_order(tmp_path):
    assert faults(tmp_path, lab(time_order={})) == {"time_order fail 1"}
    code = {
        "split": SPLIT.replace("random_state=0", "shuffle=False"),
        "work": "cross_val_score(Ridge(), X_dev, y_dev)",
    }
    assert faults(tmp_path, lab(time_order={}), **code) == {"time_order fail 2"}


def test_a_split_under_other_names_is_still_watched(tmp_path):
    code = {"split": "A, B, a, b = train_test_split(X, y)", "test": "Ridge().fit(X, y).predict(B)"}
    assert faults(tmp_path, **code) == {"no_leakage fail 3"}


def test_the_finding_and_the_timeline_name_the_cell(tmp_path):
    work = "[Ridge(a).fit(X_dev, y_dev).predict(X_test) for a in (1, 2, 3)]"
    result = judge_for(tmp_path, lab())(run_lab(lab(), work=work))
    [finding] = [finding for finding in result.invariants if finding.status == "fail"]
    assert (finding.cell, finding.message) == (
        3,
        "Cell 3 ran 3 models on the 60 test rows before task 3 opened them.",
    )
    [moment] = [moment for moment in result.timeline if moment.cell == 3]
    assert (moment.model_fits, moment.new_configurations, moment.models_on_test) == (3, 3, 3)
    assert moment.test_rows_predicted == 60
