import pytest

from autograder.authoring.solution import solution_notebook
from autograder.authoring.variants import Variant, apply, load_variants
from autograder.model.errors import CourseError
from autograder.workflows.verify.trials import plan_trials, quick_subset
from tests.support.course import VARIANTS, make_course


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "fit(X_train, y_train)",
            "fit()",
            "line 4: mistakes[fit-on-everything].edits: the text 'fit()' stands 0",
        ),
        ("fit(X_train, y_train)", "X_train", "stands 2 times"),
        ("no_leakage", "slope_fit", "Did you mean `slopes_fit`?"),
        ("no_leakage", "search_budget", "neither an invariant in use nor a graded check"),
        ("costs: [2]", "costs: [7]", "there is no task `7`"),
        ("with:", "wiht:", "Did you mean `with`?"),
        ("name: arrays", "name: fit-on-everything", "`fit-on-everything` is already the name of a run"),
        ("name: arrays", "name: solution", "`solution` is already the name of a run"),
    ],
)
def test_a_faulty_list_is_refused(tmp_path, old, new, said):
    course = make_course(tmp_path, variants=VARIANTS.replace(old, new))
    with pytest.raises(CourseError) as caught:
        load_variants(course, course.assignment("tiny"))
    assert said in str(caught.value)


def test_a_block_matches_the_end_of_a_cell_and_the_solution_is_kept(tmp_path):
    course = make_course(tmp_path)
    solution = solution_notebook(course, course.assignment("tiny"))
    variant = Variant(name="v", edits=[{"replace": "slopes = model.coef_\n", "with": "slopes = 0\n"}])
    assert apply(variant, solution)[0].cells[5].source.endswith("\nslopes = 0")
    assert solution.cells[5].source.endswith("model.coef_")


def test_the_runs_of_an_assignment(tmp_path):
    course = make_course(tmp_path)
    trials = plan_trials(course, course.assignment("tiny"))
    gaps = {trial.name: str(trial.notebook).count("TODO") for trial in trials}
    assert gaps == {
        **dict.fromkeys(["solution", "solution-in-handout", "blank-4", "fit-on-everything", "arrays"], 0),
        **dict.fromkeys(["blank-1", "blank-2", "blank-3"], 1),
        "blank": 3,
    }
    assert [trial.name for trial in quick_subset(trials)] == [
        "solution",
        "blank",
        "fit-on-everything",
        "arrays",
    ]
