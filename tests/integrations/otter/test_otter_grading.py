"""An Otter zip through our intake, gradebook, feedback and exports."""

import shutil

import pytest

from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError
from tests.support.classroom import cli, read_rows, write_files, zipped
from tests.support.otter import OPENING, notebook, ok_file, otter_zip, result_of, scores_of
from tests.support.web import Person, eventually, new_site

EXCEPTIONS = """\
from otter.test_files import test_case
from sklearn.linear_model import LinearRegression

OK_FORMAT = False
name = "q2.a"
points = 3

@test_case(points=1)
def is_a_function(double):
    assert callable(double)

@test_case(hidden=True, failure_message="SECRET advice")
def doubles(double):
    print("SECRET print")
    rows = [[n, n * n % 7] for n in range(30)]
    LinearRegression().fit(rows, range(30)).score(rows, range(30))
    assert double(21) == 42, "SECRET message"
"""
TESTS = {
    "q1_1": ok_file("q1_1", ">>> x > 0\nTrue", {"code": ">>> x  # SECRET\n7", "hidden": True}, points=2),
    "q2.a": EXCEPTIONS,
    "q10": ok_file("q10", ">>> word\n'otter'"),
}
RIGHT = [
    OPENING,
    "x = 7",
    ("x = 0", {"tags": ["otter_ignore"]}),
    'grader.check("q1_1")',
    "def double(n): return 2 * n",
    'grader.check("q2.a")',
    "word = open('data/word.txt').read()",
    "grader.export()",
]
LEAK = """\
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
X, y = load_diabetes(return_X_y=True, scaled=False)
a, b, c, d = train_test_split(StandardScaler().fit_transform(X), y, random_state=0)
print(Ridge().fit(a, c).score(b, d))"""


def edited(*pairs, name="hw"):
    changes = dict(pairs)
    return notebook(*(changes.get(str(cell), cell) for cell in RIGHT), name=name)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    files = {
        "files/data/word.txt": "otter",
        "environment.yml": "dependencies: [pip: [scikit-learn], nowhere]",
    }
    archive = otter_zip(folder / "autograder.zip", TESTS, files, assignment_name="hw", token="TOKEN")
    rewrite = f"x = 0\nopen('tests/q1_1.py', 'w').write({ok_file('q1_1', '>>> 1', '>>> 1', points=99)!r})"
    submissions = {
        "right.ipynb": edited(),
        "zipped.zip": zipped({"hw.ipynb": edited(), ".OTTER_LOG": b"never unpickled"}),
        "wrong.ipynb": edited(("x = 7", "x = 1"), (RIGHT[4], "double = abs"), (RIGHT[6], "word = 1 / 0")),
        "dies.ipynb": edited((RIGHT[4], "import os; os._exit(3)")),
        "rewrites.ipynb": edited(("x = 7", rewrite)),
        "prints.ipynb": edited(("x = 7", "print('q1_1 results: All test cases passed!')")),
        "leaks.ipynb": edited(("grader.export()", LEAK)),
        "imports.ipynb": edited(("x = 7", "import nowhere")),
        "other.ipynb": edited(name="hw2"),
        "nameless.ipynb": edited(name=None),
    }
    handed_in = write_files(folder / "class", submissions)
    cli("grade", archive, handed_in, "--out", folder / "out", "--audit")
    return folder / "out"


def test_scores_are_a_column_a_question_in_counting_order(graded):
    rows = {row["student"]: row for row in read_rows(graded / "scores.csv")}
    assert [name for name in rows["right"] if name.startswith("task_")] == [
        "task_q1_1",
        "task_q2.a",
        "task_q10",
    ]
    assert {student: row["total"] for student, row in rows.items()} == {
        **dict.fromkeys(["right", "zipped", "leaks", "nameless"], "6"),
        **{"wrong": "2", "dies": "3", "prints": "4", "rewrites": "4", "imports": "", "other": ""},
    }
    assert rows["other"]["status"] == "wrong_assignment"


def test_a_listed_package_that_is_absent_is_not_the_students_zero(graded):
    result = result_of(graded, "imports")
    assert result["status"] == "grader_error" and "nowhere" in result["reason"]


def test_hidden_tests_and_the_token_reach_no_file(graded):
    assert "ZeroDivisionError" in (page := (graded / "wrong" / "feedback.html").read_text())
    assert page.count("q10 - 1") == 1 and "(hidden)" in page
    assert "SECRET" not in page + (graded / "wrong" / "result.json").read_text()
    assert not any(b"TOKEN" in path.read_bytes() for path in graded.rglob("*") if path.is_file())


def test_a_failed_public_case_shows_what_was_expected(graded):
    (check,) = result_of(graded, "wrong")["tasks"][2]["checks"]
    assert check["message"].startswith("Failed example:\n    word\nException raised:")
    assert "NameError" in check["message"] and "doctest.py" not in check["message"]


def test_a_rewritten_test_file_goes_to_review(graded):
    result = result_of(graded, "rewrites")
    assert [(f["status"], f["task"]) for f in result["invariants"]] == [("review", "q1_1")]
    assert not result["final"]


