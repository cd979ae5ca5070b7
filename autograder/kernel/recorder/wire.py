"""The frames that carry evidence out of the sandbox: a JSON header and raw bytes, chained by checksum."""

import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any

PREFIX = struct.Struct("<III")
"""Header length, payload length, and the checksum of this frame and all before it."""

OTHER_PROCESS = b'{"type":"other_process"}'
"""The one frame outside the chain, because a forked child cannot know where the chain stands."""
OTTER_REPORT = "otter:report"
"""The name of an Otter test's report in a snapshot, which no variable can have."""
ROOM = 384 << 20
"""The size that a record may always reach. Large data sets get more."""
RAISE_A_LIMIT = "The instructor can raise"
PIECE = 1 << 20
"""A larger array goes in frames of type `piece`. Its own frame holds the last, and `joins` them."""


def longest_header(room: int) -> int:
    """Texts among a task's values go in the header."""
    return (16 << 20) + max(room - ROOM, 0) // 8


def too_large(room: int) -> str:
    return (
        f"The record of this run is too large for its limit of {room >> 20:,} MB, and the rest went "
        f"unrecorded. {RAISE_A_LIMIT} `limits.record_mb`."
    )


def checksum(header: bytes, payload: bytes, previous: int) -> int:
    return zlib.crc32(payload, zlib.crc32(header, previous))


def frame(message: dict[str, Any], payload: bytes, previous: int) -> tuple[bytes, int]:
    header = json.dumps(message, separators=(",", ":"), allow_nan=False).encode()
    chain = checksum(header, payload, previous)
    return PREFIX.pack(len(header), len(payload), chain) + header + payload, chain


def messages(data: bytes) -> Iterator[tuple[dict[str, Any], bytes]]:
    """The headers and payloads of whole frames from a trusted source."""
    end = 0
    while end < len(data):
        header_size, payload_size, _ = PREFIX.unpack_from(data, end)
        middle = end + PREFIX.size + header_size
        end = middle + payload_size
        yield json.loads(data[middle - header_size : middle]), data[middle:end]
