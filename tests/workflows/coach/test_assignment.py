"""The coach in a released folder."""

import nbformat
import pytest

from autograder.model.notebook import read_notebook

SPLIT = "# Task 1\nX_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)"
FIT = "# Task 2\nmodel = LinearRegression().fit(X_train, y_train)"
TEST = "# Task 3\nguesses = model.predict(X_test)"
PLOT = (
    "import matplotlib.pyplot as plt\nplt.scatter(y_test, guesses); plt.xlabel('true'); plt.ylabel('guess');"
)
PEEK = "model.score(X_test, y_test)"
RIDGES = "from sklearn.linear_model import Ridge\nfor a in {}: Ridge(a).fit(X_train, y_train)"


def named(notebook, start):
    return next(cell.id for cell in notebook.document.cells if cell.source.startswith(start))


@pytest.fixture
def work(kernel, released):
    """The handout, run as far as task 2 and never saved."""

    def start(front_end="jupyterlab"):
        notebook = kernel.notebook(released, front_end)
        notebook.open(released / "tiny.ipynb")
        for cell in notebook.document.cells:
            if cell.cell_type == "code" and not cell.metadata:
                assert notebook.run(cell.id) == ""
        notebook.run(named(notebook, "# Task 1"), SPLIT)
        notebook.run(named(notebook, "# Task 2"), FIT)
        return notebook

    return start


def insert(notebook, name, after):
    cells = notebook.document.cells
    cells.insert(cells.index(notebook.cell(named(notebook, after))) + 1, nbformat.v4.new_code_cell(id=name))


@pytest.mark.parametrize("front_end", ["jupyterlab", "vscode", "colab", "classic"])
def test_the_handout_turns_it_on_and_sound_work_shows_only_the_budget(work, front_end):
    notebook = work(front_end)
    notebook.run(named(notebook, "# Task 3"), f"{TEST}\n{PLOT}")
    assert list(notebook.notes.values()) == ["Coach: 1 of 4 configurations used."]


def test_the_budget_is_spent_and_given_back(work):
    notebook = work()
    assert notebook.run("more", RIDGES.format((1, 2))) == "Coach: 3 of 4 configurations used."
    note = notebook.run("more", RIDGES.format((1, 2, 3, 4)))
    assert "This cell went past the budget of 4 configurations" in note and "5 of 4" in note
    assert notebook.run("more", RIDGES.format((7,))) == "Coach: 2 of 4 configurations used."


def test_a_fit_on_test_rows_is_noted_before_any_score(work):
    notebook, fit = work(), "# Task 2\nwide = X.assign(c=X.a * X.b)\nmodel = LinearRegression().fit(wide, y)"
    note = notebook.run(named(notebook, "# Task 2"), fit)
    assert "on 40 rows, and 10 of them are now test rows. That is a leak once it is scored." in note
    notebook.run(named(notebook, "# Task 3"), "# Task 3\nmodel.score(wide.loc[y_test.index], y_test)")
    assert "Coach: Leakage" in notebook.notes[named(notebook, "# Task 2")]


def test_an_overlapping_split_is_noted_at_once(work):
    notebook = work()
    note = notebook.run(named(notebook, "# Task 1"), f"{SPLIT}\nX_train, y_train = X, y")
    assert "Faulty split. After this cell, 10 rows of the data set stood among both" in note


def test_a_labelled_cell_needs_no_saving_to_open_the_test_rows_early(work):
    note = work().run("peek", f"# Task 2\n{PEEK}")
    assert (
        "Coach: Test rows misused. This cell ran LinearRegression on the 10 test rows before task 3" in note
    )


@pytest.mark.parametrize(("after", "is_early"), [("# Task 2", True), ("## Task 3", False)])
def test_an_unsaved_cell_is_accused_only_once_its_task_is_known(work, after, is_early):
    notebook = work()
    insert(notebook, "peek", after)
    note = notebook.run("peek", PEEK)
    assert "Coach: Careful" in note and "taken for part of task 2" in note
    notebook.save("tiny.ipynb")
    notebook.run(named(notebook, "grader.check"))
    assert (
        ("Coach: Test rows misused" in notebook.notes["peek"]) if is_early else "peek" not in notebook.notes
    )


def test_a_figure_is_missed_only_when_its_task_is_over(work):
    notebook = work()
    insert(notebook, "plot", "# Task 3")
    notebook.cell("plot").source = PLOT
    notebook.save("tiny.ipynb")
    assert notebook.run(named(notebook, "# Task 3"), TEST) == ""
    assert "the panel closest to the parity plot" in notebook.run("plot", PLOT.partition("plt.ylabel")[0])
    assert notebook.run("plot", PLOT) == ""


