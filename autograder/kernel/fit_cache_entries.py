"""What passes between a kernel and the fit cache: a key, and an entry that the trusted side never opens."""

import struct

FORMAT = 2
"""Raise it whenever an entry made by older code could differ from a new one with the same key."""

FIT, PREDICTION, SEARCH = b"f", b"p", b"s"
KEY_BYTES = 33
"""One of those prefixes, then a SHA-256 digest."""
MAX_ENTRY_BYTES = 24 << 20

COST = struct.Struct("<d")
"""An entry starts with the CPU seconds that it took to compute."""
FIT_COUNT = struct.Struct("<I")
"""A search's entry ends with how many fits it would have asked for one by one."""
