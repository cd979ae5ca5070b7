"""Receives the recorder's frames on the trusted side. It believes nothing until it has checked it."""

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import JsonValue, TypeAdapter

from autograder.kernel.recorder import wire
from autograder.model.events import (
    Event,
    FigureEvent,
    FitEvent,
    Gap,
    LoadEvent,
    PredictEvent,
    ScoreEvent,
    SplitEvent,
    TransformEvent,
    WordsEvent,
)
from autograder.model.evidence import DTYPES, Array, Evidence, Table

MAX_JSON_BYTES = 128 << 20
MAX_PAYLOAD_BYTES = 192 << 20
MAX_FRAMES = 2_000_000

_event: TypeAdapter[Event] = TypeAdapter(Event)
_value: TypeAdapter[JsonValue] = TypeAdapter(JsonValue)


class _TooLarge(ValueError):
    pass


@dataclass
class _Arriving:
    key: str
    array: Array
    filled: int = 0
    """In bytes. The rest takes no memory yet."""


class Collector:
    def __init__(self, room: int | None = None) -> None:
        """`room` is how many bytes the record may take."""
        self.evidence = Evidence()
        self._room = room or wire.ROOM
        self.muted = False
        """Set while a restarted kernel replays cells whose events are already here."""
        self.cells_ended = 0
        self._cell = 0
        self._task: str | None = None
        self._bytes = self._json_bytes = self._frames = 0
        self._pool_shapes: dict[str, tuple[int, int]] = {}
        self._gaps: set[str] = set()
        self.new_stream()

    def at(self, cell: int, task: str | None) -> None:
        self._cell, self._task = cell, task

    def new_stream(self) -> None:
        """Start on a new kernel's frames. Half a frame from a killed one is dropped."""
        self._buffer = bytearray()
        self._arriving: _Arriving | None = None
        self._chain = 0
        self._broken = False

    def add(self, event: Event) -> None:
        if isinstance(event, Gap):
            if event.reason in self._gaps:
                return
            self._gaps.add(event.reason)
        elif self.muted:
            return
        event.cell, event.task = self._cell, self._task
        self.evidence.log.events.append(event)

    def feed(self, data: bytes) -> None:
        if self._broken:
            return
        self._buffer += data
        self._bytes += len(data)
        try:
            _limit(self._bytes, self._room)
            self._read_frames()
        except _TooLarge:
            self._give_up(wire.too_large(self._room), False)
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            self._give_up("The grader received a record that its recorder did not write.", True)

    def _give_up(self, reason: str, tampering: bool) -> None:
        self._broken = True
        self._buffer, self._arriving = bytearray(), None
        self.add(Gap(reason=reason, tampering=tampering))

    def _read_frames(self) -> None:
        buffer, start = self._buffer, 0
        while len(buffer) - start >= wire.PREFIX.size:
            header_size, payload_size, chain = wire.PREFIX.unpack_from(buffer, start)
            _require(header_size <= wire.longest_header(self._room) and payload_size <= MAX_PAYLOAD_BYTES)
            middle = start + wire.PREFIX.size + header_size
            if len(buffer) < middle + payload_size:
                break
            start = middle + payload_size
            header, payload = bytes(buffer[middle - header_size : middle]), bytes(buffer[middle:start])
            self._frames += 1
            self._json_bytes += header_size
            _limit(self._frames, MAX_FRAMES)
            _limit(self._json_bytes, max(MAX_JSON_BYTES, self._room // 3))
            if header == wire.OTHER_PROCESS:
                self.add(
                    Gap(reason="The notebook used models in another process, out of the recorder's sight.")
                )
                continue
            _require(chain == wire.checksum(header, payload, self._chain))
            self._chain = chain
            self._accept(_parse(header), payload)
        del buffer[:start]

    def _accept(self, message: Any, payload: bytes) -> None:
        log = self.evidence.log
        match message:
            case {"type": "array", "key": str(key), "dtype": str(dtype), "shape": list(shape)}:
                _require(dtype in DTYPES and all(type(size) is int and 0 <= size < 1 << 31 for size in shape))
                _require(math.prod(size or 1 for size in shape) * np.dtype(dtype).itemsize <= self._room)
                # An interrupt may have cut the last array short, and it is then dropped.
                self._arriving = _Arriving(key, np.empty(shape, dtype))
                self._add_piece(payload)
            case {"type": "piece"}:
                self._add_piece(payload)
            case {"type": "block", "pool": str(pool), "key": str(key)}:
                rows, width = self._matrix_shape(key)
                held, pool_width = self._pool_shapes.get(pool, (0, width))
                _require(width == pool_width)
                _limit(4 * (held + rows) * width, self._room)
                self._pool_shapes[pool] = (held + rows, width)
                log.pools.setdefault(pool, []).append(key)
            case {"type": "table", "key": str(key), "pool": pool, "index": index, "columns": columns}:
                table = Table(pool=pool, index=index, columns=columns)
                self._check_table(table)
                log.tables.setdefault(key, table)
            case {"type": "config", "key": str(key), "value": value}:
                log.configs.setdefault(key, _value.validate_python(value))
            case {"type": "event", "event": fields}:
                event = _event.validate_python(fields)
                self._check_event(event)
                self.add(event)
            case {"type": "end"}:
                self.cells_ended += 1
            case _:
                raise ValueError("unknown frame")

    def _add_piece(self, payload: bytes) -> None:
        if (arriving := self._arriving) is None:
            raise ValueError("a piece of no array")
        content, end = arriving.array.reshape(-1).view(np.uint8), arriving.filled + len(payload)
        _require(end == len(content) or max(end, wire.PIECE) < len(content))
        content[arriving.filled : end], arriving.filled = np.frombuffer(payload, np.uint8), end
        if end == len(content):
            arriving.array.flags.writeable, self._arriving = False, None
            self.evidence.arrays.setdefault(arriving.key, arriving.array)

    def _matrix_shape(self, key: str) -> tuple[int, int]:
        array = self.evidence.arrays[key]
        _require(array.dtype == np.float32 and array.ndim == 2 and array.size > 0)
        return array.shape[0], array.shape[1]

    def _check_table(self, table: Table) -> None:
        if table.index is None:
            self._matrix_shape(table.pool)
            return
        rows, width = self._pool_shapes[table.pool]
        index = self.evidence.arrays[table.index]
        _require(index.dtype.kind in "iu" and index.ndim == 1 and 0 <= index.min() <= index.max() < rows)
        _limit(4 * len(index) * width, self._room)

    def _check_event(self, event: Event) -> None:
        log, arrays = self.evidence.log, self.evidence.arrays
        if isinstance(event, FitEvent | TransformEvent | PredictEvent | ScoreEvent | SplitEvent | LoadEvent):
            keys = (vars(event).get(name) for name in ("rows", "target", "output", "predicted"))
            _require(all(key is None or key in log.tables for key in keys))
        if isinstance(event, FitEvent):
            _require(event.config in log.configs)
        elif isinstance(event, SplitEvent):
            _require(len(event.parts) > 0)
            _require(all(arrays[part].dtype.kind in "iu" and arrays[part].ndim == 1 for part in event.parts))
        elif isinstance(event, WordsEvent):
            _require(self.evidence.length(event.rows) == self.evidence.length(event.words))
        elif isinstance(event, FigureEvent):
            keys = (key for panel in event.panels for series in panel.series for key in (series.x, series.y))
            _require(all(key is None or key in arrays for key in keys))


def _parse(header: bytes) -> Any:
    message = json.loads(header)
    if b"\\ud" in header.lower() or not header.isascii():  # half a surrogate pair could not be stored
        return json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
    return message


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("malformed frame")


def _limit(size: int, limit: int) -> None:
    if size > limit:
        raise _TooLarge
