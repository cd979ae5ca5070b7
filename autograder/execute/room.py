"""How large a run's record may be, and the memory that recording it may take."""

from collections.abc import Iterable
from pathlib import Path

from autograder.course.config import Limits
from autograder.kernel.recorder import wire

TIMES_THE_DATA = 100
"""Compressed images grow about 40 times as float64, and a notebook holds them more than once."""
MAX_DEFAULT_MB = 2048


def with_room(limits: Limits, files: Iterable[Path]) -> Limits:
    """With `record_mb` set, for a notebook that has these files."""
    if limits.record_mb:
        return limits
    wanted = TIMES_THE_DATA * sum(path.stat().st_size for path in files) >> 20
    return limits.model_copy(update={"record_mb": max(min(wanted, MAX_DEFAULT_MB), wire.ROOM >> 20)})


def record_bytes(limits: Limits) -> int:
    return limits.record_mb << 20 if limits.record_mb else wire.ROOM


def memory_bytes(limits: Limits) -> int:
    """The student's, and more for the recorder where its copies of tables are large."""
    return (limits.memory_mb << 20) + (record_bytes(limits) - wire.ROOM) // 2


def worker_bytes(limits: Limits) -> int:
    """With a large record, which a worker holds and copies to send it."""
    return memory_bytes(limits) + 3 * (record_bytes(limits) - wire.ROOM)
