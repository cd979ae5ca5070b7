import pytest

from autograder.authoring.folder import released_files
from autograder.authoring.handout import extra_packages
from autograder.model.errors import CourseError
from autograder.workflows.verify.trials import plan_trials
from tests.support.module_course import MARKED, RELEASED, RIGHT, make_module_course


@pytest.fixture
def course(tmp_path):
    return make_module_course(tmp_path)


def test_trials_get_the_module_blank_solved_or_edited(course):
    modules = {t.name: t.files["line.py"].decode() for t in plan_trials(course, course.assignment("tiny"))}
    assert (modules["blank"], modules["blank-1"]) == (RELEASED, RIGHT) and "blank-2" not in modules
    assert modules["fit-on-everything"] == RIGHT.replace(".fit(X_train, y_train)", ".fit(X, y)")


def test_a_task_without_markers_must_name_the_module(course):
    path = course.root / "solutions/tiny/solution.py"
    path.write_text(path.read_text().replace("random_state=0)  # SOLUTION", "random_state=0)"))
    with pytest.raises(CourseError, match="task 1 has no solution markers"):
        released_files(course, course.assignment("tiny"))


def test_what_only_the_module_imports_is_installed_too(course):
    (course.root / "solutions/tiny/line.py").write_text("import hypothesis\n" + MARKED)
    assert "hypothesis" in extra_packages(course, course.assignment("tiny"))
