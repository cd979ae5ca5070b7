"""What a check may return or raise, and which value of a name it is given."""

import pytest

from autograder.course.checks import load_checks
from autograder.model.errors import CourseError
from tests.support.method import judge_for, lab, run_lab

SOLUTION = {
    "work": "best = 3; results = {'ridge_alpha_10': 0.5}",
    "test": "best = 4",
    "after": "total = best",
}


@pytest.fixture
def judged(tmp_path):
    """The judge and a student's evidence. Each body is the one check of its task, and others pass."""

    def make(bodies, solution=SOLUTION, **code):
        lines = ["import numpy as np", "from autograder.checks import credit, graded"]
        for task in (1, 2, 3, 4):
            names, body = bodies.get(task, ("", "pass"))
            lines += [f"@graded({task})", f"def check_{task}({names}):", "    'Title'", f"    {body}"]
        (tmp_path / "checks.py").write_text("\n".join(lines))
        checks = load_checks(tmp_path / "checks.py", lab())
        judge = judge_for(tmp_path, lab(), checks, run_lab(lab(), checks, **solution))
        return judge, run_lab(lab(), checks, **{**solution, **code})

    return make


@pytest.fixture
def grade(judged):
    def result(*arguments, **code):
        judge, evidence = judged(*arguments, **code)
        return judge(evidence)

    return result


def scores(result):
    return [task.score for task in result.tasks]


POSITIVE = ("best", "return best > 0")


@pytest.mark.parametrize("answer", ["best = 4", "best = 3", "best += 1"])
@pytest.mark.parametrize("wrong", ["best = -1", "best = ...", "del best"])
def test_an_earlier_value_does_not_excuse_a_wrong_answer(grade, answer, wrong):
    solution = {**SOLUTION, "test": answer, "after": ""}
    assert scores(grade({2: POSITIVE, 3: POSITIVE}, solution, test=wrong)) == [10, 10, 0, 10]


def test_an_earlier_value_does_not_excuse_a_wrong_change_in_place(grade):
    check = ("results", "return min(results.values()) > 0")
    solution = {**SOLUTION, "test": "results['b'] = 1", "after": ""}
    assert scores(grade({2: check, 3: check}, solution, test="results['b'] = -1")) == [10, 10, 0, 10]


def test_a_reused_name_is_read_from_the_task_that_last_asked_for_it(grade):
    checks = {2: POSITIVE, 3: POSITIVE, 4: ("best, total", "return total == best")}
    assert scores(grade(checks, after="total = best; best = 99")) == [10, 10, 10, 10]
    assert scores(grade(checks, after="total = 3; best = 99")) == [10, 10, 10, 0]


def test_a_cell_that_ends_a_task_early_does_not_pass_on_the_earlier_value(grade):
    test = "pass\n# Task 2\npass\n# Task 3\nbest = -1"
    assert scores(grade({2: POSITIVE, 3: POSITIVE}, test=test)) == [10, 10, 0, 10]


@pytest.mark.parametrize(
    ("returned", "score"),
    [("None", 10), ("np.True_", 10), ("False", 0), ("credit(1)", 10), ("credit(np.float32(0), 'No.')", 0)],
)
def test_what_a_check_may_return(grade, returned, score):
    assert scores(grade({1: ("", f"return {returned}")}))[0] == score


def test_credit_earns_its_share_and_survives_a_rescoring(judged):
    judge, evidence = judged({1: ("", "return credit(0.25, 'Nearly.')")})
    result = judge(evidence)
    [check] = result.tasks[0].checks
    assert (check.score, check.passed, check.message) == (2.5, False, "Nearly.")
    assert judge.rescore(evidence, result, unchanged="1234") == result


@pytest.mark.parametrize("share", ["1.5", "-0.1", "np.nan", "'half'", "np.ones(2)"])
def test_a_share_outside_0_to_1_is_named_with_its_line(grade, share):
    with pytest.raises(CourseError, match="checks.py, line 6: The check check_1 .* from 0 to 1"):
        grade({1: ("", f"return credit({share}, 'x')")})


@pytest.mark.parametrize("returned", ["0.615", "1", "'ok'", "np.ones(3) > 0", "[]", "(0.5, 'Half.')"])
def test_any_other_result_is_the_authors_error(grade, returned):
    with pytest.raises(CourseError, match="The check check_1 "):
        grade({1: ("", f"return {returned}")})


@pytest.mark.parametrize(
    "body",
    [
        "return results[next(iter(solution.results))] > 0",
        "return results['ridge_alpha_10'] > 0",
        "return results == solution.results or int(next(iter(solution.results)))",
        "np.testing.assert_equal(results, solution.results)",
    ],
)
def test_no_text_of_an_error_reaches_the_student(grade, body):
    result = grade({2: ("results, solution", body)}, work="results = {'other': 1}")
    assert scores(result)[1] == 0 and "ridge_alpha" not in result.model_dump_json()


@pytest.mark.parametrize(
    "fault", ["results['ridge_alpha10']", "open(next(iter(solution.results)))", "exit()"]
)
def test_a_typo_on_a_path_that_the_solution_skips_is_the_authors_error(grade, fault):
    check = ("results, solution", f"return results['ridge_alpha_10'] == 0.5 or {fault} > 0")
    with pytest.raises(CourseError, match="check_2 raised .* in line 10") as raised:
        grade({2: check}, work="results = {'ridge_alpha_10': 0.6}")
    assert "ridge_alpha" not in str(raised.value)


def test_the_author_reads_the_error_that_the_solution_meets(judged, tmp_path):
    _, evidence = judged({2: ("results", "return results['ridge_alpha10'] > 0")})
    judge = judge_for(tmp_path, lab(), load_checks(tmp_path / "checks.py", lab()), evidence)
    assert "KeyError in line 10 of checks.py: 'ridge_alpha10'" in judge(evidence).tasks[1].checks[0].message


def test_a_rule_that_saw_nothing_of_a_task_with_points_asks_a_person(judged, tmp_path):
    assignment = lab(search_budget={"limit": 4, "own_limits": {2: 1}})
    results, evidence = [], judged({})[1]
    for body in ("return True", "return False"):
        judged({2: ("", body)})
        judge = judge_for(tmp_path, assignment, load_checks(tmp_path / "checks.py", assignment))
        results.append(judge(evidence))
    assert [next(f.status for f in r.invariants if f.task == "2") for r in results] == ["review", "not_run"]
    assert judge.rescore(evidence, results[0], unchanged="134") == results[1]
