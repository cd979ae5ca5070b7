"""A forest's prediction, by the same sums in the same order, without a joblib task for each tree."""

import sys
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.kernel.fit_cache.unmodified import LIBRARIES


def mean(original: Any, forest: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Stands in for a regressor's `predict` and a classifier's `predict_proba`."""
    is_plain = False
    with suppress(Exception):
        is_plain = len(args) == 1 and not kwargs and _is_plain(forest, original.__name__)
    if not is_plain:
        return original(forest, *args, **kwargs)
    rows = forest._validate_X_predict(args[0])
    if original.__name__ == "predict":
        total, columns = np.zeros(rows.shape[0]), np.s_[:, 0]
    else:
        total, columns = np.zeros((rows.shape[0], forest.n_classes_)), np.s_[:, : forest.n_classes_]  # type: ignore[assignment]
    for tree in forest.estimators_:
        total += tree.tree_.predict(rows)[columns]
    total /= len(forest.estimators_)
    return total


def _is_plain(forest: Any, method: str) -> bool:
    """Whether it has one output, and holds only the library's own trees, of its own shape."""
    trees = sys.modules["sklearn.tree"]
    job = "Regressor" if method == "predict" else "Classifier"
    kinds = getattr(trees, f"DecisionTree{job}"), getattr(trees, f"ExtraTree{job}")
    shape = 1, forest.n_features_in_, getattr(forest, "n_classes_", 1)
    return (
        forest.n_outputs_ == 1
        and not forest.verbose
        and (forest.n_jobs is None or (type(forest.n_jobs) is int and forest.n_jobs != 0))
        and all(
            type(tree) in kinds
            and method not in vars(tree)
            and (tree.n_outputs_, tree.n_features_in_, vars(tree).get("n_classes_", 1)) == shape
            for tree in forest.estimators_
        )
        and LIBRARIES.are_unmodified()
    )
