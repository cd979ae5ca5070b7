import shutil

import pytest

from autograder.authoring.folder import released_files, write_folder
from tests.support.course import CONFIG, make_course
from tests.support.live_notebook import running_kernel

RULES = """\
      search_budget: {limit: 4}
      figure_panels: {panels: [{task: 3, name: parity plot, kind: points, shows: [{values: guesses}]}]}
    tasks:
"""


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    with running_kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        yield kernel


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"), config=CONFIG.replace("    tasks:\n", RULES))
    tiny = course.assignment("tiny")
    write_folder(course, tiny, released_files(course, tiny))
    return course.release_dir(tiny)


@pytest.fixture
def released(release, tmp_path):
    return shutil.copytree(release, tmp_path / "tiny")
