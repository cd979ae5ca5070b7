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
