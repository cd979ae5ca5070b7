"""Every distinct mistake is reported, and a rule costs once."""

import pytest

from autograder.model.events import Gap
from autograder.model.results import TaskResult, charge
from tests.support.method import SPLIT, judge_for, lab, run_lab

SCALER = "X = pd.DataFrame(StandardScaler().fit_transform(X), columns=features)"
ON_ALL_ROWS = "Ridge().fit(X, y).predict(X_test)"


@pytest.fixture
def found(tmp_path):
    def findings(rule, assignment=None, gaps=(), **code):
        evidence = run_lab(assignment := assignment or lab(), **code)
        evidence.log.events += gaps
        judge = judge_for(tmp_path, assignment)
        return [f for f in judge.findings(judge.recorded(evidence)) if f.id == rule]

    return findings


def penalties(findings, statuses):
    decided = [f.model_copy(update={"status": s}) for f, s in zip(findings, statuses, strict=True)]
    tasks = [TaskResult(id=task, score=10, max_score=10) for task in "1234"]
    return [task.penalty for task in charge(tasks, decided)]


def test_a_second_leak_costs_only_once_the_first_is_dismissed(found):
    leaks = found("no_leakage", before=SCALER, test=ON_ALL_ROWS)
    assert [(leak.task, leak.status) for leak in leaks] == [("1", "fail"), ("3", "fail")]
    assert penalties(leaks, ["fail", "fail"]) == [5, 0, 0, 0]
    assert penalties(leaks, ["pass", "fail"]) == [0, 0, 5, 0]


def test_two_leaks_in_one_task_are_both_told(found):
    [leak] = found("no_leakage", before=f"{SCALER}\nX = PCA(3).fit_transform(X)")
    assert "fitted StandardScaler on 300 rows" in leak.message and "fitted PCA on 300 rows" in leak.message


def test_one_leak_that_feeds_many_models_is_told_once(found):
    [leak] = found("no_leakage", before=SCALER, work="cross_val_score(Ridge(), X_dev, y_dev)")
    assert leak.message == (
        "Cell 2 fitted StandardScaler on 300 rows, 60 of them test rows. That fed the Ridge scored in cell 3."
    )


def test_a_search_on_all_rows_is_one_mistake(found):
    search = "GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {'ridge__alpha': [1, 2]})"
    [leak] = found("no_leakage", test=f"{search}.fit(X, y).predict(X_test)")
    assert leak.message == "Cell 4 fitted GridSearchCV on 300 rows, 60 of them test rows."


def test_an_early_look_does_not_hide_a_second_model(found):
    look = "Ridge({}).fit(X_dev, y_dev).predict(X_test)".format
    assert [f.task for f in found("test_once", work=look(2))] == ["2"]
    assert [f.task for f in found("test_once", work=look(2), after=look(3))] == ["2", "4"]


def test_shared_rows_do_not_hide_missing_ones(found):
    split = (
        f"{SPLIT}\nX_dev, y_dev = pd.concat([X_dev[40:], X_test[:9]]), pd.concat([y_dev[40:], y_test[:9]])"
    )
    [finding] = found("split_disjoint", split=split)
    assert "stood among both" in finding.message and "left out" in finding.message


def test_a_shuffled_split_does_not_hide_shuffled_folds(found):
    work = "cross_val_score(Ridge(), X_dev, y_dev)"
    split, folds = found("time_order", lab(time_order={}), work=work)
    assert (split.task, folds.task, folds.message.count("trained")) == ("1", "2", 1)


def test_tampering_above_the_first_task_costs_that_task_once_upheld(found):
    gaps = [Gap(cell=1, reason="One.", tampering=True), Gap(cell=4, task="3", reason="Two.", tampering=True)]
    findings = found("record_intact", gaps=gaps)
    assert penalties(findings, ["fail", "review"]) == [10, 0, 0, 0]
    assert penalties(findings, ["pass", "fail"]) == [0, 0, 10, 0]


def test_a_stored_finding_with_no_task_costs_the_first(found):
    [finding] = found("record_intact", gaps=[Gap(cell=1, reason="One.", tampering=True)])
    assert penalties([finding.model_copy(update={"task": None})], ["fail"]) == [10, 0, 0, 0]
