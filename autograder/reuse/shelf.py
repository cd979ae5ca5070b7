"""Keeps one store for each assignment in the user's cache, which the sandbox cannot read."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from autograder.evidence.model import Evidence
from autograder.files import write_whole
from autograder.reuse.store import Draft, Store

MAX_CACHED_BYTES = 2 << 30
SUFFIX = ".fits"


class Shelf:
    """`label` names the solution. A store from another version of it only speeds up this one's run."""

    def __init__(self, path: Path, label: str, run_solution: Callable[[Draft], Evidence]) -> None:
        self._path = path.with_suffix(SUFFIX)
        self._label = label
        self._run_solution = run_solution
        self._lock = threading.RLock()
        self._store: Store | None = None

    def store(self) -> Store:
        """The solution runs again if its fits are not here."""
        with self._lock:
            self._store = self._store or Store.open(self._path)
            if self._store is None or self._store.label != self._label:
                self.fill()
            assert self._store
            return self._store

    def fill(self) -> Evidence:
        """Run the solution and keep its fits."""
        with self._lock:
            draft = Draft(self._store or Store.open(self._path))
            try:
                evidence = self._run_solution(draft)
            finally:
                store = draft.finish(self._label)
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
