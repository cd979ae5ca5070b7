"""Reports imbalanced-learn's metrics. Its samplers, ensembles and pipeline are scikit-learn's kind."""

from functools import partial
from typing import Any

from autograder.kernel.recorder.libraries.sklearn_scores import report_metric
from autograder.kernel.recorder.patching import when_imported, wrap

METRICS = (
    *("geometric_mean_score", "sensitivity_score", "specificity_score", "sensitivity_specificity_support"),
    *("macro_averaged_mean_absolute_error", "classification_report_imbalanced"),
)


def install() -> None:
    when_imported("imblearn.metrics", _patch)


def _patch(metrics: Any) -> None:
    for name in vars(metrics).keys() & METRICS:
        wrap(metrics, name, partial(report_metric, name))
