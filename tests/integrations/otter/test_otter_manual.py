"""What an Otter zip does not hold: manual questions, a deadline, and the student's other files."""

import subprocess
import sys

import nbformat
import pytest

from autograder.integrations.otter.manual import read_manual_questions
from autograder.model.errors import CourseError
from tests.support.classroom import cli, read_rows, write_files, zipped
from tests.support.nbgrader import cell, stripped, text, written
from tests.support.otter import result_of, scores_of
from tests.support.otter_master import homework, master, question

LISTED = """\
course: Old course
assignments:
  - id: hw
    source: dist/autograder/*.zip
    notebook: {notebook}
    deadline: {{due: 2027-03-01T12:00:00Z, penalty_per_day: 0.1}}
"""


def test_a_master_gives_the_questions_with_their_points_and_model_answers(tmp_path):
    why, show = read_manual_questions(homework(tmp_path), {}).tasks
    assert [(task.id, task.points) for task in (why, show)] == [("why", 3), ("show", 1)]
    assert "two of the numbers are odd" in why.written.guide and "square(9)" in show.written.guide


def test_a_question_with_no_points_and_a_wrong_file_are_refused(tmp_path):
    path = master(tmp_path, question("why", "Why?", text("Because."), manual=True))
    with pytest.raises(CourseError, match="what the manual question `why` is worth"):
        read_manual_questions(path, {})
    path.write_text(written([cell("x = 1")]))
    with pytest.raises(CourseError, match="has no manual question"):
        read_manual_questions(path, {})


@pytest.mark.slow
def test_tests_marks_and_lateness_make_one_total(tmp_path):
    homework(tmp_path)
    subprocess.run([sys.executable, "-m", "otter", "assign", "hw.ipynb", "dist"], cwd=tmp_path, check=True)
    blank, cells = (nbformat.read(tmp_path / "dist/student/hw.ipynb", 4).cells for _ in range(2))
    answers = ["from mine import total", "One and three are odd.", "def square(n): return n**2", "square(5)"]
    places = [one for one in cells if "..." in one.source or "your answer here" in one.source]
    for place, answer in zip(places, answers, strict=True):
        place.source = answer
    own = {"mine.py": "import numpy\ntotal = numpy.loadtxt('mine.txt').sum()", "mine.txt": "6"}
    handed_in = {
        "class/whole.zip": zipped({"hw.ipynb": written(cells), **own}),
        "class/stripped.zip": zipped({"hw.ipynb": written(stripped(cells)), **own}),
        "class/blank.ipynb": written(blank),
        "times.csv": "student,submitted\nwhole,2027-03-01 13:00 +00:00\nstripped,2027-03-01 11:00 +00:00\n",
    }
    write_files(tmp_path, handed_in)
    for notebook, (why, show) in {
        "hw.ipynb": ("why", "show"),
        "dist/student/hw.ipynb": ("manual1", "manual2"),
    }.items():
        write_files(tmp_path, {"grading_config.yml": LISTED.format(notebook=notebook)})
        out = tmp_path / why
        cli(
            "grade",
            "hw",
            tmp_path / "class",
            "--out",
            out,
            "--course",
            tmp_path,
            "--times",
            tmp_path / "times.csv",
        )
        for student in ("whole", "stripped"):
            assert list(scores_of(out, student).items()) == [("q1", 2), (why, None), ("q3", 4), (show, None)]
            found = [task["answer"]["text"] for task in result_of(out, student)["tasks"] if task["answer"]]
            assert found == [answers[1], "```python\nsquare(5)\n```"]
            assert "SECRET" not in (out / student / "feedback.html").read_text()
        assert set(scores_of(out, "blank").values()) == {0}
        rows = {row["student"]: row for row in read_rows(out / "scores.csv")}
        assert [(rows[s]["total"], rows[s]["max_score"]) for s in ("whole", "stripped")] == [
            ("5", "10"),
            ("6", "10"),
        ]
