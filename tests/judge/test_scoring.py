import textwrap

import pytest

from autograder.course.checks import load_checks
from autograder.judge.recorded_run import RecordedRun
from autograder.judge.run import Run
from autograder.model.errors import CourseError
from autograder.model.results import Finding, TaskResult, charge
from tests.support.method import SPLIT, TEST, judge_for, lab, run_lab

CHECKS = """
import numpy as np
from autograder.checks import ask, close, graded

@graded(1)
def seed(y_test, solution):
    "Seed"
    assert close(y_test, solution.y_test), "Use seed 0."

@graded(1, weight=3)
def share(X_test):
    "Share"
    return len(X_test) == 60

@graded(2, twice=ask("double(x)", x=np.arange(3)))
def doubles(twice, solution):
    "Doubles"
    np.testing.assert_allclose(twice, solution.twice + 0.0)

@graded(3)
def predictions(pred, model, X_test, run):
    "Predictions"
    assert len(X_test) == len(pred)
    assert any(close(pred, made.output) for made in run.fit_of(model).predictions), "Call predict."

@graded(4)
def table(results):
    "Table"
    assert results["rmse"].loc[0, 0] > 0
"""
RIGHT = {"work": "def double(x): return 2 * x", "after": "results = {'rmse': pd.DataFrame([[1]])}"}


@pytest.fixture
def grade(tmp_path):
    def graded(source=CHECKS, **code):
        (tmp_path / "checks.py").write_text(textwrap.dedent(source))
        checks = load_checks(tmp_path / "checks.py", lab())
        judge = judge_for(tmp_path, lab(), checks, run_lab(lab(), checks, **RIGHT))
        return judge(run_lab(lab(), checks, **{**RIGHT, **code}))

    return graded


def scores(result):
    return [task.score for task in result.tasks]


def test_right_work_gets_every_point(grade):
    assert (scores(result := grade()), result.score) == ([10, 10, 10, 10], 40)


def test_another_seed_costs_one_check_once(grade):
    assert scores(grade(split=SPLIT.replace("state=0", "state=1"))) == [7.5, 10, 10, 10]


def test_a_broken_rule_costs_half_of_its_task(grade):
    result = grade(before="X = StandardScaler().fit_transform(X)")
    assert (scores(result), result.tasks[0].penalty) == ([5, 10, 10, 10], 5)


def test_a_name_reused_later_costs_nothing(grade):
    assert (
        scores(grade(test="model = Ridge().fit(X_dev, y_dev); pred = model.predict(X_test); X_test = 0"))
        == [10] * 4
    )


def test_work_under_a_deleted_heading_is_found_in_the_task_above():
    evidence = run_lab(lab(), work=TEST, test="")
    assert not Run(RecordedRun(lab(), evidence), []).predictions(3)
    evidence.log.cells = [cell for cell in evidence.log.cells if cell.task != "3"]
    assert [made.name for made in Run(RecordedRun(lab(), evidence), []).predictions(3)] == ["Ridge"]


def test_typed_in_predictions_earn_nothing(grade):
    [check] = grade(test="model = Ridge().fit(X_dev, y_dev); pred = y_test").tasks[2].checks
    assert (check.score, check.message) == (0, "Call predict.")


@pytest.mark.parametrize(
    ("after", "message"),
    [
        ("", "`results` was not defined"),
        ("results = ...", "`results` was not defined"),
        ("results = {}", "missing from `results`"),
        ("results = 3", "type or shape of `results`"),
        ("results = {'rmse': pd.Series([1])}", "type or shape of `results`"),
    ],
)
def test_an_odd_value_fails_its_check_with_a_reason(grade, after, message):
    [check] = grade(after=after).tasks[3].checks
    assert not check.passed and message in check.message


def test_feedback_does_not_give_away_expected_values(grade):
    [check] = grade(work="def double(x): return 3 * x").tasks[1].checks
    assert check.message == "This is not the result that the task asks for."


def test_an_error_in_the_students_function_is_named(grade):
    [check] = grade(work="def double(x): return x.nothing").tasks[1].checks
    assert "AttributeError" in check.message


def test_a_fault_in_a_check_is_not_a_zero(grade):
    with pytest.raises(CourseError, match="share raised NameError in line 13"):
        grade(CHECKS.replace("return len(X_test)", "return size(X_test)"))


def test_two_rules_broken_in_a_task_cost_the_dearer_and_a_dismissal_refunds():
    task = TaskResult(id="1", score=8, max_score=10)
    broken = [
        Finding(id=name, status="fail", message="", task="1", cost=cost)
        for name, cost in (("a", 0.5), ("b", 0.2))
    ]
    [charged] = charge([task], broken)
    assert (charged.score, charge([charged], [])[0].score) == (3, 8)
