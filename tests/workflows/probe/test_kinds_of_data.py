"""The probe on data that arrives split, and on images and texts. Every model here is plain NumPy."""

import json

import nbformat
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from autograder.course.loader import load_course
from autograder.execute import Executor
from autograder.workflows.grading.course_grader import CourseGrader
from tests.support.data_sets import assignment_on, images, reviews

pytestmark = pytest.mark.slow

START = """
import numpy as np, pandas as pd
from pathlib import Path
from PIL import Image
from sklearn.model_selection import train_test_split
def ridge(rows, labels):
    rows, labels = np.c_[np.ones(len(rows)), rows], np.asarray(labels, float)
    weights = np.linalg.solve(rows.T @ rows + 5 * np.eye(rows.shape[1]), rows.T @ labels)
    return lambda new: np.c_[np.ones(len(new)), new] @ weights
"""
CHECKS = "from autograder.checks import graded\n" + "".join(
    f'@graded({task})\ndef has_{name}({name}):\n    """It is there"""\n    assert len({name})\n'
    for task, name in enumerate(("X_train", "fitted", "predictions"), 1)
)
FILES = """
train, test = pd.read_csv("data/train.csv"){drop}, pd.read_csv("data/test.csv"){drop}
X_train, X_test, y_train = train[["a", "b"]], test[["a", "b"]], train.y
"""
SPLIT = "\nX_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)"
SCALED = """
known = {}
design = lambda rows: (rows.fillna(known.mean()) - known.mean()) / known.std()
"""
PIXELS = """
centre = np.asarray({}).mean(axis=0)
design = lambda rows: np.abs(rows - centre).reshape(len(rows), -1) / 255
"""
WORDS = """
words = lambda texts: texts.str.lower().str.findall("[a-z]+")
counts = words({}).explode().value_counts().sort_index()
design = lambda texts: np.array([counts.index.isin(found) for found in words(texts)]) / counts.values
"""
FOLDERS = """
paths = sorted(Path("data/pictures").glob("*/*.png"))
X, y = np.array([np.array(Image.open(p)) for p in paths]), np.array([int(p.parent.name) for p in paths])
"""
FIT = "\nmodel = ridge(design(X_train), y_train)\nfitted = model(design(X_train))"
NUMBERS, CLASSES = "predictions = model(design(X_test))", "predictions = (model(design(X_test)) > 0.5) * 1"


def two_files(labelled, classes=False, gaps=False):
    def write(folder):
        rng = np.random.default_rng(0)
        table = pd.DataFrame(rng.lognormal(size=(300, 2)).round(3), columns=["a", "b"])
        signal = (table.a - table.b + rng.normal(size=300) / 2).round(2)
        table = table.assign(id=range(300), y=(signal > 0) * 1 if classes else signal + 20)
        table.loc[::7, "b"] = np.nan if gaps else 1.5
        table[:200].to_csv(folder / "train.csv", index=False)
        table[200:].drop(columns=[] if labelled else "y").to_csv(folder / "test.csv", index=False)
        return {"file": "train.csv", "test_file": "test.csv", "target": "y"}

    return write


def arrays(folder):
    np.savez(folder / "images.npz", **dict(zip("Xy", images(), strict=True)))
    return {"file": "images.npz", "target": "y"}


