"""An nbgrader assignment through our intake, gradebook, feedback, marking pages and term."""

import pytest

from autograder.gradebook.book import Gradebook
from tests.support import nbgrader as nb
from tests.support.classroom import cli, read_rows, write_files, zipped
from tests.support.otter import OPENING, notebook, ok_file, otter_zip, result_of, scores_of
from tests.support.web import Person, new_site

LISTED = """\
course: Old course
assignments:
  - id: ps1
    source: source/ps1
    deadline: {due: 2027-03-01T12:00:00Z, penalty_per_day: 0.1}
    limits: {cell_seconds: 20}
    questions:
      refuses: {points: 2}
      tidy: {points: 0}
      why: {rubric: [{text: Names the gaps, points: 1}, {text: Is clear, points: 2}]}
"""
PRIES = "def squares(n):\n    print('asked for', n)\n    assert n < 5, f'asked for {n}'\n    return [1, 4]"


def automatic(out, student):
    return [scores_of(out, student)[name] for name in nb.FULL_MARKS]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("nbgrader")
    source = nb.make_source(root, nb.COURSE)
    basics = nb.filled(nb.handout(source, "basics.ipynb"), **nb.RIGHT)
    more = nb.written(nb.filled(nb.handout(source, "more.ipynb"), **nb.RIGHT_MORE))
    files = {
        "late/ps1/basics (1).ipynb": nb.written(nb.stripped(basics)),
        "late/ps1/more.ipynb": more,
        "late/ps1/timestamp.txt": "2027-03-01 14:30:00.000000 UTC",
        "wrong/ps1/basics.ipynb": nb.written(nb.filled(basics, squares=PRIES, why="<script>x</script>")),
        "wrong/ps1/timestamp.txt": "2027-03-01 13:30:00 +0200",
        "wrong/ps2/other.ipynb": more,
    }
    write_files(root / "submitted", files)
    write_files(root, {"grading_config.yml": LISTED})
    cli("grade", source, root / "submitted", "--out", root / "term/ps1")
    return root


def test_the_config_sets_the_deadline_points_and_rubric(course):
    out = course / "term/ps1"
    assert (automatic(out, "late"), automatic(out, "wrong")) == ([2, 2, 3, 1.5], [0, 0, 3, 0])
    rows = {row["student"]: row for row in read_rows(out / "scores.csv")}
    assert {name: (row["max_score"], row["late_penalty"]) for name, row in rows.items()} == {
        "late": ("12.5", "1.25"),
        "wrong": ("12.5", "0"),
    }
    assert "more.ipynb" in rows["wrong"]["note"] + (out / "wrong/feedback.html").read_text()


def test_nothing_of_a_hidden_test_reaches_a_student(course):
    for student in ("late", "wrong"):
        for name in ("feedback.html", "result.json"):
            page = (course / "term/ps1" / student / name).read_text()
            assert not [secret for secret in ("SECRET", "asked for 7", "[2, 4, 9]") if secret in page]
    assert "A hidden test failed." in (course / "term/ps1/wrong/feedback.html").read_text()


def test_marks_reach_the_terms_total(course):
    with Gradebook.open(course / "term/ps1") as book:
        staff = Person.of(new_site(book), "staff", "ta-1")
        page = staff.read(f"/staff/mark/why/{book.students.get('late').counted}")
        assert all(part in page for part in ("The gaps widen.", "Names the gaps", "SECRET: each step"))
        for student, task, points in [("late", "why", 3), ("late", "uses", 1), ("wrong", "why", 0)]:
            book.marks.set(student, task, adjustment=points, revision=0, who="ta-1")
    cli("export", course / "term")
    totals = {row["student"]: float(row["total"]) for row in read_rows(course / "term/totals.csv")}
    assert totals == {"late": 11.25, "wrong": 3}


@pytest.mark.slow
def test_a_canvas_download_with_two_notebooks_a_student(course, tmp_path):
    own = course / "submitted/late/ps1"
    files = {
        "onestudent_101_9001_basics-1.ipynb": (own / "basics (1).ipynb").read_bytes(),
        "onestudent_101_9002_more.ipynb": (own / "more.ipynb").read_bytes(),
    }
    (tmp_path / "submissions.zip").write_bytes(zipped(files))
    source = nb.make_source(tmp_path, nb.COURSE)
    cli("grade", source, tmp_path / "submissions.zip", "--out", tmp_path / "out")
    (row,) = read_rows(tmp_path / "out/scores.csv")
    assert automatic(tmp_path / "out", row["folder"]) == [2, 1, 3, 1.5]


