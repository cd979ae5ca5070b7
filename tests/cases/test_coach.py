"""Run from the top, the coach finds what the grader finds."""

import pytest

from autograder.course.loader import load_course
from autograder.model.results import Result
from tests.cases.conftest import HOMES
from tests.support.coached import faults, run_coached, write_released_folder
from tests.support.live_notebook import running_kernel

pytestmark = pytest.mark.slow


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
    assert faults(found.invariants) == graded
    assert bool(found.notes) == bool(found.last_notes) == bool(graded)
