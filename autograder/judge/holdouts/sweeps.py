"""Tells a sweep of one model's settings from a few different models side by side."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from autograder.analysis.steps import Fit, Prediction
from autograder.model.configurations import configuration, quantile

NUMBER = re.compile(r"-?(\d[\d.]*(e[-+]\d+)?|inf)")
MIN_SWEEP_VALUES = 3
"""Values of a number, such as k or a depth. A default and a tuned model side by side are not a sweep."""
MIN_SWEEP_VARIANTS = 5
"""Kernels, architectures or sets of columns, of which a few count as different models."""
_settings = attrgetter("configuration")


@dataclass
class Sweep:
    fits: list[Fit]
    noun: str

    def __str__(self) -> str:
        return f"{self.fits[0].name} with {len(self.fits):,} different {self.noun}"


def sweep_among(fits: list[Fit], scored: set[Fit]) -> Sweep | None:
    """The longest sweep. An ensemble's members differ in their columns too, but are not `scored` singly."""
    fits = _one_for_each_training(fits)
    # Other rows have other labels too, so only the same table can show that the target differs.
    tables = Counter(table for table, _ in {(fit.table, fit.target) for fit in fits})
    groups = _grouped(fits, lambda fit: (_quantile(fit), tables[fit.table] > 1 and fit.target))
    sweeps = (sweep for group in groups for sweep in _sweeps(group, scored))
    return max(sweeps, key=lambda sweep: len(sweep.fits), default=None)


def _sweeps(fits: list[Fit], scored: set[Fit]) -> list[Sweep]:
    of_settings = [
        *_series(fits, lambda fit: _without_numbers(fit.configuration), _settings, MIN_SWEEP_VALUES),
        *_series(fits, kind, _settings, MIN_SWEEP_VARIANTS),
    ]
    of_columns = _series((fit for fit in fits if fit in scored), _training, _columns, MIN_SWEEP_VARIANTS)
    return [
        *(Sweep(series, "settings") for series in of_settings if not _is_learning_curve(series)),
        *(
            Sweep(series, "sets of columns")
            for series in of_columns
            if _in_one_cell(series, MIN_SWEEP_VARIANTS)
        ),
    ]


def seeds_among(scored: list[Fit]) -> Sweep | None:
    """Fits of one model on the same rows, which differ by chance alone."""
    fits = _one_for_each_training(scored)
    series = _series(fits, lambda fit: fit.training, lambda fit: fit.state, MIN_SWEEP_VARIANTS)
    return next((Sweep(found, "seeds") for found in series if _in_one_cell(found, MIN_SWEEP_VARIANTS)), None)


def alternatives(fits: list[Fit], predictions: list[Prediction]) -> list[Fit]:
    """Those that one could choose between. The same model on other rows, or with another seed, is none."""
    ranked = {p.fit for p in predictions if p.scored_as_best_guess}
    groups = [*_grouped(fits, _quantile), [fit for fit in fits if fit in ranked]]
    most: list[Fit] = max(map(_alternatives, groups), key=len)
    return most


def _alternatives(fits: list[Fit]) -> list[Fit]:
    columns_tried: dict[Hashable, dict[Hashable, Fit]] = defaultdict(dict)
    for fit in fits:
        columns_tried[_training(fit)].setdefault(_columns(fit), fit)
    widest: dict[Hashable, list[Fit]] = {}
    for tried in sorted((list(tried.values()) for tried in columns_tried.values()), key=len, reverse=True):
        widest.setdefault(tried[0].configuration, tried)
    return sorted((fit for tried in widest.values() for fit in tried), key=lambda fit: fit.order)


def kind(fit: Fit) -> Hashable:
    return (*(step.name for step in fit.steps), fit.name)


def own_settings(fit: Fit) -> Hashable:
    return configuration([fit.model])


def _grouped(fits: Iterable[Fit], key: Callable[[Fit], Hashable]) -> Iterable[list[Fit]]:
    groups: dict[Hashable, list[Fit]] = defaultdict(list)
    for fit in fits:
        groups[key(fit)].append(fit)
    return groups.values()


def _quantile(fit: Fit) -> Hashable:
    """The bounds of an interval answer different questions, so they make no sweep."""
    return quantile(fit.model)


def _is_learning_curve(fits: list[Fit]) -> bool:
    """A setting may follow the number of training rows, as k follows its root."""
    sizes = {fit.first_step.size for fit in fits}
    return len(sizes) == len(fits) and max(sizes) > 2 * min(sizes)


def _one_for_each_training(fits: list[Fit]) -> list[Fit]:
    """A network that trains on with a smaller learning rate is still the same try."""
    counted: set[Fit | None] = set()
    firsts = []
    for fit in fits:
        earlier = fit.before if fit.updates else None
        while earlier and earlier not in counted:
            earlier = earlier.before
        firsts += [] if earlier else [fit]
        counted.add(fit)
    return firsts


def _series(
    fits: Iterable[Fit],
    fixed: Callable[[Fit], Hashable],
    varied: Callable[[Fit], Hashable],
    least: int,
) -> list[list[Fit]]:
    """Fits that agree in one thing and differ in another. Spread over cells, it takes one more."""
    groups: dict[Hashable, dict[Hashable, Fit]] = defaultdict(dict)
    for fit in fits:
        groups[fixed(fit)].setdefault(varied(fit), fit)
    series = (list(group.values()) for group in groups.values())
    return [found for found in series if len(found) > least or _in_one_cell(found, least)]


def _in_one_cell(fits: list[Fit], least: int) -> bool:
    return any(first.cell == last.cell for first, last in zip(fits, fits[least - 1 :], strict=False))


def _training(fit: Fit) -> Hashable:
    return fit.configuration, fit.size, fit.target


def _columns(fit: Fit) -> Hashable:
    first = fit.first_step
    return first.width, fit.width, frozenset(map(first.sources.get, range(first.width or fit.width)))


def _without_numbers(settings: Hashable) -> Hashable:
    if isinstance(settings, tuple | frozenset):
        return type(settings)(map(_without_numbers, settings))
    return None if isinstance(settings, str) and NUMBER.fullmatch(settings) else settings
