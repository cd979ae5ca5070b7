"""The probe in the real sandbox, on the generated course."""

import json

import nbformat
import pytest

from autograder.course.loader import load_course
from autograder.execute import Executor
from autograder.model import evidence_file
from autograder.workflows.grading.course_grader import CourseGrader
from tests.support.command import autograder
from tests.support.generated_notebooks import CHECKS, Case, make_course

START = """
import os, numpy as np, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = pd.read_csv("data/sites.csv")
X, y = table[["a", "b", "rooms"]], table["y"]
def line(rows, labels):
    weights = np.linalg.lstsq(np.c_[np.ones(len(rows)), rows], labels, rcond=None)[0]
    return lambda rows: np.c_[np.ones(len(rows)), rows] @ weights
"""
SPLIT = "held = table.site % 4 == 0\nX_train, X_test, y_train, y_test = X[~held], X[held], y[~held], y[held]"
SOUND, LEAK = "predict = line(X_train, y_train)", "predict = line(X, y)"
TEST = "predictions = predict(X_test)\ntest_error = np.abs(predictions - y_test).mean()"
ONLY_A_SCORE = CHECKS.replace("test_error, predictions, y_test", "test_error").replace(
    "close(test_error, np.abs(np.ravel(predictions) - np.ravel(y_test)).mean())", "0 < test_error < 40"
)


def notebook(fit=SOUND, test=TEST, split=SPLIT):
    tasks = [split, f"{fit}\nfitted = predict(X_train)" if fit else "", test]
    sources = [START, *(f"# Task {number}\n{code}" for number, code in enumerate(tasks, 1))]
    return nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        with Executor(preload=["pandas", "sklearn"]) as executor:
            yield executor


@pytest.fixture(scope="module")
def grader_for(executor, tmp_path_factory):
    def make(config=("", ""), checks=CHECKS, fit="predict = Ridge().fit(X_train, y_train).predict"):
        root = make_course(tmp_path_factory.mktemp("course")).root
        (root / "grading_config.yml").write_text((root / "grading_config.yml").read_text().replace(*config))
        (root / "solutions/sites/checks.py").write_text(checks)
        start, *tasks = (cell.source.removeprefix("# Task") for cell in notebook(fit).cells)
        marked = [
            f"# %% [markdown]\n# ## Task{code[:2]}\n\n# %%\n# BEGIN SOLUTION{code[2:]}\n# END SOLUTION\n"
            for code in tasks
        ]
        (root / "solutions/sites/solution.py").write_text("\n".join([f"# %%{start}", *marked]))
        course = load_course(root)
        return CourseGrader(course, course.assignment("sites"), executor, reuse=False)

    return make


@pytest.fixture(scope="module")
def grader(grader_for):
    return grader_for()


def faults(result):
    return {f"{f.id} {f.status} {f.task}" for f in result.invariants if f.status != "pass"}


def test_a_leak_by_hand_is_told_in_a_students_words_and_charged_where_it_first_shows(grader):
    result, _ = grader.grade(notebook(LEAK), "student")
    (finding,) = [finding for finding in result.invariants if finding.status != "pass"]
    assert (finding.id, finding.status, finding.task, finding.cell) == ("no_leakage", "fail", "2", 3)
    assert finding.message.startswith("Your predictions for ") and finding.message.endswith(
        "changed when we changed only the other test rows and the test labels. The change first shows in task 2."
    )
    assert [task.score for task in result.tasks] == [2, 2, 4]


def test_the_result_is_stored_so_that_a_regrade_runs_nothing(grader, monkeypatch):
    result, evidence = grader.grade(notebook(LEAK), "student")
    stored = evidence_file.loads(evidence_file.dumps(evidence))
    again = CourseGrader(grader.course, grader.assignment, executor=None, reuse=False)
    assert again.suffices(stored) and again.judge(stored) == result
    stored.log.probe = None  # as the first release stored it
    assert not again.suffices(stored)


