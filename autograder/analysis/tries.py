"""Which fits tried a new configuration."""

from collections.abc import Hashable, Iterable

from autograder.analysis.flow import Flow
from autograder.analysis.lineage import SCALING
from autograder.analysis.steps import Fit, ancestors
from autograder.model.configurations import configuration


def candidates(flow: Flow) -> list[Fit]:
    """Supervised fits, less the trend lines of figures."""
    return [
        fit
        for fit in flow.fits
        if fit.role == "model"
        and fit.reads_features
        and not (fit.predictions and fit.width == 1 and flow.only_drawn(fit))
    ]


def first_tries(fits: Iterable[Fit]) -> list[Fit]:
    """The first fit of each configuration. Scaling by hand may stand for any scaler."""
    tried: dict[Hashable, Fit] = {}
    by_hand: dict[Hashable, Fit] = {}
    for fit in fits:
        scaled = any(step.name == SCALING for step in ancestors(fit.inputs))
        (by_hand if scaled else tried).setdefault(fit.configuration, fit)
    unscaled = {_without_scalers(fit) for fit in tried.values()} if by_hand else set()
    rest = [fit for fit in by_hand.values() if _without_scalers(fit) not in unscaled]
    return sorted([*tried.values(), *rest], key=lambda fit: fit.order)


def _without_scalers(fit: Fit) -> Hashable:
    return configuration([*(step.model for step in fit.steps if not step.name.endswith("Scaler")), fit.model])