def class_folders(folder):
    for number, (pixels, label) in enumerate(zip(*images(120), strict=True)):
        (folder / f"pictures/{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"pictures/{label}/{number}.png")
    return {"file": "pictures", "target": "label"}


def texts(folder):
    reviews().to_parquet(folder / "reviews.parquet")
    return {"file": "reviews.parquet", "target": "label"}


BOTH = "pd.concat([X_train, X_test])"
KINDS = {
    "two files": (two_files(True), FILES.format(drop=""), SCALED, BOTH, NUMBERS),
    "no test labels": (two_files(False, gaps=True), FILES.format(drop=""), SCALED, BOTH, NUMBERS),
    "classes": (two_files(False, classes=True), FILES.format(drop=""), SCALED, "X_test", CLASSES),
    "gaps dropped": (two_files(True, gaps=True), FILES.format(drop=".dropna()"), SCALED, BOTH, NUMBERS),
    "images": (arrays, 'X, y = np.load("data/images.npz").values()' + SPLIT, PIXELS, "X", NUMBERS),
    "a folder for each class": (class_folders, FOLDERS + SPLIT, PIXELS, "X", NUMBERS),
    "texts, less repeats": (
        texts,
        'table = pd.read_parquet("data/reviews.parquet").drop_duplicates("text")\n'
        "X, y = table.text, table.label" + SPLIT,
        WORDS,
        "X",
        NUMBERS,
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, Executor(preload=["pandas", "sklearn"]) as executor:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield executor


def grader_of(executor, tmp_path, dataset, tasks, checks=CHECKS):
    assignment = assignment_on(dataset, partitions="test_file" not in dataset).model_dump(exclude_unset=True)
    assignment["invariants"] = {"no_leakage": {}, "test_once": {"opens": 3}}
    data = {name: {"path": name} for name in assignment["data"]}
    config = {"course": "Kinds", "data": data, "assignments": [assignment]}
    (tmp_path / "grading_config.yml").write_text(json.dumps(config))
    marked = [
        f"# %% [markdown]\n# ## Task {number}\n\n# %%\n# BEGIN SOLUTION\n{code}\n# END SOLUTION\n"
        for number, code in enumerate(tasks, 1)
    ]
    (folder := tmp_path / "solutions/lab").mkdir(parents=True)
    (folder / "solution.py").write_text("\n".join([f"# %%{START}", *marked]))
    (folder / "checks.py").write_text(checks)
    course = load_course(tmp_path)
    return CourseGrader(course, course.assignment("lab"), executor, reuse=False)


def no_leakage(grader, tasks):
    cells = [START, *(f"# Task {number}\n{code}" for number, code in enumerate(tasks, 1))]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    verdicts = {finding.id: finding for finding in grader.grade(notebook, "student")[0].invariants}
    assert verdicts["test_once"].status == "pass", verdicts["test_once"].message
    return verdicts["no_leakage"].status


@pytest.mark.parametrize("kind", KINDS)
def test_statistics_of_the_training_rows_pass_and_those_of_the_test_rows_fail(executor, tmp_path, kind):
    write, load, prepare, leaking, test = KINDS[kind]
    sound, leak = ([load, prepare.format(rows) + FIT, test] for rows in ("X_train", leaking))
    grader = grader_of(executor, tmp_path, write(tmp_path), sound)
    assert (no_leakage(grader, sound), no_leakage(grader, leak)) == ("pass", "fail")


COMPETITION = (
    CHECKS.partition("@graded(3)")[0]
    + """
import pandas as pd
from pathlib import Path
from autograder.checks import ask, saved_file
ROWS = pd.read_csv(Path(__file__).parents[2] / "test.csv")[["a", "b"]]

@graded(3, content=saved_file("out.csv"), predicted=ask("model(design(rows))", rows=ROWS))
def submitted(content, predicted):
    "Both are there"
"""
)
WRITE = 'test[["id"]].assign(y=model(design(X_test)){}){}.to_csv("out.csv")'


def test_a_written_file_is_watched_and_an_asks_own_rows_are_not(executor, tmp_path):
    def tasks(rows, order=""):
        return [FILES.format(drop=""), SCALED.format(rows) + FIT, WRITE.format("", order)]

    grader = grader_of(
        executor, tmp_path, two_files(False, gaps=True)(tmp_path), tasks("X_train"), COMPETITION
    )
    assert no_leakage(grader, tasks("X_train", '.sort_values("y")[["y", "id"]]')) == "pass"
    assert no_leakage(grader, tasks(BOTH)) == "fail"


def test_the_labels_and_errors_beside_written_predictions_may_move(executor, tmp_path):
    def tasks(more):
        return [FILES.format(drop=""), SCALED.format("X_train") + FIT, f"{NUMBERS}\n{WRITE.format(more, '')}"]

    grader = grader_of(executor, tmp_path, two_files(True)(tmp_path), tasks(""), COMPETITION)
    assert no_leakage(grader, tasks(", truth=test.y, error=test.y - predictions")) == "pass"


def test_class_labels_may_be_written_in_another_order(executor, tmp_path):
    def tasks(write):
        return [FILES.format(drop=""), SCALED.format("X_train") + FIT, write]

    dataset = two_files(False, classes=True)(tmp_path)
    grader = grader_of(executor, tmp_path, dataset, tasks(WRITE.format(" > 0.5", "")), COMPETITION)
    shuffled = WRITE.format(" > 0.5", ".sample(frac=1, random_state=0)")
    assert no_leakage(grader, tasks(f"{CLASSES}\n{shuffled}")) == "pass"


def test_a_notebook_may_sort_and_merge_its_rows_by_their_ids(executor, tmp_path):
    dataset = two_files(False, classes=True)(tmp_path)
    for name, ids in (("train", np.flatnonzero(np.arange(300) % 3)), ("test", np.arange(0, 300, 3))):
        pd.read_csv(tmp_path / f"{name}.csv").assign(id=ids).to_csv(tmp_path / f"{name}.csv", index=False)
    tasks = [FILES.format(drop=""), SCALED.format("X_train") + FIT]
    grader = grader_of(executor, tmp_path, dataset, [*tasks, WRITE.format(" > 0.5", "")], COMPETITION)
    assert no_leakage(grader, [*tasks, WRITE.format(" > 0.5", '.merge(test.id).sort_values("id")')]) == "pass"
