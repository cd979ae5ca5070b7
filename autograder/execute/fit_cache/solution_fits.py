"""Keeps one store for each assignment in the user's cache, which the sandbox cannot read."""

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
    """`label` names the solution. A store from another version of it only speeds up this one's run."""

    def __init__(self, path: Path, label: str, run_solution: Callable[[FitCacheBuilder], Evidence]) -> None:
        self._path = path.with_suffix(SUFFIX)
        self._label = label
        self._run_solution = run_solution
        self._lock = threading.RLock()
        self._store: FitCache | None = None

    def store(self) -> FitCache:
        """The solution runs again if its fits are not here."""
        with self._lock:
            self._store = self._store or FitCache.open(self._path)
            if self._store is None or self._store.label != self._label:
                self.fill()
            assert self._store
            return self._store

    def fill(self) -> Evidence:
        """Run the solution and keep its fits."""
        with self._lock:
            builder = FitCacheBuilder(self._store or FitCache.open(self._path))
            try:
                evidence = self._run_solution(builder)
            finally:
                store = builder.finish(self._label)
            self._store = store
            if not any(cell.error for cell in evidence.log.cells):
                with suppress(OSError):  # A home folder that cannot be written costs only time.
                    self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    write_whole(self._path, store.to_bytes())
                    _drop_oldest(self._path.parent)
            return evidence


def _drop_oldest(folder: Path) -> None:
    total = 0
    for path in sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime):
        total += path.stat().st_size
        if total > MAX_CACHED_BYTES:
            path.unlink()
