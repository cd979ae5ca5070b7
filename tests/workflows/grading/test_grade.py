import itertools
import json
import shutil
import threading

import nbformat
import pytest

from autograder.authoring.solution import student_notebook
from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError, CourseError
from autograder.model.notebook import read_notebook
from autograder.workflows.grading.course_grader import CourseGrader
from autograder.workflows.grading.opening import grader_of
from autograder.workflows.grading.scheduler import grade_attempts
from tests.support.classroom import cli, read_rows, submission, write_files, zipped
from tests.support.course import CHECKS, CONFIG, SOLUTION, make_course

LEAK = ("fit(X_train, y_train)", "fit(X, y)")
NEEDS_MODEL = CHECKS + '\n\n@graded(2)\ndef has_model(model):\n    """There is a model"""\n'


@pytest.fixture
def grade(course, runs, tmp_path):
    def run(files=None, *options):
        write_files(tmp_path / "class", files or {})
        return cli(
            "grade", "tiny", tmp_path / "class", "--out", tmp_path / "out", "--course", course.root, *options
        )

    return run


def scores(tmp_path):
    return {row["student"]: row["total"] or row["status"] for row in read_rows(tmp_path / "out/scores.csv")}


def result(tmp_path, student):
    return json.loads((tmp_path / "out" / student / "result.json").read_text())


def test_every_submission_gets_the_fixed_outputs(course, grade, tmp_path):
    said = grade(
        {
            "right.ipynb": submission(course),
            "leak.ipynb": submission(course, LEAK),
            "blank.ipynb": nbformat.writes(student_notebook(course, course.assignment("tiny"))),
            "cut.ipynb": submission(course)[:500],
            "[bold]report.pdf": b"%PDF-1.7",
        }
    )
    assert scores(tmp_path) == {
        "right": "10",
        "leak": "8",
        "blank": "0",
        "cut": "unreadable",
        "[bold]report": "unreadable",
    }
    assert [task["score"] for task in result(tmp_path, "leak")["tasks"]] == [4, 2, 2, None]
    assert result(tmp_path, "cut")["score"] is None and "cut off" in result(tmp_path, "cut")["reason"]
    assert all((tmp_path / "out" / student / "feedback.html").exists() for student in scores(tmp_path))
    assert "[bold]report" in said and "no_leakage" in said


def test_grading_again_runs_only_what_changed(course, grade, runs, tmp_path):
    grade({"one.ipynb": submission(course), "two.ipynb": submission(course)})
    runs.take()
    shutil.rmtree(tmp_path / "out/one")
    grade()
    assert runs.take() == 0 and result(tmp_path, "one")["score"] == 10
    assert "2: 4 to 2" in grade({"two.ipynb": submission(course, LEAK)})
    assert runs.take() == 1
    grade({"two.ipynb": submission(course)})
    assert scores(tmp_path) == {"one": "10", "two": "10"}


def test_an_older_canvas_download_does_not_replace_a_newer(course, grade, tmp_path):
    grade({"one_101_9005_tiny.ipynb": submission(course)})
    shutil.rmtree(tmp_path / "class")
    grade({"one_101_9001_tiny.ipynb": submission(course, LEAK)})
    assert scores(tmp_path) == {"one_101": "10"}


def test_a_fault_of_the_grader_is_no_zero_and_is_tried_again(course, grade, runs, tmp_path):
    runs.faulty = "fit(X, y)"
    grade({"one.ipynb": submission(course), "two.ipynb": submission(course, LEAK)})
    assert scores(tmp_path) == {"one": "10", "two": "grader_error"}
    assert "The disk is full" in (tmp_path / "out/.store/errors.log").read_text()
    runs.faulty = None
    grade()
    assert scores(tmp_path) == {"one": "10", "two": "8"}


def test_changed_points_and_checks_never_leave_a_stale_score(course, grade, runs, tmp_path):
    grade({"one.ipynb": submission(course)})
    runs.take()
    make_course(course.root, config=CONFIG.replace("Split, points: 4", "Split, points: 6"))
    with pytest.raises(AutograderError, match="awaits a regrade: one"):
        cli("export", tmp_path / "out")
    grade()
    assert (runs.take(), scores(tmp_path)) == (0, {"one": "12"})

    make_course(course.root, checks=NEEDS_MODEL)
    said = cli("regrade", tmp_path / "out")
    assert "1 had to run again" in said and "1: 6 to 4" in said
    assert len(result(tmp_path, "one")["tasks"][1]["checks"]) == 2


def test_new_limits_run_again_only_what_stopped(course, grade, runs, tmp_path):
    grade({"one.ipynb": submission(course), "two.ipynb": submission(course, ("model.coef_", "1 / 0"))})
    make_course(course.root, config=CONFIG + "    limits: {cell_seconds: 90}\n")
    assert "1 had to run again" in cli("regrade", tmp_path / "out")


def test_lost_evidence_is_made_again_and_a_moved_course_is_found(course, grade, tmp_path):
    grade({"one.ipynb": submission(course)})
    shutil.rmtree(tmp_path / "out/.store/evidence")
    (tmp_path / "moved").mkdir()
    for name in ("out", "course"):
        (tmp_path / name).rename(tmp_path / "moved" / name)
    said = cli("regrade", tmp_path / "moved/out")
    assert "1 had to run again" in said and "0 scores moved" in said


