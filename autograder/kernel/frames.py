"""The one byte stream between the grader and a kernel: a kind, a length and a payload at a time.

Jupyter's messages and the evidence share it, so each event arrives before the end of its cell, and a
kernel needs no socket of its own.
"""

import struct
from enum import IntEnum
from typing import IO

MAX_PAYLOAD = 32 << 20
_HEADER = struct.Struct("!BI")


class Kind(IntEnum):
    MESSAGE = 1
    EVIDENCE = 2
    INTERRUPT = 3
    FIT_CACHE = 4
    RESUME = 5
    """The kernel passes all later frames on to the checkpoint with this process id."""


_KINDS = frozenset(Kind)


class BadFrame(Exception):
    """Something other than the kernel's own code wrote to the stream."""


def write_frame(stream: IO[bytes], kind: Kind, payload: bytes = b"") -> None:
    stream.write(_HEADER.pack(kind, len(payload)) + payload)
    stream.flush()


def read_frame(stream: IO[bytes]) -> tuple[Kind, bytes] | None:
    """The next frame, or None once the other side has gone."""
    try:
        header = stream.read(_HEADER.size)
        if len(header) < _HEADER.size:
            return None
        kind, length = _HEADER.unpack(header)
        if kind not in _KINDS or length > MAX_PAYLOAD:
            raise BadFrame
        payload = stream.read(length)
    except ConnectionError:
        return None
    return (Kind(kind), payload) if len(payload) == length else None
