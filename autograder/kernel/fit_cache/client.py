"""Stands in for `fit` and `predict`: asks the cache first, and computes what it cannot reuse."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from autograder.kernel.fit_cache.effects import leave_warnings_as_a_call_would, run_watched
from autograder.kernel.fit_cache.fit_call import FitCall
from autograder.kernel.fit_cache.keys import key_of
from autograder.kernel.fit_cache.packing import contents, pack, unpack
from autograder.kernel.fit_cache.policies import ReusePolicy, draw_unused_seeds
from autograder.kernel.fit_cache_entries import COST, MAX_ENTRY_BYTES, PREDICTION

MIN_SECONDS = 0.0005
"""A quicker call is not cached."""
_LOADED_BYTES_A_SECOND = 100e6
_MAX_HASHED_ENTRY = 1 << 20
"""Hashing a larger model for each prediction could cost more than the prediction."""
_MISSES_ALLOWED = 3


class Channel(Protocol):
    def ask(self, key: bytes) -> bytes:
        """The entry, or nothing."""

    def offer(self, key: bytes, entry: bytes) -> None: ...


class _Client:
    def __init__(self) -> None:
        self.start(None, offers=False)

    def start(self, channel: Channel | None, offers: bool) -> None:
        self.channel, self.offers = channel, offers
        self._busy = threading.Lock()
        self.counts: Counter[str] = Counter()
        """The fits asked for, unused seeds drawn and microseconds spared, for a search around them."""
        # The models whose fit is in the cache, as only their predictions can be, with the misses left.
        self.cached: WeakKeyDictionary[Any, int] = WeakKeyDictionary()

    def fit(self, policy: ReusePolicy, original: Any, estimator: Any, /, *args: Any, **kwargs: Any) -> Any:
        run = partial(original, estimator, *args, **kwargs)
        draws = 0
        with self._free_channel() as channel:
            key = None
            with suppress(Exception):
                if channel:
                    self.counts["draws"] += (draws := policy.unused_seeds(vars(estimator)))
                    self.cached.pop(estimator, None)
                    fit = FitCall(policy, original, estimator, args, kwargs)
                    key = fit.key()
                    self.counts["fits"] += 1
                    if entry := self._ask(channel, key):
                        fit.restore(entry)
                        self._note_cached(estimator, entry)
                        return estimator
            if not (channel and key and self.offers) or fit.extra_attributes:
                return run()
            result, seconds = run_watched(run, partial(draw_unused_seeds, draws))
            with suppress(Exception):
                if seconds and fit.key() == key and _is_worth_caching(entry := fit.entry(seconds), seconds):
                    channel.offer(key, entry)
                    self._note_cached(estimator, entry)
            return result

    def predict(self, original: Any, estimator: Any, /, *args: Any, **kwargs: Any) -> Any:
        run = partial(original, estimator, *args, **kwargs)
        if not self.cached.get(estimator):
            return run()
        with self._free_channel() as channel:
            key = None
            with suppress(Exception):
                if channel:
                    # The key covers the whole model as it is now, so a changed model has another.
                    call = original.__qualname__, args, kwargs
                    key = key_of(PREDICTION, type(estimator), contents(estimator), call)
                    if entry := self._ask(channel, key):
                        self.cached[estimator] = _MISSES_ALLOWED
                        leave_warnings_as_a_call_would()
                        return unpack(entry, {})
                    self.cached[estimator] -= not self.offers
            if not (channel and key and self.offers):
                return run()
            result, seconds = run_watched(run, lambda: None)
            with suppress(Exception):
                if seconds and _is_worth_caching(entry := pack(result, seconds, {}, args), seconds):
                    channel.offer(key, entry)
            return result

    @contextmanager
    def _free_channel(self) -> Iterator[Channel | None]:
        """None inside another such call, as for a bagged model's members, and beside one in a thread."""
        if not self._busy.acquire(blocking=False):
            yield None
            return
        try:
            yield self.channel
        finally:
            self._busy.release()

    def _ask(self, channel: Channel, key: bytes) -> bytes:
        if entry := channel.ask(key):
            self.counts["spared"] += round(COST.unpack_from(entry)[0] * 1e6)
        return entry

    def _note_cached(self, estimator: Any, entry: bytes) -> None:
        if len(entry) <= _MAX_HASHED_ENTRY:
            self.cached[estimator] = _MISSES_ALLOWED


CLIENT = _Client()


def _is_worth_caching(entry: bytes, seconds: float) -> bool:
    return len(entry) <= MAX_ENTRY_BYTES and seconds > MIN_SECONDS + len(entry) / _LOADED_BYTES_A_SECOND
