"""When two estimators have the same configuration, and whether a transformer learns from its rows."""

import math
import numbers
import re
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from autograder.model.values import Described

SEEDS = re.compile(r"random_state|(.*_)?seed|generator")
INCIDENTAL = {
    *("n_jobs", "nthread", "n_threads", "thread_count", "verbose", "verbosity", "verbose_interval", "silent"),
    *("copy", "copy_X", "memory", "cache_size", "verbose_feature_names_out", "oob_score", "eval_metric"),
}
STATELESS = (
    *("PolynomialFeatures", "FunctionTransformer", "Normalizer", "Binarizer", "MissingIndicator"),
    *("OneHotEncoder", "OrdinalEncoder", "LabelEncoder", "LabelBinarizer", "MultiLabelBinarizer"),
    *("DictVectorizer", "FeatureHasher", "HashingVectorizer", "BaseRandomProjection"),
    *("RBFSampler", "AdditiveChi2Sampler", "SkewedChi2Sampler"),
)
COMPOSITES = ("ColumnTransformer", "FeatureUnion", "Pipeline")
LEARNERS = re.compile(
    r".*(Scaler|Imputer|PCA|SVD|NMF|ICA|Discretizer|Vectorizer)|SelectorMixin|TargetEncoder"
    r"|(Quantile|Power|Spline|Tfidf)Transformer"
)
QUANTILE_OF_A_LOSS = ("quantile", "quantile_alpha", "alpha")
"""The first that is present holds it."""
QUANTILE_OF_A_CLASS = ("quantile", "q", "tau")
"""With no loss among the settings, `alpha` is as likely a penalty."""
BUILT_IN_GRIDS = ("alphas", "Cs", "l1_ratio", "l1_ratios")


def configuration(chain: Iterable[Described], seeds: bool = False) -> tuple[Hashable, ...]:
    """The steps' classes and settings. A step applied twice running counts once."""
    steps = [part for step in chain for part in _chain_settings(step, seeds)]
    return tuple(step for at, step in enumerate(steps) if at == 0 or step != steps[at - 1])


@lru_cache(maxsize=128)
def _chain_settings(step: Described, seeds: bool) -> list[Hashable]:
    return [settings(part, seeds) for part in step.chain]


def settings(value: Any, seeds: bool = False) -> Hashable:
    if isinstance(value, Described):
        if value.is_a("Pipeline"):
            return configuration(value.chain, seeds)
        return value.kind, settings(value.params or value.attributes, seeds)
    if isinstance(value, dict):
        return frozenset((name, settings(value[name], seeds)) for name in value if _matters(name, seeds))
    if isinstance(value, np.ndarray):
        return settings(value.tolist(), seeds)
    if isinstance(value, list | tuple):
        items = tuple(settings(item, seeds) for item in value)
        return items[0] if len(items) == 1 else items  # one hidden layer of 32 is 32, (32,) or [32]
    if isinstance(value, numbers.Real):
        return f"{float(value):.10g}"
    return value if value is None or isinstance(value, str) else repr(value)


def _matters(name: Any, seeds: bool = False) -> bool:
    return name not in INCIDENTAL and (seeds or not SEEDS.fullmatch(str(name)))


def quantile(model: Described) -> Hashable:
    """Which quantile of the target it predicts, if any."""
    params = model.params
    if any("quantile" in str(params.get(name)) for name in ("loss", "objective")):
        names = QUANTILE_OF_A_LOSS
    elif "quant" in model.kind.lower():
        names = QUANTILE_OF_A_CLASS
    else:
        return None
    return next((settings(params[name]) for name in names if name in params), None)


def settings_tried(model: Described) -> int:
    """How many settings one fit tries: `RidgeCV` and its kin are searches in one estimator."""
    if searches := [inner for inner in _nested(model.params) if inner.is_a("BaseSearchCV")]:
        return sum(map(_candidates, searches))
    if not model.kind.endswith("CV"):
        return 1
    count = 1
    for name in BUILT_IN_GRIDS:
        grid = model.params.get(name)
        if isinstance(grid, list | tuple | np.ndarray):
            count *= max(np.size(grid), 1)
        elif type(grid) is int and name in ("alphas", "Cs"):
            count *= max(grid, 1)
    return int(count)


def _candidates(search: Described) -> int:
    """Of a search inside another estimator, where its fits are out of sight."""
    grids = search.params.get("param_grid") or search.params.get("param_distributions") or {}
    draws = search.params.get("n_iter", math.inf)
    count = sum(
        math.prod(
            len({settings(one) for one in values}) if isinstance(values, list | tuple | np.ndarray) else draws
            for name, values in grid.items()
            if _matters(str(name).rpartition("__")[2])
        )
        for grid in (grids if isinstance(grids, list | tuple) else [grids])
        if isinstance(grid, dict)
    )
    return max(int(count), 1) if (count := min(count, draws)) < math.inf else 1


@lru_cache(maxsize=128)
def learns(transformer: Described) -> bool:
    """Whether one row's output depends on the other rows fitted, beyond the names of categories."""
    if transformer.is_a(*COMPOSITES):
        inner = _nested(transformer.params)
        return any(learns(step) and any(map(LEARNERS.fullmatch, step.classes)) for step in inner)
    if transformer.is_a("CountVectorizer") and transformer.params.get("vocabulary") is not None:
        return bool(transformer.params.get("use_idf"))
    return not transformer.is_a(*STATELESS) and transformer.params.get("strategy") != "constant"


def _nested(value: Any) -> Iterator[Described]:
    if isinstance(value, Described):
        yield value
        yield from _nested(value.params)
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nested(item)
