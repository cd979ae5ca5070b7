"""Oversampling, noise and adversarial validation, in a lab with a rare class."""

import numpy as np
import pandas as pd
import pytest

from autograder.judge.audit.audit import audit
from tests.support.method import SPLIT, faults, lab, run_lab

IMPORTS = """
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import resample
rng = np.random.default_rng(0)
tree = DecisionTreeClassifier(random_state=0)
def upsampled(A, a):
    rare = resample(a.index[a == 1], n_samples=(a == 0).sum(), random_state=0)
    rows = [*a.index[a == 0], *rare]
    return A.loc[rows], a.loc[rows]
"""
SAMPLERS = {
    "by hand": "upsampled",
    "copies": "__import__('imblearn').over_sampling.RandomOverSampler(random_state=0).fit_resample",
    "SMOTE": "__import__('imblearn').over_sampling.SMOTE(random_state=0).fit_resample",
}
TEST = "tree.fit(A, a).predict(X_test)"
ADVERSARIAL = "A, a = pd.concat([X_dev, X_test]), np.r_[np.zeros(len(X_dev)), np.ones(len(X_test))]\n"
NOISE = "A, a = X_dev + rng.normal(0, 0.1, X_dev.shape), y_dev\n"


@pytest.fixture
def found(tmp_path):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(5, 1, (300, 4)).round(3), columns=["weight", "area", "rings", "donors"])
    table["target"] = (table.weight + rng.normal(0, 1, 300) > 6.2).astype(int)

    def run(before="", test="tree.fit(X_dev, y_dev).predict(X_test)", assignment=None, **code):
        return faults(tmp_path, assignment, table=table, before=IMPORTS + before, test=test, **code)

    return run


@pytest.fixture(params=SAMPLERS)
def oversample(request):
    if request.param != "by hand":
        pytest.importorskip("imblearn")
    return SAMPLERS[request.param]


def test_oversampling_before_the_split_leaks_in_the_splitting_task(found, oversample):
    assert found(f"X, y = {oversample}(X, y)") - {"split_disjoint fail 1"} == {"no_leakage fail 1"}


@pytest.mark.parametrize(
    "scoring",
    [
        "cross_val_score(tree, A, a)",
        "GridSearchCV(tree, {'max_depth': [2, 3]}, cv=KFold(3, shuffle=True, random_state=0)).fit(A, a)",
        "P, Q, p, q = train_test_split(A, a, random_state=0); tree.fit(P, p).score(Q, q)",
    ],
)
def test_oversampling_outside_the_folds_leaks(found, oversample, scoring):
    assert found(work=f"A, a = {oversample}(X_dev, y_dev)\n{scoring}") == {"no_leakage fail 2"}


def test_oversampling_the_training_rows_of_each_fold_and_of_the_last_fit_is_sound(found, oversample):
    work = f"""
    for one, other in KFold(3).split(X_dev):
        tree.fit(*{oversample}(X_dev.iloc[one], y_dev.iloc[one])).score(X_dev.iloc[other], y_dev.iloc[other])
    A, a = {oversample}(X_dev, y_dev)
    tree.fit(A, a).score(A, a), tree.score(X_dev, y_dev), tree.score(A[::3], a[::3])
    """
    assert found(work=work, test=TEST) == set()


def test_synthetic_rows_are_followed_beside_columns_of_few_values(tmp_path):
    pytest.importorskip("imblearn")
    work = f"cross_val_score(tree, *{SAMPLERS['SMOTE']}(X_dev, y_dev > -0.5))"
    assert faults(tmp_path, before=IMPORTS, work=work) == {"no_leakage fail 2"}


def test_a_sampler_in_a_pipeline_is_sound(found):
    pytest.importorskip("imblearn")
    work = """
    from imblearn import over_sampling, pipeline
    for sampler in (over_sampling.SMOTE(random_state=0), over_sampling.RandomOverSampler(random_state=0)):
        cross_val_score(both := pipeline.make_pipeline(StandardScaler(), sampler, tree), X_dev, y_dev)
    """
    assert found(work=work, test="both.fit(X_dev, y_dev).predict(X_test)") == set()


