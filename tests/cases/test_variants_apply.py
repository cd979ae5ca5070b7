import pytest

from autograder.authoring.solution import solution_notebook
from autograder.authoring.variants import apply, load_variants


@pytest.mark.parametrize("name", ["model-selection", "grouped-cv", "ensembles"])
def test_variants_are_valid_python(course, name):
    assignment = course.assignment(name)
    variants, solution = load_variants(course, assignment), solution_notebook(course, assignment)
    assert len(variants.mistakes) >= 5 and len(variants.alternatives) >= 3
    for variant in (*variants.mistakes, *variants.alternatives):
        for cell in apply(variant, solution)[0].cells:
            if cell.cell_type == "code":
                compile(cell.source, variant.name, "exec")


def test_every_graded_check_has_a_mistake_that_it_must_catch(course):
    for assignment in course.config.assignments:
        catchers = {name for one in load_variants(course, assignment).mistakes for name in one.caught_by}
        assert {check.name for check in course.checks(assignment)} <= catchers, assignment.id
