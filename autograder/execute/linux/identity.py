"""Who a kernel runs as: never root, and if possible somebody whose processes are counted apart."""

import ctypes
import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.kernel.libc import call, prctl

_FIRST_UID = 2_000_000_000
_ROOM_FOR_OTHERS = 512
"""Threads that the same user may start meanwhile. The meter ends a kernel that takes this room."""
_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1, 2
_CAPABILITY_HEADER = struct.pack("=Ii", 0x20080522, 0)
_PR_SET_SECUREBITS, _KEEP_CAPABILITIES_ACROSS_SETUID = 28, 1 << 2
_PR_CAP_AMBIENT, _RAISE = 47, 2
_CLONE_NEWUSER = 0x10000000


def drop_privileges(folder: Path, needed: Sequence[Path], modes_must_hold: bool) -> int:
    """Returns how many of the processes that RLIMIT_NPROC counts belong to others.

    `modes_must_hold` is for a system with no Landlock, where only file modes keep a kernel out.
    """
    uid = _spare_uid() if os.geteuid() == 0 else None
    if uid is not None:
        _become(uid, folder)
    kept_capability = _keep_only_reading(needed)  # A new namespace would take it away.
    if modes_must_hold and (kept_capability or os.geteuid() == 0):
        raise OSError("with no Landlock, it needs a user other than root, and a Python that all can read.")
    if uid is not None or (not kept_capability and _enter_user_namespace()):
        return 0
    return _threads_of_user() + _ROOM_FOR_OTHERS


def _spare_uid() -> int | None:
    """A user id for this kernel alone. None in a rootless container whose only user is called root."""
    ranges = [
        [int(word) for word in line.split()] for line in Path("/proc/self/uid_map").read_text().splitlines()
    ]
    first, _, count = max(ranges, key=lambda mapped: mapped[2])
    if count == 1 and ranges[0][1] != 0:
        return None
    if first + count > _FIRST_UID + os.getpid():
        return _FIRST_UID + os.getpid()
    return first + count // 2 + os.getpid() % max(count // 4, 1)


def _become(uid: int, folder: Path) -> None:
    try:
        for path in [*folder.rglob("*"), folder]:
            os.chown(path, uid, uid)
        with suppress(PermissionError):
            prctl(_PR_SET_SECUREBITS, _KEEP_CAPABILITIES_ACROSS_SETUID)
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
    except OSError as error:
        raise OSError(
            f"root cannot change user here ({error}). Run the grader as an ordinary user."
        ) from error


def _keep_only_reading(needed: Sequence[Path]) -> bool:
    """Drops every capability, but for one if Python lies in a private folder such as root's home.

    That one passes over file modes. Landlock still decides what can be opened.
    """
    sets = ctypes.create_string_buffer(24)
    call("capget", _CAPABILITY_HEADER, sets)
    permitted = struct.unpack("=6I", sets.raw)[1]
    _set_capabilities(0, permitted)
    if private := [path for path in needed if not os.access(path, os.R_OK | os.X_OK)]:
        for capability in (_CAP_DAC_READ_SEARCH, _CAP_DAC_OVERRIDE):
            if permitted & 1 << capability:
                _set_capabilities(1 << capability, 1 << capability)
                prctl(_PR_CAP_AMBIENT, _RAISE, capability)
                return True
        raise OSError(f"only root can read {private[0]}. Install Python where every user can read it.")
    _set_capabilities(0, 0)
    return False


def _set_capabilities(effective: int, permitted: int) -> None:
    call("capset", _CAPABILITY_HEADER, struct.pack("=6I", effective, permitted, effective, 0, 0, 0))


def _enter_user_namespace() -> bool:
    """From Linux 5.14, processes are counted by namespace. Containers usually forbid making one."""
    if tuple(int(number) for number in os.uname().release.split(".")[:2]) < (5, 14):
        return False
    try:
        call("unshare", _CLONE_NEWUSER)
    except OSError:
        return False
    _set_capabilities(0, 0)
    return True


def _threads_of_user() -> int:
    processes = psutil.process_iter(["uids", "num_threads"])
    return sum(
        p.info["num_threads"] or 0 for p in processes if p.info["uids"] and p.info["uids"].real == os.getuid()
    )
