"""The runtime: all that a kernel may read outside its own folder."""

import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

import autograder
from autograder.execute.launcher import package_folders
from autograder.execute.linux import landlock

# Not all of /usr or /etc: people keep courses in /usr/src and passwords in /etc.
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/bin /usr/local/lib
    /usr/share/fonts /usr/local/share/fonts /usr/share/matplotlib /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /etc/matplotlibrc /etc/mime.types /etc/os-release
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
_IN_A_PREFIX = ("bin", "lib", "lib64", "share/zoneinfo", "pyvenv.cfg")
_PACKAGE = Path(autograder.__file__).resolve().parent


def python_folders() -> list[Path]:
    """The folders that modules are imported from. An editable install's checkout is not among them."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), *package_folders()]
    return [_PACKAGE, *(Path(folder).resolve() for folder in folders if Path(folder).is_dir())]


def runtime_rules(hidden: Sequence[Path]) -> list[tuple[Path, int]]:
    """Landlock rules for the runtime, less the hidden folders inside it.

    A runtime folder inside a hidden one, such as a course's own virtual environment, stays readable.
    """
    importable = python_folders()
    # A prefix is not granted whole, since `python -m venv .` makes it the course folder.
    prefixes = [Path(p, name) for p in (sys.prefix, sys.base_prefix) for name in _IN_A_PREFIX]
    roots = {path.resolve() for path in [*map(Path, _SYSTEM.split()), *prefixes, *importable]}
    hidden = [*hidden, _PACKAGE / "authoring/scaffold"]  # It holds the solution of the starter assignment.
    return [rule for root in sorted(roots) for rule in _around(root, hidden, importable)]


def _around(path: Path, hidden: Sequence[Path], importable: Sequence[Path]) -> Iterator[tuple[Path, int]]:
    """Landlock can only allow, so a folder with a hidden one inside is allowed entry by entry."""
    if path in hidden:
        return
    if not any(folder.is_relative_to(path) for folder in hidden):
        yield path, landlock.READ
    elif path.is_dir():
        if path in importable:
            yield path, landlock.LIST
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _around(entry, hidden, importable)
