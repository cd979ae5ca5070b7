"""The paths that large data takes, tried on small data with their thresholds lowered."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.analysis import batches, lineage, packing
from autograder.analysis.tracing import long_tables
from autograder.analysis.tracing.origins import Origin
from autograder.kernel.recorder import core, integrity, matrix
from autograder.model import evidence_file
from autograder.model.evidence_file import EvidenceError
from tests.support.data_sets import assignment_on, images, judge_in, run_in

SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)\n"
READ = "table = pd.read_csv('table.csv')\nX, y = table.drop(columns='y'), table['y']\n"
FIT, TEST = "model = Ridge().fit(X_train, y_train)", "mean_squared_error(y_test, model.predict(X_test))"
SCALE = "X_train, X_test = (X_train - mean) / spread, (X_test - mean) / spread\n"
PIPED = "model = make_pipeline(StandardScaler(), Ridge()).fit(X_train, y_train)"
LEAK = {"no_leakage fail"}
NOTEBOOKS = {
    "plain": (SPLIT, FIT, set()),
    "pipeline": (SPLIT, PIPED, set()),
    "some-columns": (f"X = X[['d', 'a', 'c']]\n{SPLIT}", FIT, set()),
    "by-hand": (f"{SPLIT}mean, spread = X_train.mean(), X_train.std()\n{SCALE}", FIT, set()),
    "by-hand-on-all": (f"{SPLIT}mean, spread = X.mean(), X.std()\n{SCALE}", FIT, LEAK),
    "by-hand-first": (f"X = (X - X.mean()) / X.std()\n{SPLIT}", FIT, LEAK),
    "shuffled-by-hand": (
        f"X = ((X - X.mean()) / X.std()).sample(frac=1, random_state=1)\ny = y[X.index]\n{SPLIT}",
        FIT,
        LEAK,
    ),
    "scaler-first": (f"X = StandardScaler().fit_transform(X)\n{SPLIT}", FIT, LEAK),
    "fit-on-all": (SPLIT, "model = Ridge().fit(X, y)", LEAK),
    "one-test-row": (
        SPLIT,
        "model = Ridge().fit(pd.concat([X_train, X_test[:1]]), pd.concat([y_train, y_test[:1]]))",
        LEAK,
    ),
}


@pytest.fixture
def as_if_large(monkeypatch):
    for module, name in (
        (long_tables, "MIN_ROWS"),
        (core, "LONG"),
        (lineage, "LONG"),
        (packing, "MIN_BYTES"),
    ):
        monkeypatch.setattr(module, name, 300)
    monkeypatch.setattr(packing, "MIN_ARRAY_BYTES", 1000)
    monkeypatch.setattr(integrity, "inspect_recorder", lambda: None)


def write_table(folder, size=3000, seed=0):
    """Some rows are repeated, and one column lies far from zero."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal([0, 50, 900, 3], [1, 9, 2, 5], (size, 4)).round(4), columns=[*"abcd"])
    table["flag"], table["y"] = random.integers(0, 2, size), (table.a + random.normal(size=size)).round(3)
    table.iloc[-20:] = table.iloc[:20].to_numpy()
    table.to_csv(folder / "table.csv", index=False)
    return assignment_on({"file": "table.csv", "target": "y"}, partitions=True)


def faults(result):
    return {f"{f.id} {f.status}" for f in result.invariants if f.status in ("fail", "review")}


def stored_and_read(folder, assignment, evidence):
    """Its result as it is made and as it is read back, and the share of its size that packing leaves."""
    judge, whole = judge_in(folder, assignment), len(evidence_file.dumps(evidence))
    tables = {key: evidence.table(key).tobytes() for key in evidence.log.tables}
    judge.pack(evidence)
    stored = evidence_file.loads(data := evidence_file.dumps(evidence))
    assert not stored.is_whole
    result = judge_in(folder, assignment)(stored)
    assert result == judge(evidence)
    assert tables == {key: stored.table(key).tobytes() for key in tables}
    for key, array in evidence.arrays.items():
        assert (stored.arrays[key].dtype, stored.arrays[key].shape) == (array.dtype, array.shape)
        assert stored.arrays[key].tobytes() == array.tobytes()
    return result, len(data) / whole


@pytest.mark.parametrize(("split", "fit", "wanted"), NOTEBOOKS.values(), ids=NOTEBOOKS)
def test_a_long_table_gets_its_verdict_from_packed_evidence(tmp_path, as_if_large, split, fit, wanted):
    assignment = write_table(tmp_path)
    result, share = stored_and_read(
        tmp_path, assignment, run_in(tmp_path, assignment, READ + split, fit, TEST)
    )
    assert faults(result) == wanted
    assert share < 0.4


@pytest.mark.parametrize("pixels", ["x / 255", "(x.astype('float32') / 255 - 0.1307) / 0.3081", "x"])
def test_images_are_stored_as_positions(tmp_path, as_if_large, pixels):
    x, y = images(size=700)
    np.savez(tmp_path / "images.npz", x=x, y=y)
    assignment = assignment_on({"file": "images.npz", "target": "y"}, partitions=True)
    read = f"x, y = np.load('images.npz').values()\nX = ({pixels}).reshape(len(x), -1)\n"
    evidence = run_in(tmp_path, assignment, read + SPLIT, FIT, TEST)
    assert not faults(stored_and_read(tmp_path, assignment, evidence)[0])
    for key in (key for key, array in evidence.arrays.items() if array.size > 50_000):
        recipe = evidence.recipes[key]
        assert sum(evidence.parts[part].size for part in (recipe.stored, *recipe.corrections)) < 2000


