"""Sends events as they happen, each after the tables and arrays that it names."""

import hashlib
import json
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ContextDecorator, contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.kernel.recorder import wire
from autograder.kernel.recorder.matrix import Matrix, column_names, row_hashes, to_matrix
from autograder.kernel.recorder.row_index import LONG, Hashes, RowIndex
from autograder.kernel.recorder.student_code import place_of_call

MAX_TABLE_BYTES = 128 << 20
MAX_OUTPUT_BYTES = 48 << 20
MAX_OUTPUT_BYTES_A_CELL = 6 << 20
MAX_POOL_ROWS = 500_000
MAX_LONG_TABLES = 8
MAX_EVENTS = 300_000
ROOM_FOR_EVENTS = 64 << 20
"""No array takes it, so that each task's values can still be reported."""
_REPEATING = ("fit", "transform", "predict", "score", "split")


def digest(*parts: object) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else repr(part).encode())
    return hasher.hexdigest()[:16]


class NoRoom(Exception):
    """The record is full. A gap says so."""


class _Held(threading.local):
    events: list[dict[str, Any]] | None = None


class _Guard(ContextDecorator):
    """A class, since a generator would add several percent to each step of a small network."""

    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, Exception):
            return False
        self._recorder.fault(error)
        return True


class Recorder:
    def __init__(self) -> None:
        self.room, self._guard = wire.ROOM, _Guard(self)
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
        self.without_text: set[str] = set()
        """The tables that need not be searched for words again."""
        self.pools: dict[int, tuple[str, dict[bytes, int]]] = {}
        self.long_tables: deque[tuple[str, int, RowIndex]] = deque(maxlen=MAX_LONG_TABLES)
        """The pool, width and rows of each."""
        self.pauses = 0
        self.is_buffering = False
        self.held = _Held()
        self.events = self.table_bytes = self.output_bytes = self.cell_output_bytes = self.array_bytes = 0

    @property
    def active(self) -> bool:
        return self.send is not None and not self.pauses

    @property
    def extra_room(self) -> int:
        return self.room - wire.ROOM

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
        hasher = hashlib.sha256(f"{values.dtype.name!r}{values.shape}".encode())
        for piece in _pieces(values):
            hasher.update(piece.data if piece.size else b"")
        return self._store(hasher.hexdigest()[:16], values)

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
    def buffered(self) -> Iterator[None]:
        """Sends all at the end, in one write. Only for work in which none of the student's code runs."""
        with self.lock:
            self.is_buffering = True
            try:
                yield
            finally:
                self.is_buffering = False
                self._send_pending()

    @contextmanager
    def holding(self) -> Iterator[list[dict[str, Any]]]:
        """Keeps this thread's library calls back, for a caller that decides later what they amount to."""
        outer = self.held.events
        self.held.events = []
        try:
            yield self.held.events
        finally:
            self.held.events = outer

    def guarded(self) -> "_Guard":
        """A fault in recording must not reach the student's code, nor pass in silence."""
        return self._guard

    def fault(self, error: Exception) -> None:
        if isinstance(error, MemoryError):
            self.gap(f"The grader's recorder ran out of memory. {wire.RAISE_A_LIMIT} `limits.memory_mb`.")
        elif not isinstance(error, NoRoom):
            self.gap(
                f"The recorder could not describe a library call ({type(error).__name__}: {error})."[:300]
            )

    def flush(self, message: dict[str, Any], payload: bytes = b"") -> None:
        if self.send is None:
            return
        if os.getpid() != self.process:
            send, self.send = self.send, None
            send(wire.PREFIX.pack(len(wire.OTHER_PROCESS), 0, 0) + wire.OTHER_PROCESS)
            return
        with self.lock:
            self._queue(message, payload)
            if not self.is_buffering:
                self._send_pending()

    def _send_pending(self) -> None:
        data, self.pending = b"".join(self.pending), []
        if self.send and data:
            self.send(data)

    def _store(self, key: str, values: NDArray[Any]) -> str:
        with self.lock:
            if key not in self.sent:
                if not self._has_room_for(values):
                    raise NoRoom
                self.array_bytes += values.nbytes
                header = {"type": "array", "key": key, "dtype": values.dtype.name, "shape": values.shape}
                pieces = _pieces(values)
                self._queue(header, next(pieces).tobytes())
                for piece in pieces:
                    self.flush({"type": "piece"}, piece.tobytes())
                self.sent.add(key)
        return key

    def _has_room_for(self, values: NDArray[Any]) -> bool:
        if self.array_bytes + values.nbytes <= self.room - ROOM_FOR_EVENTS:
            return True
        self.gap(wire.too_large(self.room))
        return False

    def _table(self, data: Any, output: bool) -> str | None:
        if (matrix := to_matrix(data)) is None:
            return None
        hashes = row_hashes(matrix) if len(matrix) >= LONG and matrix.shape[1] > 1 else None
        key = digest("table", matrix.shape, (matrix if hashes is None else hashes).tobytes())
        with self.lock:
            if key in self.sent:
                return key
            if output:
                more = self.extra_room // 16
                if (
                    self.cell_output_bytes > MAX_OUTPUT_BYTES_A_CELL + more
                    or self.output_bytes > MAX_OUTPUT_BYTES + 2 * more
                ):
                    return None
                self.cell_output_bytes += matrix.nbytes
                self.output_bytes += matrix.nbytes
                pool, index = self.array(matrix), None
            elif self.table_bytes > MAX_TABLE_BYTES + self.extra_room:
                self.gap(wire.too_large(self.room))
                return None
            elif hashes is not None and (found := self._within_long_table(hashes, matrix.shape[1])):
                pool, index = found
            elif not self._has_room_for(matrix):
                return None
            elif hashes is not None:
                pool, index = self._long_table(key, matrix, hashes), None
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

    def _within_long_table(self, hashes: Hashes, width: int) -> tuple[str, str] | None:
        for pool, pool_width, rows in reversed(self.long_tables):
            if pool_width == width and (index := rows.find_all(hashes)) is not None:
                self.table_bytes += 4 * len(index)
                return pool, self.positions(index)
        return None

    def _long_table(self, key: str, matrix: Matrix, hashes: Hashes) -> str:
        """Sends it whole, as a pool of its own."""
        block, pool = self._store(digest("rows", key), matrix), f"pool-{self.generation}-{key}"
        self._queue({"type": "block", "pool": pool, "key": block})
        self.long_tables.append((pool, matrix.shape[1], RowIndex(hashes)))
        self.table_bytes += matrix.nbytes
        return block

    def _intern(self, matrix: Matrix) -> tuple[str, str]:
        """Folds and batches repeat the same rows, so each row is sent once."""
        width = matrix.shape[1]
        if width not in self.pools or len(self.pools[width][1]) > MAX_POOL_ROWS:
            self.pools[width] = (f"pool-{self.generation}-{len(self.sent)}", {})
        # It is put back once its new rows are sent, since they may find no memory.
        name, places = pool = self.pools.pop(width)
        known = len(places)
        rows = np.ascontiguousarray(matrix).view(f"V{4 * width}").ravel().tolist()
        index = np.array([places.setdefault(row, len(places)) for row in rows])
        if len(places) > known:
            block = np.empty((len(places) - known, width), np.float32)
            block[index[index >= known] - known] = matrix[index >= known]
            key = self._store(digest("rows", block.shape, block.tobytes()), block)
            self._queue({"type": "block", "pool": name, "key": key})
            self.table_bytes += block.nbytes
        self.pools[width] = pool
        self.table_bytes += 2 * len(index)
        return name, self.positions(index)

    def _is_new(self, key: str) -> bool:
        new = key not in self.sent
        self.sent.add(key)
        return new

    def _queue(self, message: dict[str, Any], payload: bytes = b"") -> None:
        data, self.chain = wire.frame(message, payload, self.chain)
        self.pending.append(data)


def _pieces(values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Its rows in order, and never a copy of all of a large array."""
    if values.nbytes <= wire.PIECE:
        return iter([np.ascontiguousarray(values)])
    rows = max(wire.PIECE * len(values) // values.nbytes, 1)
    if rows == 1 and values[0].nbytes > wire.PIECE:
        return (piece for row in values for piece in _pieces(row))
    return (np.ascontiguousarray(values[start : start + rows]) for start in range(0, len(values), rows))


RECORDER = Recorder()

CELL_END_HOOKS: list[Callable[[], None]] = []
"""For libraries that report late: open figures, or training steps gathered into one fit."""
