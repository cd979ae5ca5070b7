"""Landlock, which limits the files that a process and its descendants can open."""

import os
import stat
import struct
from collections.abc import Iterable
from pathlib import Path

from autograder.kernel.libc import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1

EXECUTE, WRITE_FILE, READ_FILE, LIST = 1, 2, 4, 8
_MAKE_DEVICE = 1 << 6 | 1 << 11
_TRUNCATE, _IOCTL_DEVICE = 1 << 14, 1 << 15
_FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | _TRUNCATE | _IOCTL_DEVICE
READ = EXECUTE | READ_FILE | LIST
OWN = ~_MAKE_DEVICE

SCOPES_SIGNALS = 6
"""The first version that can keep signals inside the sandbox."""


def abi_version() -> int:
    """The running kernel's Landlock version, or 0."""
    try:
        return call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(abi: int, rules: Iterable[tuple[Path, int]]) -> None:
    """Denies everything that version `abi` can deny, except these rights beneath these paths."""
    files = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    tcp = 0b11 if abi >= 4 else 0
    signals_and_abstract_sockets = 0b11 if abi >= SCOPES_SIGNALS else 0
    handled = struct.pack("=QQQ", files, tcp, signals_and_abstract_sockets)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path, rights in rules:
        try:
            descriptor = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            continue
        possible = files if stat.S_ISDIR(os.fstat(descriptor).st_mode) else files & _FILE_RIGHTS
        call(
            "syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights & possible, descriptor), 0
        )
        if not path.is_relative_to("/proc"):  # Once closed, these may come back as new files with no rule.
            os.close(descriptor)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
