"""The coach on models that the recorder cannot follow."""

import sys

import psutil
import pytest

from tests.support.live_notebook import COACH
from tests.workflows.coach.test_assignment import PLOT, named, work  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It probes only in the sandbox.")

SOLVE = "# Task 2\nimport numpy as np\nslopes = np.linalg.lstsq({})[0]\nfitted = X_train @ slopes"
SOUND, LEAKY = SOLVE.format("X_train, y_train"), SOLVE.format("X, y")
TEST = f"# Task 3\nguesses = X_test.to_numpy() @ slopes\nerror = abs(guesses - y_test).mean()\n{PLOT}"


def answer(notebook, fit, test=TEST):
    notebook.run(named(notebook, "# Task 2"), fit)
    return notebook.run(named(notebook, "# Task 3"), test)


def probes(kernel):
    return psutil.Process(kernel.manager.provisioner.pid).children()


def test_a_leak_in_numpy_gets_its_note_between_cells_and_loses_it_with_the_fix(work):  # noqa: F811
    notebook = work()
    assert answer(notebook, LEAKY) == ""
    (cell, note), *others = notebook.wait_for_probe().items()
    assert cell == named(notebook, "# Task 3") and not others
    assert "changed when we changed only the other test rows" in note and "first shows in task 2" in note
    assert notebook.run(cell) == note, "The same work needs no second probe."
    assert answer(notebook, SOUND) == ""
    assert notebook.wait_for_probe() == {}
    assert "stayed the same" in notebook.run("status", "%autograder status")


@pytest.mark.slow
def test_status_waits_for_it_and_it_leaves_the_students_files_alone(work, tmp_path):  # noqa: F811
    notebook, saved = work(), tmp_path / "guesses.txt"
    answer(notebook, LEAKY, f"{TEST}\nnp.savetxt({str(saved)!r}, guesses); np.savetxt('beside.txt', guesses)")
    files = [saved, notebook.folder / "beside.txt"]
    before = [file.stat().st_mtime_ns for file in files]
    assert "Broken: No leakage" in notebook.run("status", "%autograder status")
    assert [file.stat().st_mtime_ns for file in files] == before


def test_recorded_work_starts_no_process(work, kernel):  # noqa: F811
    notebook = work()
    notebook.run(named(notebook, "# Task 3"), "# Task 3\nerror = model.score(X_test, y_test)")
    assert not probes(kernel)


@pytest.mark.parametrize(
    "obstacle",
    ["probe._has_sandbox = False", "history.current[next(iter({0}.history.current))].seconds = 99"],
)
def test_where_it_does_not_probe_status_says_so(work, kernel, obstacle):  # noqa: F811
    notebook = work()
    notebook.evaluate(f"{COACH}.{obstacle.format(COACH)}")
    answer(notebook, LEAKY)
    assert not probes(kernel)
    assert "`%autograder check` looks for one" in notebook.run("status", "%autograder status")


def test_an_edit_ends_the_run_under_way(work, kernel):  # noqa: F811
    notebook = work()
    answer(notebook, LEAKY)
    (running,) = probes(kernel)
    notebook.run(named(notebook, "# Task 2"), SOUND)
    running.wait(timeout=60)
    assert notebook.wait_for_probe() == {}