@pytest.mark.parametrize(
    "fit",
    [
        "predict = make_pipeline(StandardScaler(), Ridge()).fit(X_train, y_train).predict",
        "scaler = StandardScaler().fit(X_train)\nmodel = Ridge().fit(scaler.transform(X_train), y_train)\n"
        "predict = lambda rows: model.predict(scaler.transform(rows))",
        "scale = lambda rows: (rows - X_train.mean()) / X_train.std()\n"
        "model = Ridge().fit(scale(X_train), y_train)\npredict = lambda rows: model.predict(scale(rows))",
    ],
)
def test_a_notebook_that_the_record_explains_runs_once(grader, fit):
    result, evidence = grader.grade(notebook(fit), "student")
    assert (faults(result), evidence.log.probe.runs) == (set(), 0)


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ({}, set()),
        ({"test": f"{TEST}\npredictions, y_test = np.sort(predictions), y_test.iloc[np.argsort(predictions)]"}, set()),
        ({"test": f"{TEST}\nassert test_error < 22"}, set()),
        ({"fit": "rng = np.random.default_rng()\nrows = rng.integers(0, 200, 200)\n"
                 "predict = line(X_train.iloc[rows], y_train.iloc[rows])"}, set()),
        ({"test": f"Ridge().fit(X_train, y_train).predict(X_test)\n{LEAK}\n{TEST}"}, {"no_leakage fail 3"}),
        ({"split": "X = X.assign(rooms=X.rooms.map(y.groupby(X.rooms).mean()))\n" + SPLIT,
          "fit": "predict = Ridge().fit(X_train, y_train).predict"}, {"no_leakage fail 1"}),
        ({"fit": "model = Ridge().fit(X_train, y_train)\npredict = model.predict",
          "test": "predict = lambda rows: model.predict(rows) + (y_test - model.predict(rows)).mean()\n" + TEST},
         {"no_leakage fail 3"}),
        ({"fit": "noise = int.from_bytes(os.urandom(4)) / 2**32\npredict = line(X_train, y_train + noise)"},
         {"no_leakage review 3", "test_once review 3"}),
        ({"test": "predictions = np.linspace(100, 200, len(y_test))\ntest_error = np.abs(predictions - y_test).mean()"},
         {"no_leakage review 3", "test_once review 3"}),
        ({"test": ""}, {"test_once not_run None"}),
        ({"fit": LEAK, "test": ""}, {"no_leakage review 2", "test_once review 2"}),
        ({"fit": "", "test": ""}, {"no_leakage not_run None", "test_once not_run None"}),
    ],
    ids=["sound", "sorted", "breaks on changed rows", "unseeded", "a sound model beside it", "encoded by hand",
         "corrected with the labels", "not repeatable", "typed in", "unfinished", "unfinished and leaking",
         "not begun"],
)  # fmt: skip
def test_verdicts(grader, work, expected):
    assert faults(grader.grade(notebook(**work), "student")[0]) == expected


@pytest.mark.parametrize(
    ("column", "expected"), [("y", set()), ("b", {"no_leakage review 3", "test_once review 3"})]
)
def test_other_random_numbers_are_no_proof_of_a_leak(grader, column, expected):
    fit = f"table[table.{column} > table.{column}.mean()].sample(9)\n"
    fit += "predict = line(X_train, y_train + np.random.rand())"
    assert faults(grader.grade(notebook(fit), "student")[0]) == expected


def test_a_threshold_tuned_on_the_test_labels_fails(grader):
    faulty = CourseGrader(grader.course, grader.course.assignment("faults"), grader.executor, reuse=False)
    for way, expected in (
        ("limit-from-test-labels", {"no_leakage fail 3"}),
        ("limit-from-training-rows", set()),
    ):
        case = Case("faults", "stratified", "scikit-learn", way)
        assert faults(faulty.grade(case.notebook(), "student")[0]) == expected


