"""Limits on requests, counted by person, since a whole class can share the address of a NAT or a proxy."""

import threading
import time
from collections import Counter

from autograder.gradebook.access import Role

WINDOW_SECONDS = 60
READS = {"student": 300, "staff": 1200}
CHANGES = {"student": 60, "staff": 600}
"""Counted apart from reads, so that a student's open tabs can never stop their upload."""
FAILURES = 60
"""Requests from one address that have no valid link or session. They never count against one that has."""


class RateLimit:
    """Every count starts again with each window, which also bounds its memory."""

    def __init__(self) -> None:
        self._counting = threading.Lock()
        self._counts: Counter[tuple[object, ...]] = Counter()
        self._window_ends = 0.0

    def request(self, role: Role, person: str, *, reading: bool) -> int:
        """Counts it. Returns the seconds that it must wait, or 0."""
        return self._count((role, person, reading), (READS if reading else CHANGES)[role])

    def failure(self, address: str) -> int:
        return self._count((address,), FAILURES)

    def _count(self, key: tuple[object, ...], most: int) -> int:
        with self._counting:
            now = time.monotonic()
            if now >= self._window_ends:
                self._counts, self._window_ends = Counter(), now + WINDOW_SECONDS
            self._counts[key] += 1
            return int(self._window_ends - now) + 1 if self._counts[key] > most else 0
