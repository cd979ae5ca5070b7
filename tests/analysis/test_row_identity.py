"""Properties of tracing: rows keep their identity, and only test rows are ever called test rows."""

import threading

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from autograder.analysis.steps import Step
from autograder.analysis.tracing.origins import Origin
from autograder.analysis.tracing.rows import Rows
from autograder.analysis.tracing.tracer import Tracer
from autograder.judge.holdouts.declared import DeclaredSplit
from autograder.kernel.recorder.matrix import to_matrix

SEEDS = st.integers(0, 1 << 30)


def data_set(rng, repeats=0.2):
    size = int(rng.integers(150, 500))
    columns = [
        rng.lognormal(3, 1, size).round(3),
        rng.normal(0, 50, size).round(2),
        rng.integers(0, 6, size),
        rng.poisson(2, size),
    ]
    table = np.column_stack([*columns, rng.normal(size=size).round(3)])
    copies = int(size * repeats)
    table[size - copies :, :4] = table[rng.integers(0, size - copies, copies), :4]
    return table[rng.permutation(size)]


def disguise(rng, table):
    """Any columns that include a measured one, in any order, perhaps rescaled, beside a made-up one."""
    kept = table[
        :, rng.permutation([rng.integers(2), *rng.choice([2, 3], rng.integers(1, 3), replace=False)])
    ]
    if rng.random() < 0.5:
        kept = (kept - rng.uniform(-5, 5, kept.shape[1])) / rng.uniform(0.1, 30, kept.shape[1])
    return np.column_stack([kept, np.sin(kept.sum(axis=1))]) if rng.random() < 0.5 else kept


def split(rng, table):
    tracer, order = Tracer(Origin.of_data_set(to_matrix(table))), rng.permutation(len(table))
    train, test = order[len(table) // 4 :], order[: len(table) // 4]
    rows = [
        tracer.trace(to_matrix(table[part, :4]), to_matrix(table[part, 4])).rows for part in (train, test)
    ]
    return (
        tracer,
        train,
        test,
        DeclaredSplit(Step(order=0, cell=1, task=None, rows=None), {"train": rows[0], "test": rows[1]}),
    )


@given(SEEDS)
def test_disguised_rows_are_traced_to_themselves(seed):
    rng = np.random.default_rng(seed)
    table = data_set(rng)
    chosen = rng.permutation(len(table))[: rng.integers(60, len(table))]
    rows = Tracer(Origin.of_data_set(to_matrix(table))).trace(to_matrix(disguise(rng, table)[chosen])).rows
    assert rows.held.tolist() == rows.classes[chosen].tolist()


@given(SEEDS)
def test_development_rows_are_never_called_test_rows(seed):
    rng = np.random.default_rng(seed)
    table = data_set(rng, repeats=rng.uniform(0, 0.5))
    tracer, train, _, parts = split(rng, table)
    view = disguise(rng, table)
    for size in (len(train), 40, 5, 1):
        for chosen in (rng.permutation(train)[:size], rng.choice(train, size)):
            trace = tracer.trace(to_matrix(view[chosen]))
            assert parts.test_rows_in(trace and trace.rows) == 0
    assert parts.rows["train"].shared_with(parts.test) == 0


@given(SEEDS)
def test_test_rows_are_found_among_development_rows(seed):
    rng = np.random.default_rng(seed)
    table = data_set(rng, repeats=0)
    tracer, train, test, parts = split(rng, table)
    count = int(rng.integers(5, len(test)))
    mixed = rng.permutation(np.concatenate([train, test[:count]]))
    assert parts.test_rows_in(tracer.trace(to_matrix(disguise(rng, table)[mixed])).rows) == count


@given(SEEDS)
def test_other_data_of_the_same_kind_is_not_traced(seed):
    rng = np.random.default_rng(seed)
    tracer, *_ = split(rng, data_set(rng))
    other = data_set(rng)
    assert tracer.trace(to_matrix(disguise(rng, other)), to_matrix(other[:, 4])) is None


@given(SEEDS)
def test_shared_rows_are_a_lower_bound_and_exact_without_repeats(seed):
    rng = np.random.default_rng(seed)
    one, other = (rng.permutation(40)[: rng.integers(1, 40)] for _ in range(2))
    truly = len(np.intersect1d(one, other))
    blurred = [np.unique(rng.integers(0, 25, 40), return_inverse=True)[1] for _ in range(2)]
    assert Rows(blurred[0], blurred[0][one]).shared_with(Rows(blurred[1], blurred[1][other])) <= truly
    assert Rows(np.arange(40), one).shared_with(Rows(np.arange(40), other)) == truly


def test_wide_sparse_and_text_rows_match_in_batches():
    from scipy import sparse

    wide = sparse.random(300, 20_000, 0.001, "csr", random_state=0)
    assert np.array_equal(to_matrix(wide)[5:9], to_matrix(wide[5:9].toarray()))
    assert np.array_equal(
        to_matrix([["a", 1.5], ["b", None]]),
        to_matrix(np.array([["a", 1.5], ["b", np.nan]], object)),
        equal_nan=True,
    )


def test_a_trace_that_another_thread_shares_meanwhile_is_not_taken_for_a_failed_search(monkeypatch):
    matrix = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
    data_set, table = Origin.of_data_set(matrix), matrix[:100]
    tracer, other = Tracer(data_set), threading.Thread(target=Tracer(data_set).trace, args=[table])

    def let_the_other_run(table):
        other.start()
        other.join(0.3)

    monkeypatch.setattr(tracer, "_by_layout", let_the_other_run)
    assert tracer.trace(table).rows.positions.tolist() == list(range(100))
    other.join()
