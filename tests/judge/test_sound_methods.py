"""Correct work in many styles. Any finding here is a false accusation."""

import pytest
from sklearn.datasets import load_digits

from autograder.model.cells import Cell
from tests.support.method import SPLIT, TEST, faults, judge_for, lab, made_up_table, run_lab

SCALED = "\nmodel = Ridge().fit(Z_dev, y_dev)\npred = model.predict(Z_test)"
SOUND = {
    "arrays and float32": {
        "test": "m = Ridge().fit(X_dev.values.astype('float32'), list(y_dev))\nm.predict(X_test.values.tolist())"
    },
    "split by slices of a shuffle": {
        "split": """
        rows = table.sample(frac=1, random_state=1).reset_index(drop=True)
        X_dev, X_test, y_dev, y_test = rows[features][:240], rows[features][240:], rows.target[:240], rows.target[240:]
        """
    },
    "repeated rows dropped": {"before": "keep = ~table.duplicated(); X, y = X[keep], y[keep]"},
    "added columns": {"before": "X = X.assign(log=np.log(X.weight), ratio=X.area / X.weight)"},
    "a change of units": {
        "before": "X = X.assign(weight=X.weight / 1000, rings=X.rings / 4, area=X.area + 273.15)"
    },
    "polynomials before the split": {"before": "X = PolynomialFeatures(2).fit_transform(X)"},
    "one-hot before the split": {
        "before": "X = make_column_transformer((OneHotEncoder(), ['kind']), ('passthrough', features)).fit_transform(table)"
    },
    "own stateless transformer before the split": {
        "before": """
        class Ratio(BaseEstimator, TransformerMixin):
            def fit(self, X, y=None): return self
            def transform(self, X): return X.assign(ratio=X.area / X.weight)
        X = Ratio().fit_transform(X)
        """
    },
    "an imputer with nothing to fill": {"before": "X = SimpleImputer().fit_transform(X)"},
    "missing values set to zero": {"before": "X = X.assign(patchy=table.patchy.fillna(0))"},
    "PCA of all rows for a plot": {
        "before": "plane = PCA(2).fit_transform(StandardScaler().fit_transform(X)); plt.scatter(*plane.T, c=y)"
    },
    "all rows scaled for a plot, and development rows for the model": {
        "before": "plt.boxplot(MinMaxScaler().fit_transform(X))",
        "test": "s = MinMaxScaler().fit(X_dev); Z_dev, Z_test = s.transform(X_dev), s.transform(X_test)"
        + SCALED,
    },
    "a derived column that passed through a transformer made for a plot": {
        "before": """
        X = X.assign(ratio=X.area / X.weight)
        plt.plot(make_column_transformer((StandardScaler(), ["area"]), remainder="passthrough").fit_transform(X))
        """
    },
    "a trend line through all rows": {
        "before": "line = LinearRegression().fit(X[['weight']], y); plt.plot(X.weight, line.predict(X[['weight']]))"
    },
    "a trend line on the parity plot": {
        "after": "t = y_test.to_numpy()[:, None]; print(LinearRegression().fit(t, pred).score(t, pred))"
    },
    "scaled by hand with development statistics": {
        "test": "Z_dev, Z_test = ((part - X_dev.mean()) / X_dev.std() for part in (X_dev, X_test))" + SCALED
    },
    "min-max by hand with development statistics": {
        "test": "Z_dev, Z_test = ((p - X_dev.min()) / (X_dev.max() - X_dev.min()) for p in (X_dev, X_test))"
        + SCALED
    },
    "filled by hand with the development mean": {
        "before": "X = X.assign(patchy=table.patchy)",
        "test": "Z_dev, Z_test = (part.fillna(X_dev.mean()) for part in (X_dev, X_test))" + SCALED,
    },
    "a scaler inside a loop over folds": {
        "work": """
        for a, b in KFold(4).split(X_dev):
            s = StandardScaler().fit(X_dev.iloc[a])
            Ridge().fit(s.transform(X_dev.iloc[a]), y_dev.iloc[a]).score(s.transform(X_dev.iloc[b]), y_dev.iloc[b])
        """
    },
    "arithmetic inside a loop over folds, a pipeline at the end": {
        "work": """
        for alpha in (1, 2, 3, 4):
            for a, b in KFold(3).split(X_dev):
                A, B = X_dev.values[a], X_dev.values[b]
                Ridge(alpha).fit((A - A.mean(0)) / A.std(0), y_dev.iloc[a]).predict((B - A.mean(0)) / A.std(0))
        """,
        "test": "make_pipeline(StandardScaler(), Ridge(2)).fit(X_dev, y_dev).predict(X_test)",
    },
    "min-max by hand in folds that share their extremes": {
        "work": """
        for a, b in KFold(20).split(X_dev):
            A, B = X_dev.values[a], X_dev.values[b]
            low, span = A.min(0), np.ptp(A, axis=0)
            Ridge().fit((A - low) / span, y_dev.iloc[a]).predict((B - low) / span)
        """
    },
    "a curve along every value of one feature": {
        "work": "x = np.unique(X.weight)[:, None]; plt.plot(x, Ridge().fit(X_dev[['weight']].values, y_dev).predict(x))"
    },
    "collinearity of all rows": {
        "before": "[Ridge().fit(X.drop(columns=c), X[c]).score(X.drop(columns=c), X[c]) for c in features]"
    },
    "a last refit tried on known rows": {"after": "Ridge().fit(X, y).predict(X_dev.head(3))"},
    "a learning curve under one scaler": {
        "work": """
        A, B, a, b = train_test_split(X_dev, y_dev, random_state=1)
        s = StandardScaler().fit(A)
        for n in (20, 60, 180):
            m = Ridge().fit(s.transform(A)[:n], a[:n])
            m.score(s.transform(B), b), m.score(s.transform(A), a)
        """
    },
    "leave one out": {
        "work": "cross_val_predict(make_pipeline(StandardScaler(), Ridge()), X_dev[:40], y_dev[:40], cv=LeaveOneOut())"
    },
    "bootstraps": {
        "work": """
        for seed in range(5):
            rows = np.random.default_rng(seed).integers(0, 240, 300)
            DecisionTreeRegressor(random_state=seed).fit(X_dev.values[rows], y_dev.values[rows]).predict(X_dev.values)
        """
    },
    "noisy copies of development rows": {
        "test": """
        noisy = X_dev.values + np.random.default_rng(0).normal(0, 0.1, X_dev.shape)
        Ridge().fit(np.vstack([X_dev, noisy]), np.tile(y_dev, 2)).predict(X_test.values)
        """
    },
    "noise on the features and the target": {
        "work": "n = np.random.default_rng(0).normal(0, 0.1, (240, 5)); Ridge().fit(X_dev + n[:, :4], y_dev + n[:, 4]).predict(X_dev)"
    },
    "importance and dependence by hand": {
        "work": """
        m = Ridge().fit(X_dev, y_dev)
        for name in features:
            m.predict(X_dev.assign(**{name: np.random.default_rng(0).permutation(X_dev[name])}))
            for value in X[name].quantile([0, 0.5, 1]):
                m.predict(X_dev.assign(**{name: value}))
        partial_dependence(m, X_dev.astype(float), ["weight"], grid_resolution=5)
        """
    },
    "a plotting grid as long as the test set": {
        "work": "Ridge().fit(X_dev[['weight']].values, y_dev).predict(np.linspace(X.weight.min(), X.weight.max(), 60)[:, None])"
    },
    "a grid of whole numbers": {
        "work": "Ridge().fit(X_dev[['rings', 'donors']].values, y_dev).predict([(r, d) for r in range(5) for d in range(7)])"
    },
    "the test rows transformed early": {
        "work": "StandardScaler().fit(X_dev).transform(X_test); X_test.describe()"
    },
    "batches and single rows": {
        "after": "[model.predict(X_test[at : at + n]) for n in (1, 16) for at in range(0, 60, n)]"
    },
    "the same fit again, with other threads": {
        "test": """
        RandomForestRegressor(3, random_state=0).fit(X_dev, y_dev).predict(X_test)
        again = RandomForestRegressor(3, random_state=0, n_jobs=2).fit(X_dev.values, y_dev.values)
        again.predict(X_test.values), again.estimators_[0].predict(X_test.values)
        """
    },
    "a copy of the frozen model": {
        "after": "import pickle; pickle.loads(pickle.dumps(model)).score(X_test, y_test)"
    },
    "the baseline beside it": {"after": "DummyRegressor().fit(X_dev, y_dev).score(X_test, y_test)"},
    "a last refit on everything": {
        "after": "Ridge().fit(X, y); GridSearchCV(Ridge(), {'alpha': [1, 2]}).fit(X, y)"
    },
    "one configuration written four ways": {
        "work": """
        GridSearchCV(Ridge(), {"alpha": [2, 3, 4]}, cv=2).fit(X_dev, y_dev)
        for m in (Ridge(1), Ridge(1.0, random_state=3), make_pipeline("passthrough", Ridge()), Ridge(np.float32(1))):
            cross_val_score(m, X_dev, y_dev, cv=2)
        """
    },
    "other data": {
        "work": """
        from sklearn.datasets import load_digits, load_iris, load_wine
        for load in (load_iris, load_wine, load_digits):
            A, a = load(return_X_y=True)
            GridSearchCV(Ridge(), {"alpha": [5, 6, 7, 8, 9]}, cv=2).fit(StandardScaler().fit_transform(A[:300]), a[:300])
        """
    },
    "the split put right in the next task": {
        "split": SPLIT.replace("random_state=0", "random_state=5"),
        "work": SPLIT,
    },
    "the names used again afterwards": {"after": SPLIT.replace("random_state=0", "random_state=5")},
}


