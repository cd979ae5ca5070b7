"""The second kernel that shares the solution's fits."""

import threading
from unittest.mock import Mock

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from autograder.course.config import Limits
from autograder.execute import Executor, Job
from autograder.execute.fit_cache.cache import FitCacheBuilder
from autograder.execute.fit_cache.prefetch import prefetching
from autograder.execute.launcher import SandboxError
from autograder.gradebook.book import Setup
from autograder.kernel.fit_cache_entries import COST, FIT, KEY_BYTES, SEARCH
from autograder.model.errors import CannotRun
from autograder.workflows.grading.opening import may_prefetch
from tests.support.reuse import keys_in

SEARCHES = """\
import numpy as np
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV, cross_val_predict
X = np.random.default_rng(0).normal(size=(300, 2))
forest = RandomForestRegressor(10, random_state=0)
search = GridSearchCV(forest, {"max_depth": [2, 5]}, cv=3).fit(X, X[:, 0])
print(search.cv_results_["mean_test_score"].round(9))
bagged = BaggingRegressor(forest, 3, random_state=0)
print(cross_val_predict(bagged, X, X[:, 0], cv=2).tobytes().hex())
"""
SMALL = Limits(memory_mb=512)


def job(*cells, **options):
    return Job(new_notebook(cells=[*map(new_code_cell, cells)]), **{"limits": SMALL} | options)


def fit_keys(cache):
    return [key for key in keys_in(cache) if key.startswith(FIT)]


def computes_a_fit(fits):
    fits.add(FIT.ljust(KEY_BYTES, b"k"), COST.pack(1) + b"model")


@pytest.fixture
def fits():
    yield (builder := FitCacheBuilder())
    builder.finish()


@pytest.fixture(scope="module")
def executor():
    with Executor(preload=["sklearn"]) as executor:
        yield executor


@pytest.fixture(scope="module")
def prefetched(executor):
    fits = FitCacheBuilder()
    executor.run(job(SEARCHES, fit_cache=fits, prefetch_until=threading.Event()))
    return fits.finish()


def test_it_makes_the_solutions_fits_from_the_other_end_and_offers_no_search(executor, prefetched):
    executor.run(job(SEARCHES, fit_cache=(fits := FitCacheBuilder())))
    own = fits.finish()
    grid, refit, folds = fit_keys(own)[:6], fit_keys(own)[6], fit_keys(own)[7:]
    assert fit_keys(prefetched) == [*reversed(grid), refit, *reversed(folds)]
    assert any(key.startswith(SEARCH) for key in keys_in(own))
    assert not any(key.startswith(SEARCH) for key in keys_in(prefetched))


def test_a_solution_and_a_student_get_from_its_fits_what_they_would_have_computed(executor, prefetched):
    solution = executor.run(job(SEARCHES, fit_cache=(fits := FitCacheBuilder(prefetched)))).log
    student = executor.run(job(SEARCHES, fit_cache=fits.finish())).log
    computed = executor.run(job(SEARCHES)).log
    assert (solution.stats["fits_reused"], solution.stats["predictions_reused"]) == (9, 2)
    assert student.stats["searches_reused"] == 1
    for log in solution, student:
        assert log.cells[0].outputs == computed.cells[0].outputs
        assert log.events == computed.events


def test_it_stops_in_the_middle_of_a_cell_when_the_solution_ends(executor, fits):
    ended = threading.Event()
    threading.Thread(target=lambda: fits.has_new_fit.wait() and ended.set(), daemon=True).start()
    with pytest.raises(CannotRun):
        executor.run(job(SEARCHES + "while True: pass", fit_cache=fits, prefetch_until=ended))


def test_it_starts_at_the_first_computed_fit_and_its_fault_is_not_the_solutions(fits):
    started, jobs = threading.Event(), []

    def run(job):
        jobs.append(job)
        started.set()
        raise SandboxError("A kernel did not start.")

    with prefetching(Mock(run=run), job(fit_cache=fits), fits):
        computes_a_fit(fits)
        assert started.wait(30)
    assert jobs[0].prefetch_until.is_set()


def test_it_does_not_start_for_a_solution_whose_fits_are_all_known():
    computes_a_fit(earlier := FitCacheBuilder())
    fits, executor = FitCacheBuilder(earlier.finish()), Mock()
    with prefetching(executor, job(fit_cache=fits), fits):
        assert fits.get(FIT.ljust(KEY_BYTES, b"k"))
        assert not fits.has_new_fit.is_set()
    fits.finish()
    executor.run.assert_not_called()


def test_it_does_not_start_where_two_kernels_could_exhaust_the_memory(monkeypatch, fits):
    executor, asked = Mock(), threading.Event()
    monkeypatch.setattr("psutil.virtual_memory", lambda: asked.set() or Mock(available=1000 << 20))
    with prefetching(executor, job(fit_cache=fits), fits):
        computes_a_fit(fits)
        assert asked.wait(30)
    executor.run.assert_not_called()


@pytest.mark.parametrize(
    ("options", "cores", "allowed"),
    [
        ({}, 2, True),
        ({"workers": 1}, 2, False),
        ({"workers": 4}, 1, False),
        ({"sandbox": "container"}, 2, False),
        ({"sandbox": "none"}, 2, False),
        ({"scheduler": "tls://cluster"}, 2, False),
    ],
)
def test_only_a_local_sandbox_with_a_second_worker_and_core_has_one(
    options, cores, allowed, monkeypatch, tmp_path
):
    monkeypatch.setattr("autograder.workflows.grading.workers.cpu_count", lambda: cores)
    assert may_prefetch(Setup(source=tmp_path, **options)) is allowed
