"""A sealed test set: the sandbox gets its features alone, and the student nothing before publication."""

import json

import pytest

from autograder.gradebook.book import Gradebook
from autograder.integrations.gradescope.results import results
from autograder.integrations.gradescope.visibility import Visibility
from autograder.model.errors import CourseError
from autograder.model.notebook import read_notebook
from autograder.workflows.grading.course_grader import CourseGrader
from autograder.workflows.publication import publish
from tests.support.classroom import cli, submission, write_files
from tests.support.course import CHECKS, CONFIG, SOLUTION, make_course
from tests.support.gradescope import entry
from tests.support.web import Person, new_site

FEATURE, LABEL = "7.918273", "30.836546"
SEALED = f"a,b,y\n{FEATURE},5,{LABEL}\n2,1,7\n"
RETURN, WRITE = "return model.predict(rows)", 'pd.Series(predict(X_test)).to_csv("predictions.csv")'
COMPETITION = {
    "config": CONFIG.replace(
        "test_once: {opens: 3}", "test_once: {opens: 3}\n      search_budget: {limit: 1}"
    ),
    "solution": SOLUTION.replace("model.coef_", f"model.coef_\ndef predict(rows):\n    {RETURN}").replace(
        "error = float", f"{WRITE}  # SOLUTION\nerror = float"
    ),
    "checks": CHECKS.replace("import close, graded", "import *\nimport pandas as pd")
    + '''
ROWS = pd.read_csv(sealed("sealed.csv"))

@graded(2, predicted=ask("predict(rows)", rows=ROWS.drop(columns="y")))
def sealed_score(predicted):
    """Accurate on the sealed rows"""
    error = rmse(ROWS.y, predicted)
    return credit(share_between(error, floor=5, target=1), f"Your RMSE is {error:.0f}.")

@graded(3, content=saved_file("predictions.csv"))
def file_score(content, y_test):
    """The file is accurate"""
    return rmse(y_test, predictions_in(content, range(10))) < 1
''',
}


def competition(root, sealed=SEALED, **changes):
    write_files(root, {"solutions/tiny/sealed.csv": sealed})
    return make_course(root, **COMPETITION | changes)


def graded(course, runs, *edits):
    grader = CourseGrader(course, course.assignment("tiny"), runs)
    return grader.grade(read_notebook(submission(course, *edits)), "student")


NOISY = """import sys, tempfile, warnings, pathlib, IPython.display
PLACES = [pathlib.Path(folder, "kept") for folder in (".", tempfile.gettempdir(), pathlib.Path.home())]
print([place.read_text() for place in PLACES if place.exists()])
def predict(rows):
    if len(rows) == 2:
        text = rows.to_csv()
        print(text), print(text, file=sys.stderr), warnings.warn(text), IPython.display.display(rows)
        for place in PLACES:
            place.write_text(text)
        LinearRegression(positive=True).fit(X, y).predict(X_test)
        raise ValueError(text)
"""


def test_nothing_of_the_sealed_rows_shows_in_this_attempt_or_the_next(tmp_path, runs):
    course, out = competition(tmp_path / "course"), tmp_path / "out"
    for attempt in "12":
        noisy = submission(course, ("def predict(rows):", f"# Attempt {attempt}\n{NOISY}"))
        handed_in = write_files(tmp_path / attempt, {"s.ipynb": noisy})
        cli("grade", "tiny", handed_in, "--out", out, "--course", course.root)
    book = Gradebook.open(out)
    student = Person.of(new_site(book), "student", "s")
    for page in ("/me", "/me/attempts/1", "/me/attempts/2", "/me/feedback"):
        assert not any(text in student.get(page).text for text in (FEATURE, "on the sealed rows")), page
    result = json.loads((out / "s/result.json").read_text())
    assert {finding["status"] for finding in result["invariants"]} == {"pass"}

    publish(book, who="ta")
    feedback = student.read("/me/feedback")
    assert f"ValueError: ,a,b 0,{FEATURE},5" in feedback and LABEL not in feedback


def test_the_sandbox_cannot_open_a_sealed_file_and_is_sent_no_label(tmp_path, runs):
    course = competition(tmp_path / "course")
    path = course.root / "solutions/tiny/sealed.csv"
    result, _ = graded(course, runs, (WRITE, f"pd.read_csv({str(path)!r})"))
    assert result.tasks[2].error.name == "PermissionError"
    relabelled = competition(tmp_path / "other", SEALED.replace(LABEL, "31"))
    assert CourseGrader(relabelled, relabelled.assignment("tiny"), runs).questions == runs.jobs[-1].questions
    assert list(runs.jobs[-1].files) == ["data/line.csv"]


def test_the_page_before_publication_is_the_same_for_any_sealed_score(tmp_path, runs):
    course, out = competition(tmp_path / "course"), tmp_path / "out"
    files = {}
    for name, off in {"good": 0, "poor": 3}.items():
        notebook = json.loads(submission(course, (RETURN, f"{RETURN} + {off} * (len(rows) == 2)")))
        (heading,) = [cell for cell in notebook["cells"] if "## Task 2" in "".join(cell["source"])]
        code = heading | {"id": "extra", "source": "model = Ridge().fit(X, y)"}
        notebook["cells"].insert(notebook["cells"].index(heading) + 1, code)
        files[f"{name}.ipynb"] = json.dumps(notebook)
    cli("grade", "tiny", write_files(tmp_path / "in", files), "--out", out, "--course", course.root)
    site = new_site(Gradebook.open(out))
    good, poor = (
        Person.of(site, "student", name).read("/me/attempts/1").partition("This is not your score")[2]
        for name in ("good", "poor")
    )
    assert "holds code" in good and good.replace("+ 0 *", "+ 3 *") == poor.replace("+ 0 *", "+ 3 *")
    assert "Your RMSE is 0." in (out / "good/feedback.html").read_text()


