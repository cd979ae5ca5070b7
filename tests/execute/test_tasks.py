import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_raw_cell

from autograder.course.tasks import split_into_parts
from tests.execute.notebooks import assignment, code, markdown, notebook


def parts(*cells):
    return split_into_parts(notebook(*cells), assignment())


def tasks(*cells):
    return [part.task for part in parts(*cells) if part.kind == "code"]


def test_metadata_comes_before_the_comment_and_the_comment_before_the_heading():
    cells = ["a", markdown("## Task 1"), code("# Task 2\nb", task="3"), "# Task 2\nc", "d"]
    assert tasks(*cells, markdown("## Task 2"), markdown("## Task 3")) == [None, "3", "2", "1"]


@pytest.mark.parametrize(
    "opening",
    ["# Task 2", "#task2", "# TASK 2: fit", "%%time\n# Task 2", "\n# mine\n# --- Task 2 ---", "# Task 2b"],
)
def test_comments_as_people_type_them(opening):
    assert tasks(markdown("## Task 1"), f"{opening}\nx = 1") == ["2"]


@pytest.mark.parametrize("heading", ["## Task 2: Fit", "### **Task 2**", "Done.\n\n## task 2.1", "# Task 02"])
def test_headings_as_people_type_them(heading):
    assert tasks(markdown("## Task 1"), markdown(heading), "x = 1") == ["2"]


@pytest.mark.parametrize(
    "cell",
    [
        code("# Task 2 gave us the model\nx = 1"),
        code("# Task 12\nx = 1"),
        code("x = 1\n# Task 2\ny = 2"),
        code("x = 1", task="99"),
        markdown("### Task 2 results"),
        markdown("```\n## Task 2\n```"),
    ],
    ids=lambda cell: cell.source,
)
def test_a_mention_of_another_task_moves_nothing(cell):
    assert set(tasks(markdown("## Task 2"), "a", markdown("## Task 3"), cell, "b")[1:]) == {"3"}


def test_a_labelled_cell_stands_in_for_its_deleted_heading():
    assert tasks(markdown("## Task 1"), "a", "# Task 2\nb", "c") == ["1", "2", "2"]


@pytest.mark.parametrize("metadata", [{}, {"task": "1"}, {"task": "3"}])
def test_a_merged_cell_is_cut_at_each_label(metadata):
    merged = code("# Task 1\na = (\n# Task 2: Fit\nb = 2\n\n# Task 3\nc = 3", **metadata)
    assert [(part.task, part.number, part.source) for part in parts(merged)] == [
        ("1", 1, "# Task 1\na = (\n"),
        ("2", 1, "# Task 2: Fit\nb = 2\n\n"),
        ("3", 1, "# Task 3\nc = 3"),
    ]


@pytest.mark.parametrize(
    "source",
    [
        'text = """\n# Task 2\n"""',
        "def f():\n    a = 1\n# Task 2\n    return a",
        "if a:\n    b\n# Task 2\nelse:\n    c",
        "a = 1  # Task 2\nb = 2",
        "a = 1\n# Task 2 will need this\nb = 2",
        "%%writefile mine.py\na = 1\n# Task 2\nb = 2",
    ],
)
def test_code_is_not_cut_where_that_would_break_it(source):
    assert tasks(code(source, task="1"), "# Task 2\nx") == ["1", "2"]


def test_an_answer_merged_with_the_next_heading_stays_with_its_task():
    answer = markdown("### Task 1 again\nMine.\n## Task 3\nNow test.", task="2", answer=True)
    found = parts(markdown("## Task 2"), answer, new_raw_cell("typed"))
    assert [(part.task, part.answer, part.kind) for part in found[1:]] == [
        ("2", True, "markdown"),
        ("3", False, "markdown"),
        ("3", False, "markdown"),
    ]


def test_with_no_assignment_the_notebook_names_its_own_tasks():
    found = split_into_parts(notebook("# Tasks left\na", markdown("## Task B"), "b", "# Task 7\nc"), None)
    assert [part.task for part in found] == [None, "B", "B", "7"]


@pytest.mark.parametrize(
    "piece", ["# Task 2\n", "x\n# Task 2\n", '"', "'''\\", " ", "#", "```\n", "# Task 1 "]
)
def test_a_huge_cell_of_one_pattern_is_still_read(piece):
    source = piece * 20_000
    assert "".join(part.source for part in parts(source, markdown(source))) == source * 2


LINES = st.sampled_from(["# Task 1", "# Task 2", "## Task 3", "x = 1", "  y", '"""', "```", "", "%%time"])


@given(st.lists(st.tuples(st.sampled_from([code, markdown]), st.lists(LINES).map("\n".join)), max_size=5))
def test_no_text_is_lost_or_moved(cells):
    found = parts(*(make(source) for make, source in cells))
    assert "".join(part.source for part in found) == "".join(source for _, source in cells)
