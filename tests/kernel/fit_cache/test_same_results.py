"""Whatever is reused, the evidence, the warnings and later random numbers are those of a computed run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.kernel.recorder.libraries.sklearn_estimators import SHORTCUTS
from tests.support.reuse import reused, run, solved

pytest.importorskip("xgboost")

FOREST = "RandomForestRegressor(3, random_state=0)"
FIT = f"model = {FOREST}.fit(X, y)\nresult = model.predict(X)"
REGRESSORS = [
    "RandomForestRegressor(3, oob_score=False, random_state={seed})",
    "ExtraTreesRegressor(3, random_state={seed})",
    "GradientBoostingRegressor(n_estimators=3, subsample=0.7, random_state={seed})",
    "HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=3, max_features=0.6, random_state={seed})",
    "AdaBoostRegressor(DecisionTreeRegressor(max_depth=2), n_estimators=3, random_state={seed})",
    "BaggingRegressor(n_estimators=2, random_state={seed})",
    "MLPRegressor(hidden_layer_sizes=3, tol=1e9, n_iter_no_change=1, random_state={seed})",
    "SVR()",
    "XGBRegressor(n_estimators=3, subsample=0.7, random_state={seed})",
]
CLASSIFIERS = [
    "RandomForestClassifier(3, class_weight='balanced', random_state={seed})",
    "SVC(random_state={seed})",
    "LogisticRegression(random_state={seed})",
    "XGBClassifier(n_estimators=3, random_state={seed})",
]
MODELS = [(model, "y") for model in REGRESSORS] + [(model, "labels") for model in CLASSIFIERS]
ROWS = [
    *("X", "np.asfortranarray(X)", "X.astype('f')", "X.tolist()", "np.repeat(X, 2, axis=1)[:, ::2]"),
    *("frame", "frame.set_axis(list('xyz'), axis=1)", "frame.assign(d=np.arange(40))"),
]
USES = [
    "model.fit(rows, target)",
    "model.fit(rows, pd.Series(target), sample_weight=np.arange(40) % 3 + 1.0)",
    "model.fit(rows[:30], target[:30]).fit(rows, target)",
    "model = make_pipeline(StandardScaler(), model).fit(rows, target)",
    "model = GridSearchCV(model, {}, cv=2).fit(rows, target).best_estimator_",
]


def notebook(model, seed, rows, use):
    made = f"model, rows, target = {model[0].format(seed=seed)}, {rows}, {model[1]}"
    return f"{made}\n{use}\nresult = model.predict(rows), model.score(rows, target)"


@settings(max_examples=40)
@given(st.sampled_from(MODELS), st.data())
def test_any_student_against_any_solution(model, data):
    choices = [st.sampled_from(options) for options in ([0, 1, None], ROWS, USES)]
    solution = [data.draw(choice) for choice in choices]
    student = [data.draw(st.just(own) | choice) for own, choice in zip(solution, choices, strict=True)]
    reused(notebook(model, *solution), notebook(model, *student))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model[0].partition("(")[0])
def test_each_class_is_reused(model):
    assert reused(notebook(model, 0, "frame", USES[0]))["fits_reused"] == 1


@pytest.mark.parametrize(
    ("student", "fits"),
    [
        (FIT.replace("random_state", "n_jobs=-1, random_state"), 1),
        (f"model = {FOREST}.fit(X[:9], y[:9]).fit(X, y)", 1),
        (f"model = make_pipeline({FOREST}).fit(X, y)\nresult = model[0].estimators_[0].predict(X)", 1),
        (f"model = VotingRegressor([('a', {FOREST}), ('b', Ridge())]).fit(X, y)", 1),
    ],
)
def test_the_same_fit_in_another_style_is_reused(student, fits):
    assert reused(FIT, student)["fits_reused"] == fits


@pytest.mark.parametrize(
    "change",
    [
        ("random_state=0", "random_state=1"),
        ("random_state=0", "random_state=False"),
        ("random_state=0", "max_features=1, random_state=0"),  # the default is 1.0, which means all
        ("fit(X, y)", "fit(X.astype('f'), y)"),
        ("fit(X, y)", "fit(X, np.nextafter(y, 99))"),
        ("fit(X, y)", "fit(X, y, sample_weight=np.ones(40))"),
        ("model = ", "with sklearn.config_context(assume_finite=True): model = "),
        ("model = ", "with np.errstate(all='raise'): model = "),
    ],
)
def test_any_other_fit_is_computed(change):
    counts = reused(FIT, FIT.replace(*change))
    assert (counts["fits_asked"], counts["fits_reused"]) == (1, 0)


SAME_NUMBERS = [
    "mixed.to_numpy(), target",
    "mixed, pd.Series(target, index=range(5, 45))",
    "np.ascontiguousarray(mixed), np.repeat(target, 2)[::2]",
    "mixed.add_prefix('x'), target",
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model[0].partition("(")[0])
def test_tables_and_arrays_of_the_same_numbers_share_a_fit_where_only_the_numbers_count(model):
    def source(data):
        start = f"mixed, target = frame.assign(d=np.arange(40)), {model[1]}\ndata = {data}"
        fit = f"model = {model[0].format(seed=0)}.fit(*data)"
        return f"{start}\n{fit}\nresult = model.predict(data[0]), list(vars(model))"

    shares = model[0].startswith(("RandomForest", "ExtraTrees", "Hist", "SV"))
    for solution, student in [(1, 0), (0, 1), (1, 2), (1, 3)] if shares else [(1, 2)]:
        assert reused(source(SAME_NUMBERS[solution]), source(SAME_NUMBERS[student]))["fits_reused"] == shares


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ("monotonic_cst={'a': 1}", "frame.set_axis(list('bac'), axis=1)"),
        ("", "frame.set_axis(range(3), axis=1)"),
    ],
)
def test_columns_that_a_setting_names_or_that_have_no_names_are_another_fit(settings, rows):
    fit = f"model = HistGradientBoostingRegressor(max_iter=2, random_state=0, {settings}).fit({{}}, y)"
    assert not reused(fit.replace("{}", "frame"), fit.replace("{}", rows))["fits_reused"]


@pytest.mark.parametrize(
    "model",
    [
        "RandomForestRegressor(3)",
        "RandomForestRegressor(3, random_state=np.random.RandomState(0))",
        "RandomForestRegressor(3, random_state=0, warm_start=True)",
        "RandomForestRegressor(3, random_state=0, verbose=1)",
        "RandomForestRegressor(30, random_state=0, oob_score=lambda a, b: 0)",
        "type('RandomForestRegressor', (RandomForestRegressor,), {})(3, random_state=0)",
        "AdaBoostRegressor(type('Own', (DecisionTreeRegressor,), {})(), n_estimators=2, random_state=0)",
        "XGBRegressor(n_estimators=2, callbacks=[__import__('xgboost').callback.EvaluationMonitor()])",
        "XGBRegressor(n_estimators=2, booster='gblinear')",
        "Ridge()",
    ],
)
def test_what_is_not_reusable_or_cheap_is_not_even_asked_for(model):
    assert not reused(f"model = {model}.fit(X, y)")["fits_asked"]


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        ("sklearn.ensemble._forest", "_generate_sample_indices", "lambda *_: np.arange(9)"),
        ("RandomForestRegressor", "_validate_y_class_weight", "lambda self, y, *_: (y * 2, None)"),
        ("DecisionTreeRegressor", "_validate_X_predict", "lambda self, X, _: X * 2"),
        (
            "sklearn.ensemble._forest._generate_sample_indices",
            "__code__",
            "(lambda *_: np.arange(9)).__code__",
        ),
        ("np", "bincount", "lambda rows, minlength: np.ones(minlength)"),
    ],
)
def test_a_patched_library_computes(owner, name, value):
    student = f"""\
{FOREST}.fit(X, y)
with __import__("pytest").MonkeyPatch.context() as patch:
    patch.setattr({owner}, {name!r}, {value})
    model = {FOREST}.fit(X, y)
    result = model.predict(X)