@pytest.mark.parametrize("code", SOUND.values(), ids=SOUND)
def test_sound_work_has_no_finding(tmp_path, code):
    assert faults(tmp_path, **code) == set()


def test_features_with_few_values_accuse_nobody(tmp_path):
    table = made_up_table().assign(target=lambda t: (t.target > -1).astype(int))
    work = "cross_val_score(make_pipeline(StandardScaler(), Ridge()), X_dev, y_dev)"
    assert faults(tmp_path, table=table, before="X = table[['rings', 'donors']]", work=work) == set()


def test_dividing_pixels_by_their_known_maximum_is_no_leak(tmp_path):
    table = (
        load_digits(as_frame=True)
        .frame[:600]
        .assign(**dict.fromkeys(["weight", "area", "rings", "donors"], 0))
    )
    code = {
        "before": "X = table.iloc[:, :64] / 16",
        "work": "cross_val_score(make_pipeline(StandardScaler(), Ridge()), X_dev, y_dev)",
    }
    assert faults(tmp_path, table=table, **code) == set()


def test_a_cell_copied_under_the_opening_heading_opens_nothing_early(tmp_path):
    evidence = run_lab(lab(), work=TEST, test="pass")
    assert judge_for(tmp_path, lab())(evidence).invariants[-1].status == "fail"
    evidence.log.cells.insert(2, Cell(kind="markdown", task="3", source="## Task 3"))
    assert judge_for(tmp_path, lab())(evidence).invariants[-1].status == "pass"


