"""Keeps one cache for each assignment in the user's cache folder, which the sandbox cannot read."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.model.evidence import Evidence
from autograder.model.files import write_whole

MAX_CACHED_BYTES = 2 << 30
SUFFIX = ".fits"


class SolutionFits:
    """`label` names the solution. A cache from another version of it only speeds up this one's run."""

    def __init__(self, path: Path, label: str, run_solution: Callable[[FitCacheBuilder], Evidence]) -> None:
        self._path = path.with_suffix(SUFFIX)
        self._label = label
        self._run_solution = run_solution
        self._lock = threading.RLock()
        self._cache: FitCache | None = None

    def fit_cache(self) -> FitCache:
        """The solution runs again if its fits are not here."""
        with self._lock:
            self._cache = self._cache or FitCache.open(self._path)
            if self._cache is None or self._cache.label != self._label:
                self.fill()
            assert self._cache
            return self._cache

    def fill(self) -> Evidence:
        """Run the solution and keep its fits."""
        with self._lock:
            builder = FitCacheBuilder(self._cache or FitCache.open(self._path))
            try:
                evidence = self._run_solution(builder)
            finally:
                cache = builder.finish(self._label)
            self._cache = cache
            if not any(cell.error for cell in evidence.log.cells):
                with suppress(OSError):  # A home folder that cannot be written costs only time.
                    self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    write_whole(self._path, cache.to_bytes())
                    _drop_oldest(self._path.parent)
            return evidence


def _drop_oldest(folder: Path) -> None:
    total = 0
    for path in sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime):
        total += path.stat().st_size
        if total > MAX_CACHED_BYTES:
            path.unlink()
