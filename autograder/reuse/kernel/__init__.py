"""The sandbox's side of reuse. Beside this package it imports only the recorder."""

from functools import cache, partial
from typing import Any

from autograder.recorder.libraries.sklearn_estimators import SHORTCUTS
from autograder.recorder.patching import when_imported
from autograder.reuse.kernel import forests, hasten, kinds, pristine
from autograder.reuse.kernel.recall import RECALL, Channel

__all__ = ["Channel", "prepare", "start"]


@cache
def prepare() -> None:
    """Call it before any student code runs, as it notes what the unmodified libraries look like."""
    hasten.install()
    pristine.install()
    for package in kinds.KINDS:
        when_imported(package, partial(_add_shortcuts, package))


def start(channel: Channel | None, offers: bool = False) -> None:
    """Ask `channel` for fits, or compute them all with None. With `offers`, hand it those computed."""
    prepare()
    RECALL.start(channel, offers)


def _add_shortcuts(package: str, module: Any) -> None:
    for name, kind in kinds.KINDS[package].items():
        estimator = getattr(module, name)
        SHORTCUTS[estimator, "fit"] = partial(RECALL.fit, kind)
        for method in kind.slow_predictions:
            SHORTCUTS[estimator, method] = RECALL.predict
        if kind.is_forest:
            SHORTCUTS[estimator, "predict" if name.endswith("Regressor") else "predict_proba"] = forests.mean
