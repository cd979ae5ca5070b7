"""Reuses a whole search, cross-validation or permutation importance, with all the work around its fits.

If any part of one is not reusable it runs, and its fits are asked for one by one.
"""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from autograder.kernel.fit_cache.client import CLIENT, Channel
from autograder.kernel.fit_cache.effects import leave_warnings_as_a_call_would, run_watched
from autograder.kernel.fit_cache.keys import NotReusable, search_key, with_one_job
from autograder.kernel.fit_cache.packing import contents, pack, unpack
from autograder.kernel.fit_cache.policies import draw_unused_seeds
from autograder.kernel.fit_cache.recorder_calls import captured_calls
from autograder.kernel.fit_cache_entries import FIT_COUNT, MAX_ENTRY_BYTES
from autograder.kernel.recorder.calls import Call, current, recording
from autograder.kernel.recorder.states import STATES


def fit_search(original: Any, search: Any, /, *args: Any, **kwargs: Any) -> Any:
    before = dict(vars(search))

    def learn() -> dict[str, Any]:
        original(search, *args, **kwargs)
        now = vars(search).items()
        return {name: value for name, value in now if name not in before or value is not before[name]}

    vars(search).update(_reuse(learn, type(search), _with_grids_in_order(before), args, kwargs))
    return search


def cross_validate(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    return _reuse(partial(original, *args, **kwargs), original, kwargs, args, {})


def permutation_importance(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    run = partial(original, *args, **kwargs)
    if not CLIENT.channel:
        return run()
    try:
        model = contents(args[0]), STATES.get(args[0])
    except Exception:
        return run()
    return _reuse(run, original, kwargs, (model, *args[1:]), {})


def _in_order(named: Any) -> Any:
    return dict(sorted(named.items())) if type(named) is dict else named


def _with_grids_in_order(settings: dict[str, Any]) -> dict[str, Any]:
    """A grid search sorts the names in each grid before it does anything else."""
    grids = settings.get("param_grid")
    with suppress(TypeError):
        if type(grids) in (dict, list):
            return settings | {"param_grid": [*map(_in_order, grids if type(grids) is list else [grids])]}
    return settings


def _reuse(
    run: Callable[[], Any], what: Any, settings: dict[str, Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    channel, found = CLIENT.channel, None
    if not channel or not recording() or current() != Call(within=current().within):
        return run()

    def describe() -> tuple[bytes, dict[str, Any]]:
        if settings.get("params") or kwargs.keys() - {"X", "y", "groups"}:
            raise NotReusable("it passes arguments on to its fits")
        return search_key(what, _in_order(with_one_job(settings)), args, _in_order(kwargs))

    try:
        key, shared = describe()
    except Exception:
        return run()
    if CLIENT.offers:
        return _run_and_offer(run, channel, describe, key, shared)
    with suppress(Exception):
        if entry := channel.ask(key):
            found = unpack(entry[: -FIT_COUNT.size], shared)
    if found is None or not found["calls"].within_recorder_limits():
        return run()
    found["calls"].replay()
    draw_unused_seeds(found["draws"])
    leave_warnings_as_a_call_would()
    CLIENT.cached.update(found["cached"])
    return found["result"]


def _run_and_offer(
    run: Callable[[], Any], channel: Channel, describe: Callable[[], Any], key: bytes, shared: dict[str, Any]
) -> Any:
    """The solution's run never asks for a search, so that each fit in it is cached by itself as well."""
    before, known = CLIENT.counts.copy(), set(CLIENT.cached)

    def added(name: str) -> Any:
        return CLIENT.counts[name] - before[name]

    with captured_calls() as calls:
        result, seconds = run_watched(run, lambda: draw_unused_seeds(added("draws")))
    with suppress(Exception):
        if seconds and calls.is_whole and describe()[0] == key:
            gc.collect()  # Only the models that the result holds are left.
            cached = {model: misses for model, misses in CLIENT.cached.items() if model not in known}
            found = {"result": result, "calls": calls, "draws": added("draws"), "cached": cached}
            entry = pack(found, seconds + added("spared") / 1e6, shared, [*shared.values()])
            if len(entry) <= MAX_ENTRY_BYTES:
                channel.offer(key, entry + FIT_COUNT.pack(added("fits")))
    return result