"""
    counts, patched = run(student, solved(FIT))
    assert counts["fits_asked"] == counts["fits_reused"] == 1
    with pytest.MonkeyPatch.context() as patch:
        for key in list(SHORTCUTS):
            patch.delitem(SHORTCUTS, key)
        assert patched == run(student)[1]


@pytest.mark.parametrize(
    "change",
    [
        "model._validate_y_class_weight = lambda y, *_: (y * 2, None)",
        "model.set_params(n_estimators=30, oob_score=True).fit(X, y)\n"
        "model.set_params(n_estimators=3, oob_score=False)",
    ],
)
def test_what_was_left_on_the_object_is_respected(change):
    reused(FIT, f"model = {FOREST}\n{change}\nresult = model.fit(X, y).predict(X)")


def test_a_fit_that_warns_is_computed_even_if_the_solution_hides_the_warning():
    student = f"model = {FOREST}.fit(X, y[:, None])"
    assert not reused(f"warnings.simplefilter('ignore')\n{student}", student)["fits_reused"]
    assert "column-vector" in run(student)[1][1][0]


def test_a_fit_that_keeps_its_input_is_computed():
    source = (
        f"w = np.ones(40)\nmodel = {FOREST}.fit(X, y, sample_weight=w)\nresult = model._sample_weight is w"
    )
    assert not reused(source)["fits_reused"]


@pytest.mark.parametrize(
    ("change", "predictions"),
    [("", 1), ("model._intercept_ += 1", 0), ("model.set_params(kernel='linear')", 0), ("X = X + 1", 0)],
)
def test_only_an_unchanged_model_gets_cached_predictions(change, predictions):
    source = "model = SVR().fit(X, y)\n{}\nresult = model.predict(X)"
    assert reused(source.format(""), source.format(change))["predictions_reused"] == predictions


def test_a_model_asked_about_other_rows_soon_stops_asking():
    counts = reused(
        "SVR().fit(X, y)", "model = SVR().fit(X, y)\nresult = [model.predict([row]) for row in X]"
    )
    assert counts["predictions_asked"] == 3
