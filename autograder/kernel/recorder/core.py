"""Sends events as they happen, each after the tables and arrays that it names."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.kernel.recorder import wire
from autograder.kernel.recorder.matrix import Matrix, column_names, to_matrix
from autograder.kernel.recorder.student_code import place_of_call

MAX_TABLE_BYTES = 128 << 20
MAX_OUTPUT_BYTES = 48 << 20
MAX_OUTPUT_BYTES_A_CELL = 6 << 20
MAX_POOL_ROWS = 500_000
MAX_EVENTS = 300_000
_REPEATING = ("fit", "transform", "predict", "score", "split")


def digest(*parts: object) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else repr(part).encode())
    return hasher.hexdigest()[:16]


class _Held(threading.local):
    events: list[dict[str, Any]] | None = None


class Recorder:
    def __init__(self) -> None:
        self.start(None, 0)

    def start(self, send: Callable[[bytes], None] | None, generation: int, parallel: bool = False) -> None:
        self.send = send
        self.in_one_process = send is not None and not parallel
        """Whether work that a library would give to its workers is done here instead."""
        self.generation = generation
        self.process = os.getpid()
        self.lock = threading.RLock()
        self.chain = 0
        self.pending: list[bytes] = []
        self.sent: set[str] = set()
        self.lengths: dict[str, int] = {}
        """How many rows each table has."""
        self.pools: dict[int, tuple[str, dict[bytes, int]]] = {}
        self.pauses = 0
        self.held = _Held()
        self.events = self.table_bytes = self.output_bytes = self.cell_output_bytes = 0

    @property
    def active(self) -> bool:
        return self.send is not None and not self.pauses

    def has_room_to_spare(self) -> bool:
        return self.table_bytes < MAX_TABLE_BYTES // 4

    def emit(self, kind: str, /, **fields: Any) -> None:
        """Send an event of `model/events.py`."""
        if self.held.events is not None and kind in (*_REPEATING, "selection"):
            self.held.events.append({"kind": kind, **fields})
            return
        if kind in _REPEATING and (place := place_of_call()):
            fields["place"] = place
        self.events += 1
        if self.events > MAX_EVENTS and kind in _REPEATING:
            self.gap(
                f"The notebook made more than {MAX_EVENTS:,} library calls, and the rest went unrecorded."
            )
        else:
            self.flush({"type": "event", "event": {"kind": kind, **fields}})

    def gap(self, reason: str, tampering: bool = False) -> None:
        if self._is_new(digest("gap", reason)):
            self.flush({"type": "event", "event": {"kind": "gap", "reason": reason, "tampering": tampering}})

    def array(self, values: NDArray[Any]) -> str:
        """Store numbers at their own precision."""
        if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
            values = values.astype(np.float64)
        values = values.astype(values.dtype.newbyteorder("<"), copy=False)
        payload = values.tobytes()
        key = digest(values.dtype.name, values.shape, payload)
        with self.lock:
            if self._is_new(key):
                self._queue(
                    {"type": "array", "key": key, "dtype": values.dtype.name, "shape": values.shape}, payload
                )
        return key

    def positions(self, positions: Any) -> str:
        values = np.asarray(positions)
        values = np.flatnonzero(values) if values.dtype == bool else values
        small = values.size == 0 or (values.min() >= 0 and values.max() < 1 << 16)
        return self.array(values.astype(np.uint16 if small else np.int32))

    def table(self, data: Any) -> str | None:
        """Store rows. Equal values get the same key, whatever held them."""
        return self._table(data, output=False)

    def output(self, data: Any) -> str | None:
        """Store predictions. A flood of them is dropped, since no verdict on the method rests on them."""
        return self._table(data, output=True)

    def config(self, encoded: Any) -> str:
        key = digest("config", json.dumps(encoded, sort_keys=True))
        with self.lock:
            if self._is_new(key):
                self._queue({"type": "config", "key": key, "value": encoded})
        return key

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pauses += 1
        try:
            yield
        finally:
            self.pauses -= 1

    @contextmanager
    def holding(self) -> Iterator[list[dict[str, Any]]]:
        """Keeps this thread's library calls back, for a caller that decides later what they amount to."""
        outer = self.held.events
        self.held.events = []
        try:
            yield self.held.events
        finally:
            self.held.events = outer

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A fault in recording must not reach the student's code, nor pass in silence."""
        try:
            yield
        except Exception as error:
            self.gap(
                f"The recorder could not describe a library call ({type(error).__name__}: {error})."[:300]
            )

    def flush(self, message: dict[str, Any]) -> None:
        if self.send is None:
            return
        if os.getpid() != self.process:
            send, self.send = self.send, None
            send(wire.PREFIX.pack(len(wire.OTHER_PROCESS), 0, 0) + wire.OTHER_PROCESS)
            return
        with self.lock:
            self._queue(message)
            data, self.pending = b"".join(self.pending), []
            self.send(data)

    def _table(self, data: Any, output: bool) -> str | None:
        if (matrix := to_matrix(data)) is None:
            return None
        key = digest("table", matrix.shape, matrix.tobytes())
        with self.lock:
            if key in self.sent:
                return key
            if output:
                if self.cell_output_bytes > MAX_OUTPUT_BYTES_A_CELL or self.output_bytes > MAX_OUTPUT_BYTES:
                    return None
                self.cell_output_bytes += matrix.nbytes
                self.output_bytes += matrix.nbytes
                pool, index = self.array(matrix), None
            elif self.table_bytes > MAX_TABLE_BYTES:
                self.gap(
                    f"The notebook used over {MAX_TABLE_BYTES >> 20} MB of rows. The rest went unrecorded."
                )
                return None
            elif matrix.shape[1] == 1:
                self.table_bytes += matrix.nbytes
                pool, index = self.array(matrix), None
            else:
                pool, index = self._intern(matrix)
            self._queue(
                {"type": "table", "key": key, "pool": pool, "index": index, "columns": column_names(data)}
            )
            self.sent.add(key)
            self.lengths[key] = len(matrix)
        return key

    def _intern(self, matrix: Matrix) -> tuple[str, str]:
        """Folds and batches repeat the same rows, so each row is sent once."""
        width = matrix.shape[1]
        if width not in self.pools or len(self.pools[width][1]) > MAX_POOL_ROWS:
            self.pools[width] = (f"pool-{self.generation}-{len(self.sent)}", {})
        name, places = self.pools[width]
        known = len(places)
        rows = np.ascontiguousarray(matrix).view(f"V{4 * width}").ravel().tolist()
        index = np.array([places.setdefault(row, len(places)) for row in rows])
        if len(places) > known:
            block = np.empty((len(places) - known, width), np.float32)
            block[index[index >= known] - known] = matrix[index >= known]
            self._queue({"type": "block", "pool": name, "key": self.array(block)})
            self.table_bytes += block.nbytes
        self.table_bytes += 2 * len(index)
        return name, self.positions(index)

    def _is_new(self, key: str) -> bool:
        new = key not in self.sent
        self.sent.add(key)
        return new

    def _queue(self, message: dict[str, Any], payload: bytes = b"") -> None:
        data, self.chain = wire.frame(message, payload, self.chain)
        self.pending.append(data)


RECORDER = Recorder()

CELL_END_HOOKS: list[Callable[[], None]] = []
"""For libraries that report late: open figures, or training steps gathered into one fit."""
