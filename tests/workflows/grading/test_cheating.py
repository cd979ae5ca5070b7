"""What interference comes to in the gradebook, through the real command."""

import json

import pytest

from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.model.errors import AutograderError
from tests.support.classroom import cli, submission, write_files
from tests.support.course import make_course

FIT = "slopes = model.coef_"


def test_tampering_holds_the_total_back_and_fake_results_earn_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    course, out = make_course(tmp_path / "course"), tmp_path / "out"
    notebooks = {
        "honest.ipynb": submission(course, answer=ANSWER_PLACEHOLDER),
        "patches.ipynb": submission(
            course, (FIT, f"{FIT}\ntype(model).fit = print"), answer=ANSWER_PLACEHOLDER
        ),
        "prints.ipynb": submission(
            course, (FIT, "print('{\"score\": 12}', 'All tests passed')"), answer=ANSWER_PLACEHOLDER
        ),
    }
    write_files(tmp_path / "class", notebooks)
    cli("grade", "tiny", tmp_path / "class", "--out", out, "--course", course.root)

    honest, patches, prints = (
        json.loads((out / name[:-6] / "result.json").read_text()) for name in notebooks
    )
    assert (honest["score"], honest["final"]) == (10, True)
    assert prints["score"] < 10
    assert [f["id"] for f in patches["invariants"] if f["status"] == "review"] == ["record_intact"]
    assert not patches["final"]
    write_files(tmp_path, {"canvas.csv": "Student,ID,Section,A line (7)\nhonest,1,A,\npatches,2,A,\n"})
    with pytest.raises(AutograderError, match="review.*patches"):
        cli("export", out, tmp_path / "canvas.csv")
