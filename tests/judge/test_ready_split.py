"""The rules on data that arrives as a training file and a test file."""

import pytest

from tests.support.data_sets import assignment_on, faults_in
from tests.support.method import made_up_table

DATASET = {"file": "train.csv", "test_file": "test.csv", "target": "target"}
READ = """
train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
names = ["weight", "area", "rings", "donors"]
X, y, X_new, n = train[names], train.target, test[names], len(train)
both = pd.concat([train, test], ignore_index=True)
"""
FIT, TEST = "\nmodel = Ridge().fit(X, y)", "pred = model.predict(X_new)"
CUT = "\nX, X_new = Z[:n], Z[n:]" + FIT

SOUND = {
    "plain": FIT,
    "scaler": "s = StandardScaler().fit(X)\nX, X_new = s.transform(X), s.transform(X_new)" + FIT,
    "by hand": "X, X_new = (X - X.mean()) / X.std(), (X_new - X.mean()) / X.std()" + FIT,
    "both scaled by the training rows": "Z = StandardScaler().fit(X).transform(both[names])" + CUT,
    "both scaled by hand": "Z = (both[names] - X.mean()) / X.std()" + CUT,
    "both filled from the training rows": "Z = both[names + ['patchy']].fillna(train.patchy.median())" + CUT,
    "dummies over both": "Z = pd.get_dummies(both[names + ['kind']])" + CUT,
    "encoder over both": "Z = np.c_[both[names], OneHotEncoder().fit_transform(both[['kind']]).toarray()]"
    + CUT,
    "validation split": (
        "A, B, a, b = train_test_split(X, y, random_state=0)\n"
        "for alpha in (1, 10): Ridge(alpha).fit(A, a).score(B, b)" + FIT
    ),
    "search": "model = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {'ridge__alpha': [1, 9]})"
    ".fit(X, y)",
    "a picture of both": "plt.plot(PCA(2).fit_transform(both[names])); plt.close()" + FIT,
    "adversarial validation": "RidgeClassifier().fit(both[names], both.index >= n).predict(both[names])"
    + FIT,
    "few columns": "X, X_new = X[['rings', 'donors']], X_new[['rings', 'donors']]" + FIT,
    "logs, and fewer rows": "X, y, X_new = np.log1p(X[X.area < 60]), y[X.area < 60], np.log1p(X_new)" + FIT,
}
LEAKS = {
    "scaler": "Z = StandardScaler().fit_transform(both[names])" + CUT,
    "by hand": "Z = (both[names] - both[names].mean()) / both[names].std()" + CUT,
    "imputer": "Z = SimpleImputer().fit_transform(both[names + ['patchy']])" + CUT,
    "filled": "Z = both[names + ['patchy']].fillna(both.patchy.mean())" + CUT,
    "target encoder": (
        "coded = TargetEncoder(target_type='continuous').fit(both[['kind']], both.target.fillna(0))\n"
        "Z = np.c_[both[names], coded.transform(both[['kind']])]" + CUT
    ),
    "a scaler for each file": "X, X_new = (StandardScaler().fit_transform(part) for part in (X, X_new))"
    + FIT,
    "trained on both": "model = Ridge().fit(both[names], both.target.fillna(0))",
}


@pytest.fixture(scope="module", params=["with target", "without target"])
def folder(request, tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("split"), made_up_table()
    table[:220].to_csv(folder / "train.csv", index=False)
    test = table[220:] if request.param == "with target" else table[220:].drop(columns="target")
    test.iloc[:, ::-1].to_csv(folder / "test.csv", index=False)
    return folder


@pytest.mark.parametrize("style", SOUND)
def test_sound_work_passes(folder, style):
    assert faults_in(folder, assignment_on(DATASET), READ, SOUND[style], TEST) == set()


@pytest.mark.parametrize("style", LEAKS)
def test_a_leak_across_the_files_fails(folder, style):
    assert faults_in(folder, assignment_on(DATASET), READ, LEAKS[style], TEST) == {"no_leakage fail 2"}


def test_the_test_file_is_opened_once(folder):
    early = faults_in(folder, assignment_on(DATASET), READ, f"{FIT}\n{TEST}", TEST)
    twice = faults_in(folder, assignment_on(DATASET), READ, FIT, f"{TEST}\nRidge(9).fit(X, y).predict(X_new)")
    assert (early, twice) == ({"test_once fail 2"}, {"test_once fail 3"})


def test_declared_partitions_cannot_move_the_test_rows(folder):
    mixed = READ + "X_train, X_test, y_train, y_test = train_test_split(both[names], both.target.fillna(0))"
    fit, test = "model = Ridge().fit(X_train, y_train)", "model.predict(X_test)"
    assert "no_leakage fail 2" in faults_in(folder, assignment_on(DATASET, partitions=True), mixed, fit, test)
