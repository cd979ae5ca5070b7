"""The sandbox's side of reuse. Beside this package it imports only the recorder."""

from functools import cache, partial
from typing import Any

from autograder.kernel.fit_cache import policies, searches, speedups, unmodified
from autograder.kernel.fit_cache.client import CLIENT, Channel
from autograder.kernel.recorder.libraries.sklearn_estimators import SHORTCUTS
from autograder.kernel.recorder.patching import when_imported, wrap


@cache
def prepare() -> None:
    """Call it before any student code runs, as it notes what the unmodified libraries look like."""
    speedups.install()
    unmodified.install()
    for package in policies.POLICIES:
        when_imported(package, partial(_add_shortcuts, package))
    when_imported("sklearn.model_selection", _add_search_shortcuts)
    when_imported("sklearn.inspection", _add_inspection_shortcut)


def start(channel: Channel | None, offers: bool = False) -> None:
    """Ask `channel` for fits, or compute them all with None. With `offers`, hand it those computed."""
    prepare()
    CLIENT.start(channel, offers)


def _add_shortcuts(package: str, module: Any) -> None:
    for name, policy in policies.POLICIES[package].items():
        estimator = getattr(module, name)
        SHORTCUTS[estimator, "fit"] = partial(CLIENT.fit, policy)
        for method in policy.slow_predictions:
            SHORTCUTS[estimator, method] = CLIENT.predict


def _add_search_shortcuts(model_selection: Any) -> None:
    for search in model_selection.GridSearchCV, model_selection.RandomizedSearchCV:
        SHORTCUTS[search, "fit"] = searches.fit_search
    for name in "cross_validate", "cross_val_score":
        wrap(model_selection._validation, name, searches.cross_validate, aliases=[model_selection])


def _add_inspection_shortcut(inspection: Any) -> None:
    """Around the recorder's wrapper, so that its events are kept with the result."""
    home = inspection._permutation_importance
    wrap(inspection, "permutation_importance", searches.permutation_importance, aliases=[home])
