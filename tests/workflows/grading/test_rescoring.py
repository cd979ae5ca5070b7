"""A regrade skips what a change cannot have moved, and must still give what judging afresh gives."""

import pytest

from autograder.model.notebook import read_notebook
from autograder.workflows.grading import scheduler
from autograder.workflows.grading.check_keys import task_keys
from autograder.workflows.grading.course_grader import CourseGrader
from tests.support.classroom import cli, read_rows, submission, write_files
from tests.support.course import CHECKS, CONFIG, make_course

HELPED = CHECKS.replace("error < 1,", "error < most(),") + "\n\ndef most():\n    return 1\n"


def keys(tmp_path, checks):
    course = make_course(tmp_path, checks=checks)
    return task_keys(checks.encode(), course.checks(course.assignment("tiny")))


@pytest.mark.parametrize(
    ("old", "new", "touched"),
    [
        ("return 1", "return 1  # a remark", set()),
        ("return 1", "return 2", {"3"}),
        ("rel=0.1", "rel=0.2", {"2"}),
        ("@graded(1)", "@graded(1, weight=2)", {"1"}),
        ("import close, graded", "import close, graded\nLIMIT = 3", {"1", "2", "3"}),
    ],
)
def test_an_edit_touches_the_tasks_that_can_reach_it(tmp_path, old, new, touched):
    before, after = keys(tmp_path, HELPED), keys(tmp_path, HELPED.replace(old, new))
    assert {task for task in before if before[task] != after[task]} == touched


@pytest.mark.parametrize(
    "outside", ["float(open('most.txt').read())", "pd.read_csv('most.csv')", "import rubric"]
)
def test_checks_that_read_something_else_always_run(tmp_path, outside):
    assert keys(tmp_path, HELPED.replace("return 1", outside)) == {}


@pytest.mark.parametrize(
    "change",
    [
        {"config": CONFIG.replace("Fit, points: 4", "Line, points: 7")},
        {"config": CONFIG.replace("no_leakage: {}", "no_leakage: {cost: 1}")},
        {
            "config": CONFIG.replace("        points: 2", "        points: 4").replace(
                "points: 1}", "points: 2}"
            )
        },
        {"checks": CHECKS.replace("rel=0.1", "rel=1e-9")},
        {
            "checks": CHECKS
            + '\n\n@graded(2, weight=2)\ndef two(slopes):\n    """Two"""\n    assert len(slopes) == 2\n'
        },
    ],
)
def test_the_short_way_agrees_with_the_long(course, runs, change):
    first = CourseGrader(course, course.assignment("tiny"), runs)
    before, evidence = first.grade(
        read_notebook(submission(course, ("fit(X_train, y_train)", "fit(X, y)"))), "one"
    )
    changed = make_course(course.root, **change)
    second = CourseGrader(changed, changed.assignment("tiny"), runs)
    assert second.rejudge(evidence, before, first.score_key) == second.judge(evidence) != before


def test_a_regrade_in_worker_processes_survives_a_faulty_check(course, runs, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "WORTH_FORKING", 2)
    files = {"one.ipynb": submission(course), "two.ipynb": submission(course, ("model.coef_", "[0, 0]"))}
    cli(
        "grade",
        "tiny",
        write_files(tmp_path / "class", files),
        "--out",
        tmp_path / "out",
        "--course",
        course.root,
    )
    for checks, totals in [
        (CHECKS.replace('"The slopes are off."', "misspelt"), ["10", ""]),
        (CHECKS, ["10", "6"]),
    ]:
        make_course(course.root, checks=checks)
        assert "0 had to run again" in cli("regrade", tmp_path / "out", "--workers", 2)
        assert [row["total"] for row in read_rows(tmp_path / "out/scores.csv")] == totals
