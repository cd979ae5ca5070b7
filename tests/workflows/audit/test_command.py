import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from sklearn.datasets import load_wine

from autograder.model.errors import AutograderError
from autograder.workflows.audit import running
from tests.support.command import autograder

START = """
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
X = pd.read_csv("/content/wine.csv")
y = X.pop("target")
"""
LEAK = "X = StandardScaler().fit_transform(X)"
SCORE = "a, b, ya, yb = train_test_split(X, y, random_state=0)\nGaussianNB().fit(a, ya).score(b, yb)"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("given", "class/late"):
        (tmp_path / name).mkdir(parents=True)
    load_wine(as_frame=True).frame.to_csv("given/wine.csv", index=False)
    return tmp_path


def write(path, *sources):
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources))), path)


def test_a_sound_notebook_exits_0_with_invariants_as_in_a_result(folder):
    write("sound.ipynb", START, SCORE)
    code, printed = autograder("audit", "sound.ipynb", "--data", "given", "--json")
    found = json.loads(printed)
    assert (code, found["complete"], found["configurations"]) == (0, True, 1)
    assert {f["id"]: (f["status"], f["cell"]) for f in found["invariants"]} == dict.fromkeys(
        ("split_disjoint", "no_leakage", "test_once", "search_budget"), ("pass", None)
    )
    assert "Timeline" in (folder / "audit/sound.html").read_text("utf-8")


def test_a_broken_notebook_is_audited_as_far_as_it_ran(folder):
    write("leaky.ipynb", START, LEAK, SCORE, "raise ValueError('[red]<b>no</b>')")
    code, printed = autograder("audit", "leaky.ipynb", "--data", "given", "--out", "pages")
    assert code == 1
    assert "FAIL no_leakage Cell 2 fitted StandardScaler on 178 rows" in printed
    assert "To fix: Split first." in printed
    assert "Cell 4 stopped with ValueError: [red]<b>no</b>. The audit covers only what ran." in printed
    assert "<b>no</b>" not in (folder / "pages/leaky.html").read_text("utf-8")


def test_a_folder_gives_every_notebook_a_result(folder):
    write("class/sound.ipynb", START, SCORE)
    write("class/late/leaky.ipynb", START, LEAK, SCORE)
    (folder / "class/empty.ipynb").touch()
    code, printed = autograder("audit", "class", "--data", "given", "--json")
    found = json.loads(printed)
    assert code == 1
    assert [(n["notebook"], n["status"], n["failed"]) for n in found["notebooks"]] == [
        ("empty", "unreadable", False),
        ("late/leaky", "audited", True),
        ("sound", "audited", False),
    ]
    assert [f["notebook"] for f in found["invariants"] if f["status"] == "fail"] == ["late/leaky"]
    assert (folder / "audit/late/leaky.html").exists()


def test_a_fault_of_the_audit_is_no_verdict_and_spares_the_rest(folder, monkeypatch):
    write("class/one.ipynb", "1")
    (folder / "class/two.ipynb").write_text("{")
    monkeypatch.setattr(running, "audit", lambda evidence, name: 1 / 0)
    code, printed = autograder("audit", "class")
    assert code == 2
    assert "ZeroDivisionError" in printed
    assert "2 notebooks: 0 broke a rule, 0 more to review, 0 ran only in part, 2 not audited." in printed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.ipynb"], "does not exist"),
        (["class"], "holds no .ipynb file"),
        (["given/wine.csv"], "cannot be read"),
        (["given/wine.csv", "--data", "absent"], "--data names a folder"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(AutograderError, match=words):
        autograder("audit", *arguments)
