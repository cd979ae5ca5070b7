"""Submissions whose verdicts are known by construction."""

import json
from functools import cache
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
CASES = [
    pytest.param(folder, name, verdict, id=f"{folder}-{name}")
    for folder in ("method", "damaged")
    for name, verdict in json.loads((HERE / f"{folder}.json").read_bytes()).items()
]
# One mistake costs once, so each of these loses points in one task alone.
ONLY_TASK_CHARGED = {
    "fit_on_everything": "6",
    "overlapping_split": "1",
    "scaler_before_split": "1",
    "scaled_by_hand": "1",
    "scaler_outside_folds": "1",
    "typed_in_predictions": "7",
}


@pytest.fixture(scope="module")
def results(grade):
    return cache(lambda folder: grade("model-selection", HERE / folder))


def full_marks(result):
    return {task["id"] for task in result["tasks"] if task["score"] == task["max_score"]}


@pytest.mark.parametrize(("folder", "name", "verdict"), CASES)
def test_verdict(results, folder, name, verdict):
    assert_verdict(results(folder)[name], verdict)


@pytest.mark.parametrize(("name", "verdict"), json.loads((HERE / "homes/ordinary.json").read_bytes()).items())
def test_ordinary_work_keeps_its_points(homes, name, verdict):
    result = homes("ordinary")[name]
    assert_verdict(result, verdict)
    assert any("was read in place of" in note for note in result["notes"]) == name.endswith("_path")


def assert_verdict(result, verdict):
    assert result["status"] == verdict.get("status", "graded")

    full = full_marks(result)
    assert full >= set(verdict.get("full", []))
    assert not full & set(verdict.get("short", []))

    found = {(finding["id"], finding["status"]) for finding in result["invariants"]}
    for rule in verdict.get("holds", []):
        assert {status for other, status in found if other == rule} - {"not_run"} == {"pass"}, rule
    if "breaks" in verdict:
        assert found & {(rule, "fail") for rule in verdict["breaks"]}
        assert not full >= set("1234567") & {task["id"] for task in result["tasks"]}


@pytest.mark.parametrize(("name", "task"), ONLY_TASK_CHARGED.items())
def test_one_mistake_costs_one_task(results, name, task):
    assert set("1234567") - full_marks(results("method")[name]) == {task}
