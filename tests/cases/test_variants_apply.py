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