def test_rows_interpolated_by_hand_go_to_review_if_they_are_scored(found):
    before = """
    def interpolated(A, a):
        one, other = (A[a == 1].sample(120, replace=True, random_state=seed) for seed in (0, 1))
        return pd.concat([A, 0.3 * one + 0.7 * other.values]), np.r_[a, np.ones(120, int)]
    """.replace("\n    ", "\n")
    work = "A, a = interpolated(X_dev, y_dev)\n"
    assert found(before + "X, y = interpolated(X, y)") == {"no_leakage review 1"}
    assert found(before, work=work + "cross_val_score(tree, A, a)") == {"no_leakage review 2"}
    assert (
        found(before, work=work + "tree.fit(A, a).score(A, a), tree.score(X_dev, y_dev)", test=TEST) == set()
    )


def test_a_bootstrap_of_a_cross_validation_is_not_oversampling(found):
    assert found(work="cross_val_score(tree, *resample(X_dev, y_dev, random_state=0))") == set()


NOISY = {
    "in place": NOISE,
    "as large as the spread": NOISE.replace("0.1", "0.7"),
    "three copies": "A, a = pd.concat([X_dev] * 3) + rng.normal(0, 0.1, (720, 4)), np.tile(y_dev, 3)",
    "each row repeated": "a = y_dev.repeat(2); A = X_dev.loc[a.index] * rng.normal(1, 0.02, (480, 4))",
    "beside the rows": NOISE + "A, a = pd.concat([X_dev, A]), np.tile(y_dev, 2)",
    "shuffled": NOISE + "A, a = resample(A, a, replace=False, random_state=0)",
    "a sample": NOISE + "A, a = resample(A, a, n_samples=500, random_state=0)",
    "scaled and shuffled": "s = StandardScaler().fit(X_dev); X_test = s.transform(X_test)\n"
    "A, a = resample(s.transform(X_dev) + rng.normal(0, 0.05, (240, 4)), y_dev, random_state=0)",
    "cross-validated": NOISE + "cross_val_score(make_pipeline(StandardScaler(), tree), A, a)",
    "after scaling": "s = StandardScaler().fit(X_dev); X_test = s.transform(X_test)\n"
    "A, a = s.transform(X_dev) + rng.normal(0, 0.1, X_dev.shape), y_dev",
}


@pytest.mark.parametrize("code", NOISY.values(), ids=NOISY)
def test_noise_on_training_rows_needs_no_review(found, code):
    assert found(test=f"{code}\n{TEST}") == set()


@pytest.mark.parametrize(
    "change", ["X_dev = X_dev + rng.normal(0, 0.1, (240, 4))", "X_dev, y_dev = upsampled(X_dev, y_dev)"]
)
def test_the_training_variables_may_be_given_their_augmented_rows(found, change):
    assert found(split=f"{SPLIT}\n{change}") == set()


def test_noise_does_not_hide_test_rows_in_a_fit(found):
    noisy = "A, a = X + rng.normal(0, 0.1, X.shape), y\n"
    assert found(test=noisy + TEST) == {"no_leakage fail 3"}
    assert found(test=f"{noisy}A, a = resample(A, a, random_state=0)\n{TEST}") == {"no_leakage review 3"}


@pytest.mark.parametrize(
    "scoring",
    [
        "cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), A, a, scoring='roc_auc')",
        "RandomForestClassifier(5).fit(A, 1 - a).predict_proba(X_test)",
        "P, Q, p, q = train_test_split(scale(A), np.where(a, 'test', 'train')); tree.fit(P, p).score(Q, q)",
        "GridSearchCV(tree, {'max_depth': range(1, 7)}, cv=2).fit(A, a).predict(A)",
        "cross_val_predict(tree, X, X.index.isin(X_test.index))",
        "cross_val_score(tree, A.assign(target=np.r_[y_dev, y_test]), a)",
    ],
)
def test_adversarial_validation_is_no_model_of_the_target(found, scoring):
    assert found(work=ADVERSARIAL + scoring) == set()


def test_an_audit_does_not_fail_adversarial_validation():
    work = ADVERSARIAL + "print(tree.fit(scale(A), a).score(scale(A), a), cross_val_score(tree, scale(A), a))"
    found = audit(run_lab(lab(), before=IMPORTS, work=work))
    assert {finding.status for finding in found.invariants} == {"pass"}


def test_the_target_under_other_labels_is_not_adversarial_validation(found):
    work = "cross_val_score(tree, X, np.where(y, 'rare', 'common'))"
    assert found(work=work) == {"no_leakage fail 2", "test_once fail 2"}


def test_copies_before_the_split_leak_where_only_leakage_is_judged(found):
    assignment = lab(split_disjoint=None)
    assert found("X, y = upsampled(X, y)", assignment=assignment, split=SPLIT) == {"no_leakage fail 1"}
