"""Run from the top, the coach finds what the grader finds in the record."""

import pytest

from autograder.course.loader import load_course
from autograder.model.results import Result
from tests.cases.conftest import HOMES
from tests.support.coached import faults, run_coached, write_released_folder
from tests.support.live_notebook import running_kernel

pytestmark = pytest.mark.slow

ONLY_THE_PROBE_SEES = ("numpy_on_everything", "numpy_scaled_with_everything", "numpy_tuned_on_test")


@pytest.fixture(scope="module")
def coached(tmp_path_factory):
    folder = write_released_folder(load_course(HOMES / "course"), "homes", tmp_path_factory.mktemp("homes"))
    with running_kernel(folder) as kernel:
        yield lambda path: run_coached(kernel, folder, path)


@pytest.mark.parametrize("path", sorted(HOMES.glob("any-model/*.ipynb")), ids=lambda path: path.stem)
def test_the_findings_are_the_graders_and_only_faulty_work_gets_a_note(homes, coached, path):
    graded = faults(Result.model_validate(homes("any-model")[path.stem]).invariants)
    found = coached(path)
    assert bool(graded) != path.stem.startswith("ok_")
    if path.stem in ONLY_THE_PROBE_SEES:
        assert [rule.status for rule in found.invariants if rule.id == "no_leakage"] == ["not_run"]
        assert found.notes == []
    else:
        assert faults(found.invariants) == graded
        assert bool(found.notes) == bool(found.last_notes) == bool(graded)
