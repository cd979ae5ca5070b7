"""Models from any library or none, with verdicts that are known by construction."""

import json
from pathlib import Path

import pytest

from tests.cases.test_known_verdicts import assert_verdict
from tests.support.generated_notebooks import cases, grade_cases

pytestmark = pytest.mark.slow

VERDICTS = json.loads((Path(__file__).parent / "homes/any-model.json").read_bytes())


@pytest.mark.parametrize(("name", "verdict"), VERDICTS.items())
def test_verdict_with_nothing_left_for_review(homes, name, verdict):
    result = homes("any-model")[name]
    assert_verdict(result, verdict)
    assert {finding["status"] for finding in result["invariants"]} <= {"pass", "fail"}
    assert result["score"] == (65 if "breaks" in verdict else 80)


def test_no_generated_sound_notebook_is_failed_and_most_leaks_are(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    graded = list(grade_cases(tmp_path / "course", cases()))
    sound, leaking = ([found for found in graded if found.case.leaks == leaks] for leaks in (False, True))
    assert len(graded) >= 200
    assert {found.case.name: found.message for found in sound if found.verdict != "pass"} == {}
    assert sum(found.verdict == "fail" for found in leaking) >= 0.9 * len(leaking)