def test_a_damaged_stored_notebook_moves_no_score_and_the_original_mends_it(course, grade, tmp_path):
    grade({"one.ipynb": submission(course)})
    (stored,) = (tmp_path / "out/.store/notebooks").iterdir()
    whole = stored.read_bytes()
    stored.write_bytes(whole[:500])
    for command in (["status"], ["regrade"], ["regrade", "--rerun"]):
        assert "stored notebook of attempt 1 of 'one' is damaged" in cli(*command, tmp_path / "out")
        assert scores(tmp_path) == {"one": "10"}
    assert "is damaged" not in grade()
    assert {path.read_bytes() for path in stored.parent.iterdir()} == {whole, whole[:500]}
    assert "1 had to run again" in cli("regrade", "--rerun", tmp_path / "out")


def test_damaged_evidence_is_named_and_made_again(course, grade, tmp_path):
    grade({"one.ipynb": submission(course)})
    (stored,) = (tmp_path / "out/.store/evidence").iterdir()
    stored.write_bytes(stored.read_bytes()[:500])
    assert "stored evidence of attempt 1 of 'one' is damaged" in cli("status", tmp_path / "out")
    assert "ran again. The evidence is damaged" in grade()
    assert "is damaged" not in cli("status", tmp_path / "out") and scores(tmp_path) == {"one": "10"}


def test_an_unsound_solution_stops_everything_and_loses_nothing(course, grade, tmp_path):
    grade({"one.ipynb": submission(course)})
    make_course(course.root, checks=CHECKS.replace("(30, 10)", "(20, 20)"))
    with pytest.raises(CourseError, match="A quarter of the rows is held out"):
        cli("regrade", tmp_path / "out")
    assert scores(tmp_path) == {"one": "10"}


def test_without_reuse_a_notebook_runs_beside_the_solution_and_counts_only_if_that_is_sound(
    course, grade, runs, tmp_path, monkeypatch
):
    run, both, started = runs.run, threading.Barrier(2, timeout=60), itertools.count()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    files = {"one.ipynb": submission(course), "two.ipynb": submission(course, LEAK)}
    make_course(course.root, checks=CHECKS.replace("(30, 10)", "(20, 20)"))

    def run_in_pairs(job):
        if next(started) < 2:
            both.wait()
        return run(job)

    monkeypatch.setattr(runs, "run", run_in_pairs)
    with pytest.raises(CourseError, match="A quarter of the rows is held out"):
        grade(files, "--no-reuse", "--workers", "2")
    assert scores(tmp_path) == {"one": "pending", "two": "pending"}


def test_an_upload_is_graded_from_the_folder_alone(course, runs, tmp_path):
    write_files(tmp_path, {"roster.csv": "name,id\nStudent One,501\n"})
    cli("roster", tmp_path / "out", tmp_path / "roster.csv", "--assignment", "tiny", "--course", course.root)
    with Gradebook.open(tmp_path / "out") as book, grader_of(book) as grader:
        book.attempts.add("501", "tiny-submission.zip", zipped({"tiny.ipynb": submission(course, LEAK)}))
        assert [graded.ran for graded in grade_attempts(book, grader, book.attempts.outstanding())] == [True]
    assert result(tmp_path, "501")["score"] == 8


def test_unseeded_code_repeats_for_one_student_and_differs_between_two(course, runs):
    notebook = read_notebook(submission(course, ("model.coef_", "print(X.sample(20).index.tolist())")))
    grader = CourseGrader(course, course.assignment("tiny"), runs)
    first, again, other = (
        [cell.outputs for cell in grader.run(notebook, student).log.cells]
        for student in ("one", "one", "two")
    )
    assert first == again != other


class TestAnotherAssignment:
    OTHER = (
        (
            SOLUTION.replace("LinearRegression", "Ridge")
            .replace("model =", "ridge =")
            .replace("model.", "ridge.")
        )
        .replace("slopes", "weights")
        .replace("error =", "miss =")
        .replace("table", "frame")
    )

    @pytest.fixture
    def notebooks(self, course, tmp_path):
        config = CONFIG + CONFIG[CONFIG.index("  - id: tiny") :].replace("id: tiny", "id: next")
        other = make_course(tmp_path / "other", solution=self.OTHER)
        make_course(course.root, config=config)
        write_files(course.root, {"solutions/next/solution.py": self.OTHER})
        return json.loads(submission(course)), json.loads(submission(other))

    @staticmethod
    def saved(notebook, declared=None):
        cells = [cell | {"metadata": {}} for cell in notebook["cells"]]
        return json.dumps({"cells": cells, "metadata": {"autograder": {"assignment": declared}}})

    def test_it_is_known_by_its_cells(self, notebooks, grade, tmp_path):
        ours, theirs = notebooks
        grade(
            {
                "bare.ipynb": self.saved(ours),
                "reused-file.ipynb": self.saved(ours, "next"),
                "declared.ipynb": self.saved(theirs, "next"),
                "undeclared.ipynb": self.saved(theirs),
                "unrelated.ipynb": self.saved({"cells": [{"cell_type": "code", "source": "print(1)"}]}),
            }
        )
        wrong = dict.fromkeys(["declared", "undeclared", "unrelated"], "wrong_assignment")
        assert scores(tmp_path) == {"bare": "10", "reused-file": "10", **wrong}
        assert "notebook of next" in result(tmp_path, "undeclared")["reason"]

        cli("regrade", tmp_path / "out", "undeclared", "--accept")
        assert scores(tmp_path)["undeclared"] == "4"