def test_where_checks_read_only_a_score_its_predictions_are_looked_for(grader_for):
    grader = grader_for(checks=ONLY_A_SCORE)
    named = TEST.replace("predictions", "guesses")
    inline = "test_error = np.abs(predict(X_test) - y_test).mean()"
    beside = f"Ridge(1000).fit(X_train, y_train).predict(X_test)\n{named}"
    assert faults(grader.grade(notebook(SOUND, named), "student")[0]) == set()
    assert faults(grader.grade(notebook(LEAK, beside), "student")[0]) == {"no_leakage fail 2"}
    assert faults(grader.grade(notebook(SOUND, inline), "student")[0]) == {
        "no_leakage review 3",
        "test_once review 3",
    }


def test_an_author_can_name_the_predictions(grader_for):
    grader = grader_for(("y_test]}", "y_test], predictions: [guesses]}"), ONLY_A_SCORE)
    test = "guesses = predict(X_test)\ntest_error = np.quantile(np.abs(guesses - y_test), 0.6)"
    assert faults(grader.grade(notebook(LEAK, test), "student")[0]) == {"no_leakage fail 2"}


def test_nobody_is_failed_where_the_solution_itself_moves(grader_for):
    result, _ = grader_for(fit=LEAK).grade(notebook(LEAK), "student")
    assert {finding.status for finding in result.invariants} == {"pass", "review"}


def test_a_budget_that_cannot_see_the_model_goes_to_a_person_and_verify_says_so(grader_for):
    grader = grader_for(("no_leakage: {}", "no_leakage: {}, search_budget: {limit: 3}"), fit=SOUND)
    assert faults(grader.grade(notebook(), "student")[0]) == {"search_budget review 2"}
    code, printed = autograder("verify", "sites", "--quick", "--course", grader.course.root)
    assert code == 1 and "search_budget cannot see the solution's work" in printed


def test_check_gives_a_student_the_same_verdict(grader, tmp_path, monkeypatch):
    autograder("release", "sites", "--course", grader.course.root)
    path = grader.course.root / "assignments/sites/sites.ipynb"
    nbformat.write(notebook(LEAK), path)
    code, printed = autograder("check", path)
    assert code == 1 and "changed when we changed only the other test rows" in printed


AUDITED = """
import numpy as np, pandas as pd
from sklearn.datasets import load_diabetes
{load}
rows = np.random.default_rng().permutation(len(X))
train, test = rows[90:], rows[:90]
X_test, y_test, X_train, y_train = X[test], y[test], X[train], y[train]
weights = np.linalg.lstsq(np.c_[np.ones(len({fitted})), {fitted}], {labels}, rcond=None)[0]
guesses = np.c_[np.ones(90), X_test] @ weights
print(f"RMSE {{np.sqrt(np.mean((guesses - y_test) ** 2)):.2f}}")
"""
LOADS = {
    "loader": "X, y = load_diabetes(return_X_y=True)",
    "file": "table = pd.read_csv('sites.csv')\nX, y = table[['a', 'b']].to_numpy(), table.y.to_numpy()",
}


def test_audit_probes_data_from_a_file_or_a_loader(grader, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source, load in LOADS.items():
        for status, fitted, labels in (("pass", "X_train", "y_train"), ("fail", "X", "y")):
            cell = nbformat.v4.new_code_cell(AUDITED.format(load=load, fitted=fitted, labels=labels))
            nbformat.write(nbformat.v4.new_notebook(cells=[cell]), f"{status}-{source}.ipynb")
    _, printed = autograder("audit", ".", "--data", grader.course.root / "data", "--json")
    found = {
        audit["notebook"]: [f["status"] for f in audit["invariants"] if f["id"] == "no_leakage"]
        for audit in json.loads(printed)["notebooks"]
    }
    assert found == {f"{status}-{source}": [status] for status in ("pass", "fail") for source in LOADS}