def test_a_rule_that_saw_no_model_does_not_tell_whether_the_sealed_rows_earned_points(tmp_path, runs):
    course, out, files = competition(tmp_path / "course"), tmp_path / "out", {}
    for name, off in {"good": 0, "poor": 9}.items():
        by_hand = (RETURN, f"return 2 * rows.a + 3 * rows.b + {off}")
        no_model = ("LinearRegression().fit(X_train, y_train)", "pd.Series({'coef_': [0, 0]})")
        files[f"{name}.ipynb"] = submission(course, by_hand, no_model, (WRITE, "1 / 0"))
    cli("grade", "tiny", write_files(tmp_path / "in", files), "--out", out, "--course", course.root)
    book, verdicts, shown = Gradebook.open(out), [], []
    for name in ("good", "poor"):
        result = book.grade(name).result
        verdicts.append([finding.status for finding in result.invariants])
        sent = results(book.assignment, result, [], Visibility.AFTER_PUBLISHED, "")["tests"]
        page = Person.of(new_site(book), "student", name).read("/me/attempts/1")
        method = page[page.index("This is not your score") : page.index("Public checks")]
        shown.append((method, [test for test in sent if test["visibility"] == "visible"]))
        assert sum("review" in test.get("tags", ()) for test in sent) == verdicts[-1].count("review")
    assert verdicts[0] != verdicts[1] and shown[0] == shown[1]


def test_gradescope_shows_partial_credit_by_its_visibility(tmp_path, runs):
    course = competition(tmp_path)
    result, evidence = graded(course, runs, (RETURN, f"{RETURN} + 3 * (len(rows) == 2)"))
    sent = results(course.assignment("tiny"), result, evidence.log.cells, Visibility.AFTER_DUE_DATE, "")
    task = entry(sent, "Task 2")
    assert task["score"] == pytest.approx(3, abs=0.1) and task["visibility"] == "after_due_date"
    assert "~ Accurate on the sealed rows" in task["output"] and "Your RMSE is 3." in task["output"]
    assert "RMSE" not in json.dumps([test for test in sent["tests"] if test is not task])


@pytest.mark.slow
def test_new_labels_are_rescored_and_only_new_features_run_again(tmp_path, runs):
    def regrade(sealed):
        competition(tmp_path / "course", sealed)
        runs.take()
        cli("regrade", out)
        return runs.take(), json.loads((out / "s/result.json").read_text())["tasks"][1]["score"]

    course, out = competition(tmp_path / "course"), tmp_path / "out"
    high = submission(course, (RETURN, f"{RETURN} + 1.4 * (len(rows) == 2)"))
    cli(
        "grade",
        "tiny",
        write_files(tmp_path / "in", {"s.ipynb": high}),
        "--out",
        out,
        "--course",
        course.root,
    )
    ran, score = regrade(SEALED)
    assert ran == 0 and score < 4
    relabelled = SEALED.replace(LABEL, "31.5").replace("2,1,7", "2,1,7.7")
    assert regrade(relabelled) == (0, 4)
    assert regrade(relabelled.replace("2,1,7.7", "3,1,9.7")) == (2, 4)  # The solution runs too.


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (f"import os; os.mkdir('out'); {WRITE.replace('predictions.csv', 'out/Predictions.CSV')}", ""),
        ("import os; os.mkfifo('predictions.csv')", "Your notebook had not written `predictions.csv` when"),
        ("(kept := open('predictions.csv', 'w')).write('1')", "`predictions.csv` was empty when"),
        ("open('predictions.csv', 'w').truncate(17 << 20)", "`predictions.csv` is larger than 16 MB."),
        (WRITE.replace("X_test))", "X_test)[1:], name='y')"), "The file holds 9 predictions, and should"),
    ],
    ids=["elsewhere", "no-file", "left-open", "too-large", "row-missing"],
)
def test_the_file_that_the_notebook_wrote_is_checked(tmp_path, runs, write, message):
    check = graded(competition(tmp_path), runs, (WRITE, write))[0].tasks[2].checks[1]
    assert check.passed == (not message) and check.message.startswith(message)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    dataset:", "    release: [./sealed.csv]\n    dataset:", r"line 8: assignments\[tiny\].release"),
        ("    dataset:", "    release: [copy.csv]\n    dataset:", "line 8: .*`copy.csv` would give students"),
        ("path: data/line.csv", "path: solutions/tiny/sealed.csv", "line 3: data.line.csv.path"),
    ],
)
def test_a_sealed_file_is_never_released(tmp_path, old, new, message):
    write_files(tmp_path, {"solutions/tiny/copy.csv": SEALED})
    competition(tmp_path, config=CONFIG.replace(old, new))
    with pytest.raises(CourseError, match=f"grading_config.yml, {message}.* sealed"):
        cli("release", "--course", tmp_path)
    assert not (tmp_path / "assignments").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"sealed.csv"', '"seeled.csv"', r", line 22: .*Did you mean `sealed.csv`"),
        ('sealed("sealed.csv")', '"sealed.csv"', r" cannot be loaded: .*\(line 22\). sealed\(name\) finds"),
        ('.drop(columns="y")', "", ", line 24: the ask's input `rows` has the target column `y`"),
    ],
    ids=["misspelt", "plain-path", "labels-in-the-ask"],
)
def test_a_slip_with_a_sealed_file_is_named_with_its_line(tmp_path, old, new, message):
    competition(tmp_path, checks=COMPETITION["checks"].replace(old, new))
    with pytest.raises(CourseError, match=f"checks.py{message}"):
        cli("release", "--course", tmp_path)