def test_packed_evidence_is_never_read_against_other_data(tmp_path, as_if_large):
    assignment = write_table(tmp_path)
    judge_in(tmp_path, assignment).pack(evidence := run_in(tmp_path, assignment, READ + SPLIT, FIT, TEST))
    stored = evidence_file.loads(evidence_file.dumps(evidence))
    judge = judge_in(tmp_path, write_table(tmp_path, seed=1))
    assert not judge.can_read(stored)
    with pytest.raises(EvidenceError, match="other rows"):
        judge(stored)


def test_small_evidence_needs_no_data_set(tmp_path):
    assignment = write_table(tmp_path)
    judge_in(tmp_path, assignment).pack(evidence := run_in(tmp_path, assignment, READ + SPLIT, FIT, TEST))
    assert evidence_file.loads(evidence_file.dumps(evidence)).arrays.keys() == evidence.arrays.keys()


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.floats(0.01, 100), st.floats(-50, 50), st.booleans())
def test_scaled_rows_are_found_and_near_twins_are_not_told_apart(seed, scale, shift, with_gaps):
    random = np.random.default_rng(seed)
    data = random.normal(5, 3, (2000, 4)).astype(np.float32)
    data[random.random(2000) < 0.1 * with_gaps, 3] = np.nan
    data[1] = np.nextafter(data[0], np.float32(np.inf))
    chosen = np.r_[0, 2 + random.permutation(1998)[:1500]]
    table = ((data[chosen][:, [2, 0, 3]].astype(float) - shift) / scale + 0.125).astype(np.float32)
    rows = long_tables.long_match(table, Origin.of_data_set(data), [], [chosen]).rows
    assert rows.possible[:2].all() and np.array_equal(rows.positions[1:], chosen[1:])
    assert long_tables.long_match(random.permuted(table, axis=0), Origin.of_data_set(data), [], []) is None


@pytest.mark.parametrize(("fitted_on", "wanted"), [("X_train", set()), ("X", LEAK)])
def test_batches_are_judged_together_as_they_are_one_by_one(tmp_path, monkeypatch, fitted_on, wanted):
    assignment = write_table(tmp_path, size=1000)
    loop = f"""
        fill, scaler = SimpleImputer().fit(X_train.values), StandardScaler().fit({fitted_on}.values)
        parts = [scaler.transform(fill.transform(part)) for part in np.split(X_train.values, 40)]
        model = Ridge().fit(np.vstack(parts), y_train)
    """
    evidence = run_in(
        tmp_path, assignment, READ + SPLIT, loop, "model.predict(scaler.transform(X_test.values))"
    )
    together = judge_in(tmp_path, assignment)(evidence)
    monkeypatch.setattr(batches, "MIN_BATCHES", 10**6)
    assert faults(together) == wanted and together == judge_in(tmp_path, assignment)(evidence)


@pytest.mark.parametrize("width", [3, 70])
def test_a_table_is_the_same_in_blocks_as_at_once(monkeypatch, width):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, width)))
    frame.iloc[::7, 0], frame.iloc[::5, 1] = np.nan, -0.0
    mixed = frame.assign(
        text=["a", None, "3"] * 100,
        digits=["1", "2"] * 150,
        flag=frame[2] > 0,
        count=pd.array([1, None] * 150, "Int64"),
        day=pd.date_range("2020-01-01", periods=300),
        kind=pd.Categorical([3, 4, 5] * 100),
    )
    tables = (frame, mixed, frame.to_numpy(), frame.to_numpy().T)
    at_once = [matrix.to_matrix(table).tobytes() for table in tables]
    monkeypatch.setattr(matrix, "BLOCK_CELLS", 500)
    assert [matrix.to_matrix(table).tobytes() for table in tables] == at_once


def test_row_hashes_are_those_that_stored_evidence_holds():
    sketch = matrix.to_matrix(np.arange(200).reshape(2, 100) / 7)
    assert sketch[:, -2:].tolist() == [[10393863, 4371028], [9266996, 13321533]]


def test_an_empty_column_excuses_no_missing_row(tmp_path):
    assignment = write_table(tmp_path, size=200)
    (path := tmp_path / "table.csv").write_text(path.read_text().replace("\n", ",\n"))
    read = f"{READ}X, y = X[[*'abcd']][:100], y[:100]\n"
    evidence = run_in(tmp_path, assignment, read + SPLIT, FIT, TEST)
    assert faults(judge_in(tmp_path, assignment)(evidence)) == {"split_disjoint fail"}


def test_one_crowded_column_pairs_no_rows():
    random = np.random.default_rng(0)
    data = np.column_stack([1000 + random.random(3000), random.random(3000)]).astype(np.float32)
    table = np.column_stack([data[:, 0] - 1000, random.random(3000)]).astype(np.float32)
    assert long_tables.long_match(table, Origin.of_data_set(data), [], []) is None


def test_packing_many_folds_tries_a_bounded_number_of_recipes(tmp_path, as_if_large, monkeypatch):
    assignment = write_table(tmp_path, size=500)
    folds = "from sklearn.model_selection import KFold, cross_val_score\n"
    folds += "cross_val_score(Ridge(), X_train, y_train, cv=KFold(40))"
    evidence, tried = run_in(tmp_path, assignment, READ + SPLIT, f"{folds}\n{FIT}", TEST), []
    monkeypatch.setattr(packing, "MAX_CANDIDATES", 5)
    monkeypatch.setattr(packing, "_recipe", lambda array, *_: tried.append(id(array)))
    judge_in(tmp_path, assignment).pack(evidence)
    assert max(map(tried.count, tried)) == 5
