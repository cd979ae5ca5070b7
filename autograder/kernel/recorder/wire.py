"""The frames that carry evidence out of the sandbox: a JSON header and raw bytes, chained by checksum."""

import json
import struct
import zlib
from typing import Any

PREFIX = struct.Struct("<III")
"""Header length, payload length, and the checksum of this frame and all before it."""

OTHER_PROCESS = b'{"type":"other_process"}'
"""The one frame outside the chain, because a forked child cannot know where the chain stands."""
OTTER_REPORT, RANDOM_STATE, VARIABLES = "otter:report", "probe:random", "probe:variables"
"""The names in a snapshot of an Otter test's report and of the probe's, which no variable can have."""
ROOM = 384 << 20
"""The size that a record may always reach. Large data sets get more."""
RAISE_A_LIMIT = "The instructor can raise"
PIECE = 1 << 20
"""Of a larger array, its own frame holds the start, and frames of type `piece` the rest."""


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


def messages(data: bytes) -> list[tuple[dict[str, Any], bytearray]]:
    """The headers and payloads of whole frames from a trusted source, with each array's pieces joined."""
    found: list[tuple[dict[str, Any], bytearray]] = []
    end = 0
    while end < len(data):
        header_size, payload_size, _ = PREFIX.unpack_from(data, end)
        middle = end + PREFIX.size + header_size
        end = middle + payload_size
        if (header := json.loads(data[middle - header_size : middle]))["type"] != "piece":
            found.append((header, bytearray()))
        found[-1][1].extend(data[middle:end])
    return found
