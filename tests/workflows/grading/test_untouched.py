import nbformat
import pytest

from autograder.authoring.solution import student_notebook
from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.model.notebook import read_notebook
from autograder.workflows.grading.untouched import has_work
from tests.support.course import SOLUTION, make_course

QUESTION, ANSWER = "How good is the line?", "It misses by under one unit."


@pytest.mark.parametrize("metadata", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "worked"),
    [
        (QUESTION, QUESTION, False),
        (QUESTION, "Is the line any good?", False),
        ("Hold out a quarter of the rows", "Keep 25% of the rows back", False),
        (
            "import pandas as pd",
            "# Set-up\n!pip install pandas\nimport numpy as np\nimport pandas as pd",
            False,
        ),
        (ANSWER_PLACEHOLDER, ANSWER, True),
        (ANSWER_PLACEHOLDER, f"{ANSWER_PLACEHOLDER}\n{ANSWER}", True),
        (QUESTION, f"{QUESTION}\n{ANSWER}", True),
        ("error = ...", "error = 0.3", True),
        ("import pandas as pd", "import pandas as pd; error = 0.3", True),
        ("import pandas as pd", "import pandas as pd\n%time error = 0.3", True),
    ],
)
def test_only_code_or_an_answer_is_work(tmp_path, old, new, worked, metadata):
    course = make_course(tmp_path)
    assignment = course.assignment("tiny")
    handout, edited = (student_notebook(course, assignment) for _ in range(2))
    (cell,) = [cell for cell in edited.cells if old in cell.source]
    cell.source = cell.source.replace(old, new)
    for cell in [] if metadata else edited.cells:
        cell.metadata = {}
    assert has_work(read_notebook(nbformat.writes(edited).encode()), handout, assignment) == worked


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('table[["a", "b"]]', 'table.drop(columns="y")'),
        ("error = float", "mistake = float"),
        ("# How good is the line?", "# How good is the line?\n\n# %% [markdown]\n# Be brief."),
    ],
)
def test_an_earlier_release_is_no_work_until_it_is_worked_on(tmp_path, old, new):
    course = make_course(tmp_path / "now")
    earlier = make_course(tmp_path / "earlier", solution=SOLUTION.replace(old, new))
    assignment = course.assignment("tiny")
    handout, released = student_notebook(course, assignment), student_notebook(earlier, assignment)
    released.cells.insert(0, nbformat.v4.new_code_cell("!pip install pandas"))
    text = nbformat.writes(released)
    assert not has_work(read_notebook(text.encode()), handout, assignment)
    for worked in (text.replace("= ...", "= 0.3"), text.replace(ANSWER_PLACEHOLDER, ANSWER)):
        assert has_work(read_notebook(worked.encode()), handout, assignment)
