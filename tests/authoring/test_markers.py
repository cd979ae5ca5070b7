import jupytext
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.markers import MARKERS, Line, apply_markers
from autograder.authoring.solution import student_notebook
from autograder.authoring.source import read_source
from autograder.model.errors import CourseError
from tests.support.course import SOLUTION, make_course
from tests.support.nbgrader import solution as answer_cell


def versions(text):
    divided = apply_markers([Line(line, f"line {n}") for n, line in enumerate(text.split("\n"), 1)])
    return "\n".join(divided.solution), "\n".join(divided.student).replace("  # TODO", "")


@pytest.mark.parametrize(
    ("marked", "solution", "student"),
    [
        ("x = f(a=1)  # SOLUTION", "x = f(a=1)", "x = ..."),
        ("a, b = 1, 2 #SOLUTION", "a, b = 1, 2", "a, b = ..."),
        ("t['k'] = t['j'] == 1  # SOLUTION", "t['k'] = t['j'] == 1", "t['k'] = ..."),
        ("self.w: float = 2  # SOLUTION", "self.w: float = 2", "self.w: float = ..."),
        ("    return x == 1  # SOLUTION", "    return x == 1", "    ..."),
        ("for k in ks: out[k] = k  # SOLUTION", "for k in ks: out[k] = k", "..."),
        ("if secret: x = 1  # SOLUTION", "if secret: x = 1", "..."),
        ("model.fit(X, y=y)  # SOLUTION", "model.fit(X, y=y)", "..."),
        ("x += 1  # SOLUTION", "x += 1", "..."),
        ("    depth=3,  # SOLUTION", "    depth=3,", "    depth= ...,"),
        ("c = '#fff'  # white  # SOLUTION", "c = '#fff'  # white", "c = ..."),
        ("a\nb  # SOLUTION NO PROMPT", "a\nb", "a"),
        ("a\nseed(1)  # SEED", "a\nseed(1)", "a"),
        ("a\nb  # IGNORE", "a", "a"),
        ("a\n# begin ignore\nb\n# END IGNORE", "a", "a"),
        ("if a:\n    # BEGIN SOLUTION\n    b\n    # END SOLUTION", "if a:\n    b", "if a:\n    ..."),
        ("a\n# BEGIN SOLUTION NO PROMPT\nb\n# END SOLUTION", "a\nb", "a"),
        ('""" # BEGIN PROMPT\nx = ___\n"""; # END PROMPT', "", "x = ___"),
        (
            '""" # BEGIN PLUGIN\nplugin: a.B\nargs: [x]\nkwargs: {n: 2}\n""" # END PLUGIN',
            "",
            'grader.run_plugin("a.B", x, n=2)',
        ),
        ('""" # BEGIN PLUGIN EXPORT\nplugin: a.B\n""" # END PLUGIN', "", 'grader.add_plugin_files("a.B")'),
    ],
)
def test_each_marker(marked, solution, student):
    assert versions(marked) == (solution, student)


@pytest.mark.parametrize(
    "comment",
    [
        "seed",
        "ignore",
        "resolution",
        "type: ignore",
        "the solution is unique",
        "end of loop",
        "RMSE",
        "SPEED",
        "SELECTION",
        "A solution",
    ],
)
def test_plain_comments_stay(comment):
    assert versions(f"x = 1  # {comment}") == (f"x = 1  # {comment}",) * 2


@pytest.mark.parametrize(
    "wrong",
    [
        "x = 1  # SOLUTOIN",
        "x = 1  # solution",
        "x = 1  # SOLN",
        "x = 1  # OLUTION",
        "x = 1  # SEDE",
        "x = 1  # SOLUTION: the mean",
        "x = 1  # SOLUTION  # noqa",
        "x = 1  # SOLUTION NOPROMPT",
        "x = 1  # BEGIN SOLUTION",
        "# SOLUTION",
        "# Begin solution",
        "# BEGIN_SOLUTION",
        "### BEGIN SOLUTION",
        "# START SOLUTION",
        "# start solution",
        "# BEGIN ANSWER",
        "# BEGIN HIDDEN TESTS",
        "# HIDDEN",
        "# BEGIN SOLUTION",
        "# END SOLUTION",
        "# BEGIN PROMPT",
    ],
)
def test_a_wrong_marker_is_refused_with_its_line(wrong):
    with pytest.raises(CourseError, match=r"^line 2: "):
        versions(f"a = 0\n{wrong}\nb = 2")


