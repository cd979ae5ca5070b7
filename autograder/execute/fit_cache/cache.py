"""The solution's fits, as a zip of opaque entries named by their keys. It stays on the trusted side."""

import io
import tempfile
import threading
import weakref
import zipfile
from pathlib import Path
from typing import IO, Self

from autograder.kernel.fit_cache_entries import COST

MAX_BYTES = 512 << 20
MAX_ENTRIES = 200_000

_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile)


class FitCache:
    """Read-only. Threads share it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        weakref.finalize(self, file.close)
        self._archive = zipfile.ZipFile(file)
        self._lock = threading.Lock()
        self.label = self._archive.comment.decode()
        """Names the solution whose run filled it."""

    @classmethod
    def open(cls, path: Path) -> Self | None:
        """None if the file is absent or damaged, which costs only time."""
        try:
            return cls(path.open("rb"))
        except _DAMAGE:
            return None

    def to_bytes(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()

    def get(self, key: bytes) -> bytes:
        """Empty if there is no such entry, or if it fails its checksum."""
        try:
            with self._lock:
                return self._archive.read(key.hex())
        except (KeyError, *_DAMAGE):
            return b""


class FitCacheBuilder:
    """A cache that the solution's run is filling. It takes over what that run asks of an earlier one."""

    def __init__(self, earlier: FitCache | None = None) -> None:
        self._earlier = earlier
        self._file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (the finished cache closes it)
        self._archive = zipfile.ZipFile(self._file, "w")
        self._keys: set[bytes] = set()
        self._bytes = 0

    def get(self, key: bytes) -> bytes:
        entry = self._earlier.get(key) if self._earlier else b""
        self.add(key, entry)
        return entry

    def add(self, key: bytes, entry: bytes) -> None:
        """Past the cap, entries are dropped, and students compute those fits."""
        has_room = len(self._keys) < MAX_ENTRIES and self._bytes + len(entry) <= MAX_BYTES
        if has_room and len(entry) > COST.size and key not in self._keys:
            self._archive.writestr(zipfile.ZipInfo(key.hex()), entry)
            self._keys.add(key)
            self._bytes += len(entry)

    def take_over(self, cache: bytes) -> None:
        """For a run that filled a cache on another machine."""
        with zipfile.ZipFile(io.BytesIO(cache)) as archive:
            for name in archive.namelist():
                self.add(bytes.fromhex(name), archive.read(name))

    def finish(self, label: str = "") -> FitCache:
        self._archive.comment = label.encode()
        self._archive.close()
        return FitCache(self._file)
