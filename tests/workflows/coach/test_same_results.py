"""A notebook gives the same with the coach as without, and under a grader the coach does nothing."""

import json
import subprocess
import sys

import pytest

from autograder.authoring.setup_code import COACH_SETUP
from autograder.judge.source import does_something
from tests.support.classroom import cli, submission, write_files
from tests.support.course import make_course
from tests.support.live_notebook import running_kernel

CELLS = [
    """
    import os, random, threading
    import joblib, matplotlib.pyplot as plt, numpy as np
    from sklearn.datasets import make_regression
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GridSearchCV, cross_validate, train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    np.random.seed(0); random.seed(0)
    X, y = make_regression(200, 4, noise=9)
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    """,
    "forest = RandomForestRegressor(8, n_jobs=2).fit(X_train, y_train)\nforest.feature_importances_",
    """
    grid = {"ridge__alpha": np.array([0.1, 1, 10])}
    search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), grid, cv=3, n_jobs=2)
    search.fit(X_train, y_train).cv_results_["mean_test_score"]
    """,
    """
    folds = cross_validate(search, X_train, y_train, cv=2, n_jobs=2, return_estimator=True)
    folds["test_score"]
    """,
    "os.getpid() in joblib.Parallel(2, return_as='generator')(joblib.delayed(os.getpid)() for _ in range(4))",
    "threading.get_ident() in joblib.Parallel(2, 'threading')([joblib.delayed(threading.get_ident)()] * 4)",
    "plt.scatter(y_test, folds['estimator'][0].predict(X_test)); plt.xlabel('true');",
    "figure, axes = plt.subplots(1, 2); axes[0].hist(y); plt.show(); print(plt.get_fignums())",
    "np.random.rand(), random.random(), sorted(name for name in globals() if name[0] != '_')",
]


@pytest.mark.slow
def test_results_figures_and_parallel_work_are_the_same_and_the_workers_fits_are_seen(tmp_path):
    shown = []
    for first in ("pass", "%load_ext autograder"):
        with running_kernel(tmp_path) as kernel:
            notebook = kernel.notebook(tmp_path)
            for number, source in enumerate([first, *CELLS]):
                assert notebook.run(f"c{number}", source) == ""
            shown.append([cell.outputs for cell in notebook.document.cells])
            status = notebook.run("status", "%autograder status", may_fail=True)
    assert shown[0] == shown[1]
    assert [outputs[0].data["text/plain"] for outputs in shown[1][5:7]] == ["False", "False"]
    assert "image/png" in shown[1][7][0].data
    assert "4 configurations tried" in status and "opened" not in status and "To be reviewed" not in status
    assert "50 rows predicted" in notebook.cell("status").outputs[0].data["text/html"]


def test_importing_the_package_imports_none_of_it():
    heavy = ("autograder.", "numpy", "IPython")
    code = f"import sys, autograder; print([name for name in sys.modules if name.startswith({heavy})])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.slow
def test_the_coach_imports_nothing_that_windows_or_macos_lacks():
    absent = ["fcntl", "resource", "termios", "pwd", "grp", "pyseccomp", "autograder.execute.linux"]
    code = (
        f"import sys, IPython, psutil; sys.modules.update(dict.fromkeys({absent}))\n"
        "import autograder.workflows.coach.extension, autograder.kernel.recorder.live as live; live.prepare()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_cell_of_the_coachs_magics_is_no_attempt_at_a_task():
    assert not does_something("# Task 9\n%load_ext autograder\n%autograder check")
    assert does_something("%autograder status\nmodel = fit()")


@pytest.mark.slow
def test_the_coachs_lines_change_no_grade(tmp_path):
    course = make_course(tmp_path / "course")
    lines = "%reload_ext autograder\n%autograder check\n%autograder status\n%unload_ext autograder\n"
    notebooks = {
        "without": submission(course, (COACH_SETUP, "")),
        "handout": submission(course),
        "used": submission(course, ("slopes =", f"{lines}slopes =")),
        "never-loaded": submission(course, (COACH_SETUP, ""), ("slopes =", "%autograder status\nslopes =")),
    }
    write_files(tmp_path / "class", {f"{name}.ipynb": content for name, content in notebooks.items()})
    cli("grade", "tiny", tmp_path / "class", "--out", tmp_path / "out", "--course", course.root)
    results = [json.loads((tmp_path / "out" / name / "result.json").read_bytes()) for name in notebooks]
    assert results[0]["score"] == 10
    for part in ("score", "tasks", "invariants", "notes"):
        assert [result[part] for result in results] == [results[0][part]] * len(results)


def test_under_otter_it_does_nothing(kernel, tmp_path):
    notebook = kernel.notebook(tmp_path)
    notebook.run("otter", "import otter\notter.Notebook.init_grading_mode('tests')")
    try:
        notebook.run("coach", f"{COACH_SETUP}\n%autograder check")
    finally:
        notebook.evaluate(
            "get_ipython().extension_manager.loaded.clear(); otter.Notebook._grading_mode = False"
        )
    assert notebook.cell("coach").outputs == []


def test_the_handout_runs_where_the_grader_is_not_installed(kernel, released):
    notebook = kernel.notebook(released)
    (setup,) = [c for c in json.loads((released / "tiny.ipynb").read_text())["cells"] if "otter" in str(c)]
    notebook.evaluate(
        "import sys, importlib.abc\n_ours = sys.modules.pop('autograder', None)\n"
        "class _Absent(importlib.abc.MetaPathFinder):\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'autograder': raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, _Absent())"
    )
    try:
        notebook.run("setup", "".join(setup["source"]))
        assert (
            notebook.evaluate("print(type(grader).__name__, 'autograder' in sys.modules)")
            == "Notebook False\n"
        )
    finally:
        notebook.evaluate("del sys.meta_path[0]\nif _ours: sys.modules['autograder'] = _ours")
    assert notebook.cell("setup").outputs == []