LINES = st.sampled_from(
    ["shown", *(f"{code}# {marker}" for marker in MARKERS for code in ("", "a ", '""" '))]
)


@settings(max_examples=200)
@given(st.lists(LINES, max_size=3), st.lists(LINES, max_size=3))
def test_a_solution_block_never_reaches_the_student(before, after):
    try:
        _, student = versions("\n".join([*before, "# BEGIN SOLUTION", "secret", "# END SOLUTION", *after]))
    except CourseError as error:
        assert str(error).startswith("line ")
    else:
        assert "secret" not in student and "SOLUTION" not in student


def released(root, solution):
    course = make_course(root, solution=solution)
    return student_notebook(course, course.assignment("tiny"))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("# END SOLUTION\n", "", "solution.py, line 23: `# BEGIN SOLUTION` has no `# END SOLUTION`"),
        ("slopes =", "# BEGIN SOLUTION\nslopes =", "line 25: `# BEGIN SOLUTION` stands inside"),
        ("# <!-- END SOLUTION -->\n", "", "line 38: `<!-- BEGIN SOLUTION -->` has no"),
        ("<!-- BEGIN SOLUTION -->", "<!-- BEGIN SOLUTON -->", "line 38: `<!-- BEGIN SOLUTON -->` is not a"),
        ("<!-- BEGIN SOLUTION -->", "BEGIN SOLUTION", "line 38: `BEGIN SOLUTION` is not a marker"),
        ("# %%\nerror", "error", "start a code cell above it"),
        (".mean())  # SOLUTION", ".mean())", "task 3 has no solution markers"),
        (".mean())  # SOLUTION", ".mean(  # SOLUTION\n))", "line 32: without its solution lines"),
        ("How good is the line?", "**SOLUTION:** Good.", "is not a marker in a text cell"),
        ("## Task 3", "## Task 5", "line 29: the config has no task `5`"),
        ("## Task 2", "## Task 3", "line 20: task 3 is out of order"),
        ("# How good is the line?", "# # BEGIN QUESTION", "Otter's cell markers"),
        ("slopes =", "### BEGIN HIDDEN TESTS\nslopes =", "`autograder import`"),
        ("# How good is the line?", "# === BEGIN MARK SCHEME ===", "`autograder import`"),
        ("<!-- BEGIN SOLUTION -->", "=== BEGIN SOLUTION ===", "`autograder import`"),
    ],
)
def test_a_faulty_solution_is_refused(tmp_path, old, new, said):
    with pytest.raises(CourseError) as caught:
        released(tmp_path, SOLUTION.replace(old, new))
    assert said in str(caught.value)


def test_nbgraders_solution_markers_are_understood(tmp_path):
    theirs = SOLUTION.replace("\n# BEGIN SOL", "\n### BEGIN SOL").replace("\n# END SOL", "\n### END SOL")
    assert theirs != SOLUTION and released(tmp_path, theirs) == released(tmp_path, SOLUTION)


def test_an_answer_that_only_nbgraders_metadata_marks_is_refused(tmp_path):
    nbformat.write(nbformat.v4.new_notebook(cells=[answer_cell("a", "x = 1")]), tmp_path / "solution.ipynb")
    with pytest.raises(CourseError, match=r"cell 1.*`autograder import`"):
        read_source(tmp_path / "solution.ipynb")


def test_ignored_cells_and_windows_line_ends_change_nothing(tmp_path):
    noisy = (
        "\ufeff" + SOLUTION + "\n# %%\n# IGNORE\nprint(slopes)\n\n# %% [markdown]\n# ## ignore ##\n# A note\n"
    )
    assert released(tmp_path, noisy.replace("\n", "\r\n")) == released(tmp_path, SOLUTION)


def test_an_executed_ipynb_gives_the_same_release(tmp_path):
    course = make_course(tmp_path)
    tiny = course.assignment("tiny")
    wanted = student_notebook(course, tiny)
    notebook = jupytext.reads(SOLUTION, fmt="py:percent")
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="an answer")]
    notebook.metadata["widgets"] = {"state": "an answer"}
    nbformat.write(notebook, course.solution_dir(tiny) / "solution.ipynb")
    with pytest.raises(CourseError, match="has both"):
        student_notebook(course, tiny)
    (course.solution_dir(tiny) / "solution.py").unlink()
    assert student_notebook(course, tiny) == wanted
