"""What another Linux machine must install to compute the same numbers as this one."""

from collections.abc import Collection
from contextlib import suppress
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

_LINUX = {"sys_platform": "linux", "extra": "course"}
_BY_IMPORT = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def installed_version(name: str) -> str | None:
    """Of the package or its CPU-only twin, less a local label such as `+cpu`."""
    stem = library(name)
    for candidate in (stem, f"{stem}-cpu"):
        with suppress(metadata.PackageNotFoundError):
            return Version(metadata.version(candidate)).public
    return None


def library(name: str) -> str:
    plain = canonicalize_name(name).removesuffix("-cpu")
    return _BY_IMPORT.get(plain, plain)


def pinned_requirements(wanted: Collection[str]) -> str:
    """A pip file of the grader's libraries and those `wanted`. Torch is large, so it must be wanted."""
    ours = [Requirement(line) for line in metadata.requires("autograder") or []]
    chosen = {library(r.name): r for r in ours if not r.marker or r.marker.evaluate(_LINUX)}
    if "torch" not in map(library, wanted):
        del chosen["torch"]
    chosen = {library(name): Requirement(name) for name in wanted} | chosen
    return "".join(
        f"{r.name}{f'=={version}' if (version := installed_version(name)) else r.specifier}\n"
        for name, r in sorted(chosen.items())
    )
