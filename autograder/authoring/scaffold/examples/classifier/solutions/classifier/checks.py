"""Graded checks. From task 2 on they work from the student's own values, so that a mistake costs once."""

import numpy as np
from sklearn.metrics import confusion_matrix, roc_auc_score

from autograder.checks import ask, close, graded, numbers


@graded(1)
def stratified_split(y_train, y_test):
    """30% of each class is held out"""
    training, test = numbers(y_train), numbers(y_test)
    for label in (0, 1):
        held, rest = (test == label).sum(), (training == label).sum()
        assert abs(held - 0.3 * (held + rest)) <= 1, "Use test_size=0.3, and stratify by the target."


@graded(2)
def classes_are_balanced(model, y_train, run):
    """model is a scaled logistic regression that weights both classes alike"""
    assert model.chain[0].is_a("StandardScaler"), "model does not start with a StandardScaler."
    assert model.final.is_a("LogisticRegression"), "model does not end in a LogisticRegression."
    assert run.fit_of(model), "model is not fitted."
    weights, counts = model.final.class_weight, np.bincount(numbers(y_train).astype(int))
    by_hand = isinstance(weights, dict) and close(
        weights.get(0, 1) * counts[0], weights.get(1, 1) * counts[1], rel=0.1
    )
    assert weights == "balanced" or by_hand, "The failures count for less than the sound pumps."


@graded(3, wanted=ask("model.predict_proba(X_test)[:, 1]"))
def scores_are_probabilities(scores, wanted):
    """scores are your model's probabilities of failure"""
    assert close(scores, wanted), "A ROC curve needs the probability of class 1, and not the predicted class."


@graded(3)
def area_matches_scores(auc, fpr, tpr, scores, y_test):
    """auc is the area under the ROC curve of your scores"""
    wanted = roc_auc_score(numbers(y_test), numbers(scores))
    assert close(auc, wanted), "That is not the area under the curve of your scores."
    area = abs(np.trapezoid(numbers(tpr), numbers(fpr)))
    assert close(area, wanted, margin=0.02), "fpr and tpr are not the rates of your scores. Are they swapped?"


def counted_errors(scores, y_test):
    return confusion_matrix(numbers(y_test).astype(int), (numbers(scores) > 0.5).astype(int))


@graded(4)
def confusion_matches_scores(confusion, scores, y_test):
    """confusion counts the test rows by true and predicted class"""
    assert close(confusion, counted_errors(scores, y_test)), "The counts differ. True classes are the rows."


@graded(4)
def recall_of_the_rare_class(recall, scores, y_test):
    """recall is the share of the failures that were found"""
    missed, found = counted_errors(scores, y_test)[1]
    assert close(recall, found / (missed + found)), "Count among the pumps that did fail."
