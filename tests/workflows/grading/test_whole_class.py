"""The real command in real processes, from the download to the upload."""

import csv
import json
import os
import subprocess
import sys
import time
import zipfile

import pytest

from autograder.gradebook.book import Gradebook
from tests.support.classroom import cli, read_rows, submission, write_files, zipped
from tests.support.course import CHECKS, make_course

TOO_STRICT = CHECKS.replace(
    "(slopes, solution):", "(slopes, solution):\n    'The slopes fit'\n    assert type(slopes) is not list"
)
CLASS = range(1, 7)


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    started = []

    def run(path):
        arguments = ["grade", "tiny", path, "--out", tmp_path / "out", "--course", tmp_path / "course"]
        command = [sys.executable, "-m", "autograder", *arguments, "--workers", "1"]
        started.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


def test_download_grade_kill_resume_mark_fix_regrade_export(tmp_path, start):
    course, out = make_course(tmp_path / "course", checks=TOO_STRICT), tmp_path / "out"
    edits = {
        2: [("model.coef_", "list(model.coef_)")],
        3: [("model.coef_", "__import__('time').sleep(3) or model.coef_")],
    }
    uploads = {
        f"student{n}_10{n}_900{n}_tiny.ipynb": submission(
            course, *edits.get(n, []), answer=f"It is answer {n}."
        )
        for n in CLASS
    }
    gradebook = "Student,ID,Section,A line (7)\nPoints Possible,,,12\n" + "".join(
        f"S{n},10{n},A,\n" for n in CLASS
    )
    write_files(tmp_path, {"submissions.zip": zipped(uploads), "canvas.csv": gradebook})

    first = start(tmp_path / "submissions.zip")
    while len(list(out.glob("*/result.json"))) < 2:
        assert first.poll() is None
        time.sleep(0.02)
    first.kill()
    first.wait()
    with Gradebook.open(out) as book:
        assert book.attempts.progress()["graded"] >= 2 and book.attempts.progress()["pending"]

    both = [start(tmp_path / "submissions.zip") for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    with Gradebook.open(out) as book:
        assert book.attempts.progress() == {"graded": 6}
        assert sum(change.what.startswith("Graded") for change in book.history()) == 6
    assert [row["total"] for row in read_rows(out / "scores.csv")] == ["10", "6", "10", "10", "10", "10"]

    cli("marks", "export", out, tmp_path / "marks.csv")
    rows = read_rows(tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(
            row | {"score": f"1,{n}", "comment": f"Comment {n}"} for n, row in enumerate(rows, 1)
        )
    cli("marks", "import", out, tmp_path / "marks.csv")

    make_course(course.root)
    said = cli("regrade", out)
    assert "0 had to run again" in said and "1 score moved" in said and "student2_102" in said

    cli("export", out, tmp_path / "canvas.csv")
    assert [row["A line (7)"] for row in read_rows(out / "upload-canvas.csv")[1:]] == [
        f"11.{n}0" for n in CLASS
    ]
    with zipfile.ZipFile(out / "feedback.zip") as feedback:
        for n in CLASS:
            assert f"Comment {n}" in feedback.read(f"student{n}_10{n}_900{n}_feedback.ipynb").decode()
            assert json.loads((out / f"student{n}_10{n}/result.json").read_text())["final"]


@pytest.mark.slow
def test_a_notebook_cannot_read_the_solution_the_class_or_the_gradebook(tmp_path, start):
    course = make_course(tmp_path / "course")
    (tmp_path / "cache/autograder/solutions").mkdir(parents=True)  # The notebook may run before the solution.
    secrets = ["course/solutions/tiny/solution.py", "class/other.ipynb", "out/gradebook.sqlite"]
    probe = f"""model.coef_
import os
for attempt, path in [*((open, p) for p in {secrets}), (os.scandir, "cache/autograder/solutions")]:
    try:
        attempt({str(tmp_path)!r} + "/" + path)
    except PermissionError:
        print("re" + "fused")"""
    write_files(
        tmp_path / "class", {"probe.ipynb": submission(course, ("model.coef_", probe)), "other.ipynb": "{}"}
    )
    assert start(tmp_path / "class").wait() == 0
    with Gradebook.open(tmp_path / "out") as book:
        cells = book.attempts.evidence(book.attempts.counted("probe")).log.cells
    assert "".join(output.data for cell in cells for output in cell.outputs).count("refused") == 4
