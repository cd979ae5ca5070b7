"""Released to students. These checks guide, and carry no points."""

from autograder.checks import public


@public(1)
def parts_line_up(X_train, X_test, y_train, y_test):
    """Each part has a target for every row"""
    assert len(X_train) == len(y_train), "Mind the order: X_train, X_test, y_train, y_test."
    assert len(X_test) == len(y_test), "X_test and y_test differ in length."


@public(3)
def one_score_a_row(scores, y_test):
    """There is one score for each test row"""
    assert len(scores) == len(y_test), "Score the test rows, and only those."
    assert getattr(scores, "ndim", 1) == 1, "Keep only the column of class 1."


@public(4)
def two_by_two(confusion):
    """confusion has a row for each class"""
    assert len(confusion) == 2, "There are two classes."