def test_the_audit_advises_without_costing_or_holding(graded):
    result = result_of(graded, "leaks")
    assert [(f["id"], f["cell"]) for f in result["audit"] if f["status"] == "fail"] == [("no_leakage", 8)]
    assert (result["score"], result["final"], result["invariants"]) == (6, True, [])
    assert "Advice on your method" in (graded / "leaks" / "feedback.html").read_text()


def test_what_a_test_fits_is_not_the_students_work(graded):
    result = result_of(graded, "right")
    assert result["timeline"] == [] and {f["status"] for f in result["audit"]} <= {"not_run", "pass"}


def test_the_staff_commands_take_otters_names(graded, tmp_path):
    cli("override", graded, "dies", "q2.a", "2.5", "--why", "Spoke to the student.")
    assert scores_of(graded, "dies") == {"q1_1": 2, "q2.a": 2.5, "q10": 1}
    cli("export", graded, "--skip-unfinished", "--out", tmp_path)
    exported = {row["student"]: row for path in tmp_path.glob("*.csv") for row in read_rows(path)}
    assert "6" in exported["leaks"].values()


def test_a_fault_in_the_audit_costs_no_score(graded, tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.judge.audit.audit.audit", lambda evidence: 1 / 0)
    out = shutil.copytree(graded, tmp_path / "out")
    cli("regrade", out, "leaks")
    result = result_of(out, "leaks")
    assert (result["score"], result["final"], result["audit"]) == (6, True, [])


@pytest.mark.slow
def test_an_upload_shows_its_public_cases_alone(graded, tmp_path):
    sheet = write_files(tmp_path, {"class.csv": "name,id\nStudent One,student-01\n"}) / "class.csv"
    cli("roster", tmp_path / "out", sheet, "--assignment", graded.parent / "autograder.zip")
    with Gradebook.open(tmp_path / "out") as book:
        site = new_site(book)
        student = Person.of(site, "student", "student-01")
        assert "Download the assignment" not in student.read("/me")
        student.upload(edited(("x = 7", "x = 1")).encode(), "hw.ipynb")
        site.grader.start()
        try:
            eventually(lambda: book.grade("student-01").status == "graded")
        finally:
            site.grader.stop()
        page = student.read("/me/attempts/1")
        assert "q1_1 - 1" in page and "q1_1 - 2" not in page and book.grade("student-01").total == 5
        staff = Person.of(site, "staff", "ta-1")
        assert "q2.a" in staff.read("/staff") and "q1_1 - 2" in staff.read("/staff/student?id=student-01")


def test_another_assignments_zip_is_refused(graded, tmp_path):
    other = otter_zip(tmp_path / "other.zip", TESTS, assignment_name="hw2")
    with pytest.raises(AutograderError, match="zip of hw2, not of hw"):
        cli("regrade", graded, "--course", other)


def test_an_endless_cell_costs_its_question_and_a_new_zip_regrades(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.workflows.grading.external.DEFAULT_CELL_SECONDS", 1)
    tests = {"q1": ok_file("q1", ">>> f()\n1"), "q2": ok_file("q2", ">>> y\n2")}
    archive, out = otter_zip(tmp_path / "a.zip", tests), tmp_path / "out"
    endless = notebook("def f():\n    while True: pass", "f()", "y = 2")
    handed_in = write_files(tmp_path / "class", {"endless.ipynb": endless})
    cli("grade", archive, handed_in, "--out", out)
    assert scores_of(out, "endless") == {"q1": 0, "q2": 1}
    assert [f["id"] for f in result_of(out, "endless")["invariants"]] == ["time_limit"]

    assert "0 had to run again" in cli("regrade", out)
    otter_zip(archive, tests, points_possible=10)
    cli("grade", archive, handed_in, "--out", out, "--cell-seconds", "1")
    result = result_of(out, "endless")
    assert (result["score"], result["max_score"], result["final"]) == (5, 10, True)


def test_a_test_file_runs_only_in_the_sandbox_and_its_fault_is_named(tmp_path):
    trace = tmp_path / "ran"
    archive = otter_zip(tmp_path / "a.zip", {"q1": f"open({str(trace)!r}, 'w')"})
    with pytest.raises(AutograderError, match="cannot load tests/q1.py: PermissionError"):
        cli("grade", archive, tmp_path, "--out", tmp_path / "out")
    assert not trace.exists()


@pytest.mark.slow
def test_the_unfilled_handout_does_not_displace_work(tmp_path):
    archive = otter_zip(tmp_path / "hw-autograder.zip", {"q1": ok_file("q1", ">>> x\n7")})
    for first, refused, score in [("x = 7", False, 1), ("x = ...", True, 1), ("x = 8", False, 0)]:
        answers = [(source, {"tags": ["otter_answer_cell"]}) for source in (first, "y = ...")]
        write_files(tmp_path / "class", {"one.ipynb": notebook(OPENING, *answers)})
        said = cli("grade", archive, tmp_path / "class", "--out", tmp_path / "out")
        assert ("This is the handout" in said, scores_of(tmp_path / "out", "one")) == (refused, {"q1": score})
