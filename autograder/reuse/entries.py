"""What passes between a kernel and the store: a key, and an entry that the trusted side never opens."""

import struct

FORMAT = 1
"""Raise it whenever an entry made by older code could differ from a new one with the same key."""

FIT, PREDICTION = b"f", b"p"
KEY_BYTES = 33
"""`FIT` or `PREDICTION`, then a SHA-256 digest."""
MAX_ENTRY_BYTES = 24 << 20

COST = struct.Struct("<d")
"""An entry starts with the CPU seconds that it took to compute."""
