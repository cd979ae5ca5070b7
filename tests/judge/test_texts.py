"""The rules on a text column, as it is and cleaned."""

import pytest

from tests.support.data_sets import assignment_on, faults_in, reviews

CLEAN = {
    "as it is": "text",
    "lower case": "text.lower()",
    "no punctuation": "text.lower().translate(str.maketrans('', '', string.punctuation))",
    "letters only": "re.sub('[^a-z]+', ' ', text.lower()).strip()",
    "no stop words": "' '.join(w for w in re.split(r'\\W', text.lower()) if w not in ENGLISH_STOP_WORDS)",
    "stemmed": r"re.sub(r'\d+', ' num ', re.sub(r'(ing|s)\b', '', text.lower()).replace('u ', 'i '))",
}
ONE_FILE = """
table = pd.read_csv("all.csv")
X = table.text.map(clean)
X_train, X_test, y_train, y_test = train_test_split(X, table.label, random_state=1)
"""
TWO_FILES = """
train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
X_train, X_test, y_train = [clean(t) for t in train.text], [clean(t) for t in test.text], train.label
X = X_train + X_test
"""
FIT, TEST = (
    "\nmodel = MultinomialNB().fit(words.transform(X_train), y_train)",
    "model.predict(words.transform(X_test))",
)
SOUND, LEAK = "words = TfidfVectorizer().fit(X_train)" + FIT, "words = CountVectorizer().fit(X)" + FIT
LABS = {
    ONE_FILE: assignment_on({"file": "all.csv", "target": "label"}, partitions=True),
    TWO_FILES: assignment_on({"file": "train.csv", "test_file": "test.csv", "target": "label"}),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("texts"), reviews()
    table.to_csv(folder / "all.csv", index=False)
    table[:120].to_csv(folder / "train.csv", index=False)
    table[120:].drop(columns="label").to_csv(folder / "test.csv", index=False)
    return folder


def faults(folder, work, test=TEST, read=ONE_FILE, cleaning="no punctuation"):
    return faults_in(folder, LABS[read], f"clean = lambda text: {CLEAN[cleaning]}{read}", work, test)


@pytest.mark.parametrize("read", [ONE_FILE, TWO_FILES], ids=["one file", "two files"])
@pytest.mark.parametrize("cleaning", CLEAN)
def test_cleaning_changes_no_verdict(folder, read, cleaning):
    assert faults(folder, SOUND, TEST, read, cleaning) == set()
    assert faults(folder, LEAK, TEST, read, cleaning) == {"no_leakage fail 2"}


@pytest.mark.parametrize(
    ("work", "test"),
    [
        ("words = HashingVectorizer(n_features=256, alternate_sign=False).fit(X)" + FIT, TEST),
        ("CountVectorizer().fit_transform(X).sum(axis=0)\n" + SOUND, TEST),
        (SOUND + "\nmodel.predict(words.transform(['the and was', 'a well-made cafe', 'was of a']))", TEST),
        (
            "model = make_pipeline(CountVectorizer(), TfidfTransformer(), MultinomialNB())\n"
            "cross_val_score(model, X_train, y_train, cv=3)\nmodel.fit(X_train.to_numpy(str), y_train)",
            "model.score(X_test.tolist(), y_test)",
        ),
        (
            "steps = make_column_transformer((TfidfVectorizer(), 'text'), remainder='passthrough')\n"
            "frame = lambda texts: pd.DataFrame({'text': texts, 'length': texts.str.len()})\n"
            "model = make_pipeline(steps, MultinomialNB()).fit(frame(X_train), y_train)",
            "model.predict(frame(X_test))",
        ),
        (
            "words = TfidfVectorizer().fit(X_train)\nA = words.transform(X).toarray()\n"
            "model = MultinomialNB().fit(A[X_train.index], y_train)",
            "model.predict(A[X_test.index])",
        ),
    ],
)
def test_other_sound_styles_pass(folder, work, test):
    assert faults(folder, work, test) == set()


def test_vectors_of_all_rows_that_are_cut_up_later_are_a_leak(folder):
    work = "A = TfidfVectorizer().fit_transform(X)\nmodel = MultinomialNB().fit(A[:120], y_train)"
    assert faults(folder, work, "model.predict(A[120:])", TWO_FILES) == {"no_leakage fail 2"}


def test_a_vocabulary_fitted_outside_the_folds_is_a_leak(folder):
    work = SOUND + "\ncross_val_score(MultinomialNB(), words.transform(X_train), y_train, cv=3)"
    assert faults(folder, work) == {"no_leakage fail 2"}