@pytest.mark.slow
def test_a_notebook_finds_the_files_that_an_earlier_one_wrote(tmp_path):
    first = [nb.solution("a", "open('kept.txt', 'w').write('7')"), nb.graded("one", 1, "open('kept.txt')")]
    second = [
        nb.solution("b", "seven = int(open('kept.txt').read())"),
        nb.graded("two", 1, "assert seven == 7"),
    ]
    files = {"a.ipynb": first, "b.ipynb": second}
    source = nb.make_source(tmp_path, files)
    write_files(tmp_path / "submitted/one/ps1", {name: nb.written(cells) for name, cells in files.items()})
    cli("grade", source, tmp_path / "submitted", "--out", tmp_path / "out")
    assert scores_of(tmp_path / "out", "one") == {"one": 1, "two": 1}


ROWS = [(n * 37 % 101 + n / 100, n * n % 53 + n / 50) for n in range(80)]
TABLE = "a,b,y\n" + "".join(f"{a},{b},{2 * a - b + a % 3}\n" for a, b in ROWS)
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)"
FIT = "scaler = StandardScaler().fit(X_train)\nmodel = Ridge().fit(scaler.transform(X_train), y_train)"
LAB = [
    nb.locked(
        "setup",
        "import pandas as pd\nfrom sklearn.linear_model import Ridge\n"
        "from sklearn.model_selection import train_test_split\n"
        "from sklearn.preprocessing import StandardScaler\n"
        "table = pd.read_csv('rows.csv')\nX, y = table[['a', 'b']], table.y",
    ),
    nb.solution("s", SPLIT),
    nb.graded("split", 2, "assert len(X_test) == 20"),
    nb.solution("f", FIT),
    nb.graded(
        "fit", 4, nb.hidden("Ridge().fit(X, y)\nassert model.score(scaler.transform(X_test), y_test) > 0.5")
    ),
    nb.solution("p", "predictions = model.predict(scaler.transform(X_test))"),
    nb.graded("predict", 2, "assert len(predictions) == 20"),
]
RULES = """\
course: Old course
assignments:
  - id: lab
    source: source/lab
    dataset: {file: rows.csv, target: y}
    partitions: {task: split, train: [X_train, y_train], test: [X_test, y_test]}
    invariants: {no_leakage: {}, test_once: {opens: predict}}
"""


@pytest.mark.slow
def test_the_audit_advises_and_a_rule_of_method_costs_points(tmp_path):
    source = nb.make_source(tmp_path, {"lab.ipynb": LAB, "rows.csv": TABLE}, name="lab")
    sound = nb.filled(nb.handout(source, "lab.ipynb"), s=SPLIT, f=FIT, p=LAB[5].source)
    leaky = nb.filled(sound, f=FIT.replace("fit(X_train)", "fit(X)"))
    write_files(
        tmp_path / "submitted",
        {"sound/lab/lab.ipynb": nb.written(sound), "leaky/lab/lab.ipynb": nb.written(leaky)},
    )

    def graded(out, key, *options):
        cli("grade", source, tmp_path / "submitted", "--out", tmp_path / out, *options)
        results = {student: result_of(tmp_path / out, student) for student in ("sound", "leaky")}
        return {
            student: (result["score"], [f["id"] for f in result[key] if f["status"] in ("fail", "review")])
            for student, result in results.items()
        }

    assert graded("advice", "audit", "--audit") == {"sound": (8, []), "leaky": (8, ["no_leakage"])}
    write_files(tmp_path, {"grading_config.yml": RULES})
    assert graded("rules", "invariants") == {"sound": (8, []), "leaky": (6, ["no_leakage"])}


@pytest.mark.slow
def test_an_otter_zip_takes_the_same_rules(tmp_path):
    tests = {name: ok_file(name, ">>> len(X_test)\n20", points=2) for name in ("split", "fit", "predict")}
    otter_zip(tmp_path / "lab.zip", tests, {"files/rows.csv": TABLE})
    files = {"grading_config.yml": RULES.replace("source/lab", "lab.zip")}
    for student, fit in {"sound": FIT, "leaky": FIT.replace("fit(X_train)", "fit(X)")}.items():
        work = zip(tests, [SPLIT, fit, LAB[5].source], strict=True)
        cells = [cell for name, code in work for cell in (code, f"grader.check({name!r})")]
        files[f"class/{student}.ipynb"] = notebook(OPENING, LAB[0].source, *cells)
    cli(
        "grade",
        "lab",
        write_files(tmp_path, files) / "class",
        "--out",
        tmp_path / "out",
        "--course",
        tmp_path,
    )
    assert scores_of(tmp_path / "out", "sound") == {"split": 2, "fit": 2, "predict": 2}
    assert scores_of(tmp_path / "out", "leaky") == {"split": 2, "fit": 1, "predict": 2}