def test_a_figure_that_waits_to_be_drawn_again_is_not_missing(work):
    notebook = work()
    insert(notebook, "plot", "# Task 3")
    notebook.run(test := named(notebook, "# Task 3"), TEST)
    notebook.run("plot", PLOT)
    notebook.run(test, f"{TEST} + 1")
    status = notebook.run("status", "%autograder status")
    assert "Task 3 may have cells yet to run" in status and "Broken" not in status


def test_a_trend_line_that_the_next_cell_draws_is_never_a_leak(work):
    notebook = work()
    assert "leak" not in notebook.run("trend", "line = LinearRegression().fit(X[['a']], y).predict(X[['a']])")
    notebook.run("draw", "import matplotlib.pyplot as plt\nplt.plot(X['a'], line);")
    assert all("configurations used" in note for note in notebook.notes.values())


def test_status_shows_the_rules_and_the_timeline(work):
    notebook = work()
    text = notebook.run("status", "%autograder status")
    assert "The rules of “A line”" in text and "Kept: A clean split" in text and "1 of 4" in text
    html = notebook.cell("status").outputs[0].data["text/html"]
    assert f"{notebook.label(named(notebook, '# Task 2'))} task 2" in html and "1 model fit" in html
    assert "`%autograder check`" in notebook.run("status", "%autograder what")


def test_another_assignments_notebook_gets_an_audit(work):
    notebook = work()
    notebook.document.metadata["autograder"]["assignment"] = "other"
    notebook.save("tiny.ipynb")
    assert "An audit of the method" in notebook.run("status", "%autograder status")


@pytest.mark.parametrize(("label", "rules"), [("# Task 1", "The rules of"), ("# Trying things", "An audit")])
def test_a_notebook_without_metadata_is_the_assignments_only_if_it_has_tasks(kernel, released, label, rules):
    notebook = kernel.notebook(released)
    notebook.run("coach", f"{label}\n%load_ext autograder")
    notebook.save("scratch.ipynb")
    assert rules in notebook.run("status", "%autograder status")


def test_a_damaged_manifest_is_told_once_and_breaks_no_cell(kernel, released):
    (released / "assignment.json").write_text("{")
    notebook = kernel.notebook(released)
    assert "assignment.json is damaged" in notebook.run("coach", "%load_ext autograder")
    assert notebook.run("sum", "1 + 1") == ""


def test_saved_notes_are_no_part_of_the_submission(work):
    notebook = work()
    notebook.run("peek", f"# Task 2\n{PEEK}")
    notebook.save()
    with_notes = (notebook.folder / "work.ipynb").read_bytes()
    for cell in (cell for cell in notebook.document.cells if cell.cell_type == "code"):
        cell.outputs = notebook.own_outputs(cell.id)
    notebook.save()
    assert b"Test rows misused" in with_notes
    assert read_notebook(with_notes) == read_notebook((notebook.folder / "work.ipynb").read_bytes())


@pytest.mark.slow
def test_check_runs_the_saved_notebook_and_tells_of_unsaved_edits(work):
    notebook = work()
    notebook.run(named(notebook, "# Task 3"), f"{TEST}\n{PEEK}\n{PLOT}")
    notebook.run(fit := named(notebook, "# Task 2"), FIT.replace("_train", ""))
    notebook.cell("check").source = "%autograder check"
    notebook.save("tiny.ipynb")
    notebook.run(fit, FIT)
    text = notebook.run("check")
    assert f"differs from what ran in {notebook.label(fit)}. Save" in text
    assert "Broken: No leakage. Cell 5 fitted LinearRegression on 40 rows" in text
    assert "Passed: Features and targets have as many rows" in text


@pytest.mark.slow
def test_in_colab_check_asks_the_page_for_the_notebook(work):
    notebook = work("colab")
    for cell in notebook.document.cells:
        cell.metadata["id"] = cell.id
    text = nbformat.v4.writes_json(notebook.document)
    notebook.evaluate(
        "import json, sys, types\nsys.modules['google.colab._message'] = types.SimpleNamespace("
        f"blocking_request=lambda *_, **__: {{'ipynb': json.loads({text!r})}})"
    )
    before = set(notebook.folder.glob("*.ipynb"))
    assert "Kept: A clean split" in notebook.run("check", "%autograder check")
    assert set(notebook.folder.glob("*.ipynb")) == before
