"""Reuse through real kernels and the real command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from autograder.course.config import Limits
from autograder.course.data import DataUnavailable
from autograder.course.loader import load_course
from autograder.execute import Executor, Job
from autograder.execute.fit_cache.cache import FitCacheBuilder
from autograder.gradebook.book import Gradebook
from autograder.kernel.fit_cache_entries import COST
from tests.support.classroom import cli, submission, write_files
from tests.support.forest_course import make_forest_course
from tests.support.reuse import keys_in

REPOSITORY = Path(__file__).parents[3]
FIT = """\
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.svm import SVR
X = np.random.default_rng(0).normal(size=(400, 2))
for model in RandomForestRegressor(10, random_state=0), SVR():
    print(model.fit(X, X[:, 0]).predict(X).sum())
"""
UNSEEDED = "print(np.random.random(), np.random.default_rng().random(), np.random.RandomState().rand())"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def run():
    with Executor(preload=["sklearn"]) as executor:

        def run(*cells, **options):
            return executor.run(Job(new_notebook(cells=[*map(new_code_cell, cells)]), **options)).log

        yield run


@pytest.fixture(scope="module")
def fits(run):
    builder = FitCacheBuilder()
    run(FIT, fit_cache=builder)
    return builder.finish()


def test_unseeded_numbers_after_a_reused_fit_are_those_after_a_computed_one(run, fits):
    reused, computed = run(FIT, UNSEEDED, fit_cache=fits, seed=7), run(FIT, UNSEEDED, seed=7)
    assert reused.stats["fits_reused"] == 2
    assert [cell.outputs for cell in reused.cells] == [cell.outputs for cell in computed.cells]
    assert reused.events == computed.events
    assert [cell.status for cell in reused.cells] == ["ok", "ok"]


def test_a_reused_fit_counts_against_the_time_limit_as_if_it_were_computed(run, fits):
    slow = FitCacheBuilder()
    for key in keys_in(fits):
        slow.add(key, COST.pack(1000) + fits.get(key)[COST.size :])
    log = run(
        FIT + "import time; time.sleep(20)",
        "1",
        fit_cache=slow.finish(),
        limits=Limits(cell_seconds=500, notebook_seconds=9000),
    )
    assert [cell.status for cell in log.cells] == ["timeout", "ok"]


def test_a_student_who_offers_an_entry_changes_nothing(run, fits):
    before = fits.to_bytes()
    offer = "import sys; sys.modules['autograder.kernel.fit_cache.client'].CLIENT.offers = True"
    log = run(offer, FIT.replace("(10,", "(11,"), fit_cache=fits)
    assert [event.tampering for event in log.events if event.kind == "gap"] == [True]
    assert fits.to_bytes() == before


def graded(out):
    """For each student: what was reused, and everything else but the times."""
    reused, rest = {}, {}
    with Gradebook.open(out) as book:
        for grade in book.grades():
            evidence = book.attempts.evidence(grade.attempt)
            log = evidence.log.model_dump(
                mode="json", exclude={"stats": True, "cells": {"__all__": {"seconds"}}}
            )
            timed = set()
            log = without_times(log, timed)
            arrays = {key: array.tobytes() for key, array in evidence.arrays.items() if key not in timed}
            reused[grade.student.id] = evidence.log.stats.get("fits_reused", 0)
            rest[grade.student.id] = grade.result, json.dumps(log), arrays
    return reused, rest


def without_times(value, arrays):
    """A search and `cross_validate` keep how long each fit took, which no two runs agree on."""
    match value:
        case [str(name), {"$": "array", "key": key}] if name.endswith("_time"):
            arrays.add(key)
            return name
        case list():
            return [without_times(item, arrays) for item in value]
        case dict():
            return {
                name: without_times(item, arrays) for name, item in value.items() if name != "refit_time_"
            }
    return value


def assert_the_same_either_way(assignment, submissions, course, tmp_path):
    for option in ("--reuse", "--no-reuse"):
        cli("grade", assignment, submissions, "--out", tmp_path / option, "--course", course, option)
    (reused, with_reuse), (computed, without) = graded(tmp_path / "--reuse"), graded(tmp_path / "--no-reuse")
    assert with_reuse == without
    assert not any(computed.values())
    return reused


def test_the_command_reuses_unless_told_not_to(tmp_path):
    course = make_forest_course(tmp_path / "course")
    other = ("n_estimators=10, random_state=0", "n_estimators=10, random_state=5")
    write_files(tmp_path / "in", {"same.ipynb": submission(course), "other.ipynb": submission(course, other)})
    reused = assert_the_same_either_way("tiny", tmp_path / "in", course.root, tmp_path)
    assert reused["same"] == reused["other"] + 1


@pytest.mark.slow
def test_the_sample_class_gets_the_same_either_way(tmp_path):
    subprocess.run([sys.executable, "examples/sample_class.py", tmp_path / "in"], cwd=REPOSITORY, check=True)
    assert any(assert_the_same_either_way("grouped-cv", tmp_path / "in", REPOSITORY, tmp_path).values())


@pytest.mark.slow
def test_model_selection_gets_the_same_either_way(tmp_path):
    course = load_course(REPOSITORY)
    try:
        course.data_files(course.assignment("model-selection"))
    except DataUnavailable as error:
        pytest.skip(str(error))
    names = ("reference.ipynb", "loop_search.ipynb", "ok_parallel.ipynb")
    cases = REPOSITORY / "tests" / "cases" / "method"
    write_files(tmp_path / "in", {name: (cases / name).read_bytes() for name in names})
    assert all(assert_the_same_either_way("model-selection", tmp_path / "in", REPOSITORY, tmp_path).values())