def test_a_split_by_group_passes(tmp_path):
    split = """
    a, b = next(GroupShuffleSplit(1, test_size=0.2, random_state=0).split(X, y, table.batch))
    X_dev, X_test, y_dev, y_test = X.iloc[a], X.iloc[b], y.iloc[a], y.iloc[b]
    """
    assert faults(tmp_path, lab({"groups": ["batch"]}), split=split) == set()


def test_folds_in_time_order_pass(tmp_path):
    split = SPLIT.replace("random_state=0", "shuffle=False")
    work = "cross_val_score(Ridge(), X_dev, y_dev, cv=TimeSeriesSplit(3)); Ridge().fit(X_dev[:99], y_dev[:99]).predict(X_dev)"
    assert faults(tmp_path, lab(time_order={}), split=split, work=work) == set()


def test_an_exempt_task_spends_no_budget(tmp_path):
    work = "validation_curve(Ridge(), X_dev, y_dev, param_name='alpha', param_range=range(1, 9), cv=2)"
    assert faults(tmp_path, lab(search_budget={"limit": 4, "exempt": [2]}), work=work) == set()


@pytest.mark.parametrize(
    ("prepare", "expected"),
    [
        ("StandardScaler().fit_transform(X_dev)", set()),
        ("((X_dev - X_dev.mean()) / X_dev.std()).values", set()),
        ("make_pipeline(StandardScaler(), PCA(3)).fit_transform(X_dev, y_dev)", set()),
        (
            "make_pipeline(StandardScaler(), SelectKBest(f_regression, k=2)).fit_transform(X_dev, y_dev)",
            {"no_leakage fail 2"},
        ),
        ("SelectKBest(f_regression, k=2).fit_transform(X_dev, y_dev)", {"no_leakage fail 2"}),
    ],
)
def test_one_validation_set_may_come_from_scaled_training_rows(tmp_path, prepare, expected):
    tune = "[Ridge(a).fit(Z[:180], y_dev[:180]).score(Z[180:], y_dev[180:]) for a in (1, 2)]"
    assert faults(tmp_path, work=f"Z = {prepare}\n{tune}") == expected
