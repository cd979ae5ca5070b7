"""Answers one run's requests to the cache, and counts them."""

from collections import Counter

from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.kernel.fit_cache_entries import COST, FIT, FIT_COUNT, KEY_BYTES, PREDICTION, SEARCH

_COUNTED_AS = {FIT: "fits", PREDICTION: "predictions", SEARCH: "searches"}


class FitCacheServer:
    def __init__(self, cache: FitCache | FitCacheBuilder | None) -> None:
        self._cache = cache
        self.settings = {"asks": cache is not None, "offers": isinstance(cache, FitCacheBuilder)}
        """All that a kernel is told about the cache."""
        self.counts: Counter[str] = Counter()
        self._spared = self._charged = 0.0

    def take_spared_seconds(self) -> float:
        """What the entries since the last call took to compute. It is charged, so reuse moves no limit."""
        before, self._charged = self._charged, self._spared
        return self._charged - before

    def answer(self, request: bytes) -> bytes | None:
        """A key alone asks for its entry. A key with an entry offers it, and gets no reply.

        Raises `ValueError` for a request that this run's kernel would not send.
        """
        key, offered = request[:KEY_BYTES], request[KEY_BYTES:]
        counter = _COUNTED_AS.get(key[:1])
        if self._cache is None or counter is None or len(key) < KEY_BYTES:
            raise ValueError("not a request")
        if offered:
            if not isinstance(self._cache, FitCacheBuilder):
                raise ValueError("only the solution's run writes the cache")
            self._cache.add(key, offered)
            return None
        self.counts[f"{counter}_asked"] += 1
        if entry := self._cache.get(key):
            self.counts[f"{counter}_reused"] += 1
            self._spared += COST.unpack_from(entry)[0]
            if key.startswith(SEARCH):
                (fits,) = FIT_COUNT.unpack(entry[-FIT_COUNT.size :])
                self.counts.update(fits_asked=fits, fits_reused=fits)
        return key + entry
